/* What the city's devices do, and how each make's share of it is drawn. */
#include <math.h>

#include "base/hash.h"
#include "city/city.h"

enum { OFFLOADED_SEGMENT = 60000, TLS_RECORD = 0x17 };

/* One of its present addresses.  Half of the clouds keep theirs side by side. */
static struct host cloud_host(struct scene *scene, const struct cloud *cloud, double time)
{
    uint32_t era = (uint32_t)(time / cloud->moves_every + (double)(cloud->seed % 100) / 100);
    uint32_t which = whole(scene, 0, cloud->n_addresses - 1);
    struct fleet range = {{fog_address_v4((uint32_t)cloud->seed), {{0}}}, 0};
    return cloud->seed & 1 << 20 ? host_near(fleet_host(scene, range, era), which)
                                 : fleet_host(scene, range, era << 8 | which);
}

/* A server within the city is always up. */
static bool is_unreachable(const struct city *city, const struct cloud *cloud, double time)
{
    bool is_cut_off = time > city->cut_off_from && time < city->cut_off_until;
    return cloud->port && (is_cut_off || (time > cloud->down_from && time < cloud->down_until));
}

/* Looks the cloud up.  If it cannot be reached, plays a few retries and returns false. */
static bool reach(struct city *city, struct resident *resident, struct routine *routine, int protocol)
{
    struct scene *scene = &city->scene;
    const struct cloud *cloud = &routine->practice->cloud;
    double time = routine->time;
    struct host server = cloud->port ? cloud_host(scene, cloud, time) : routine->practice->server;
    bool is_cached = fog_address_equal(&server.address, &routine->talk.host[SERVER].address) && chance(scene, 0.8);
    if (cloud->name[0] && !is_cached) {
        struct talk lookup = talk_new(scene, IPPROTO_UDP, resident->host, city->resolver, 53, time);
        dns_resolve(&lookup, cloud->name, &server.address);
        time = lookup.time;
    }
    bool is_down = is_unreachable(city, cloud, time);
    for (int try = 0; try < (is_down ? 3 : 1); try++) {
        routine->talk =
            talk_new(scene, protocol, resident->host, server, cloud->port ? cloud->port : 1883, time + 20 * try);
        if (is_down && protocol == IPPROTO_TCP) {
            tcp_try(&routine->talk, FILTERED, 3);
        }
    }
    return !is_down;
}

static double size_of(struct scene *scene, const struct practice *practice, int side)
{
    double normal = between(scene, -1, 1) + between(scene, -1, 1) + between(scene, -1, 1);
    return practice->size[side] * exp(normal * practice->size_spread);
}

static void open_session(struct talk *talk)
{
    if (talk->port[SERVER] == 80 || talk->port[SERVER] == 1883) {
        tcp_open(talk);
    } else {
        tls_open(talk);
    }
}

static void exchange(struct talk *talk, const struct practice *practice)
{
    for (int side = CLIENT; side <= SERVER; side++) {
        double size = size_of(talk->scene, practice, side);
        if (size > OFFLOADED_SEGMENT) {
            talk_bulk(talk, side, size, OFFLOADED_SEGMENT, size / spread(talk->scene, 1e5, 5e6));
        } else {
            talk_say(talk, side, framed(talk->scene, TLS_RECORD, size + 1));
        }
    }
}

static void call_cloud(struct city *city, struct resident *resident, struct routine *routine)
{
    if (reach(city, resident, routine, IPPROTO_TCP)) {
        open_session(&routine->talk);
        exchange(&routine->talk, routine->practice);
        tcp_close(&routine->talk, CLIENT);
    }
}

static void stay_connected(struct city *city, struct resident *resident, struct routine *routine)
{
    struct talk *talk = &routine->talk;
    bool has_moved = !fog_address_equal(&talk->host[CLIENT].address, &resident->host.address);
    bool is_down = is_unreachable(city, &routine->practice->cloud, routine->time);
    routine->is_open &= !has_moved && !is_down && !chance(&city->scene, routine->practice->period / DAY);
    if (routine->is_open) {
        talk->time = routine->time;
        exchange(talk, routine->practice);
    } else if ((routine->is_open = reach(city, resident, routine, IPPROTO_TCP))) {
        mqtt_connect(talk, resident->number, true);
    }
}

static void report_by_datagram(struct city *city, struct resident *resident, struct routine *routine)
{
    struct scene *scene = &city->scene;
    bool is_up = reach(city, resident, routine, IPPROTO_UDP);
    udp_ask(&routine->talk, is_up && chance(scene, 0.97) ? OPEN : FILTERED,
            framed(scene, 0x23, size_of(scene, routine->practice, CLIENT)),
            framed(scene, 0x24, size_of(scene, routine->practice, SERVER)));
}

/* Someone looks at a camera from a phone, which is anywhere. */
static void show_live_view(struct city *city, struct resident *resident, struct routine *routine)
{
    struct scene *scene = &city->scene;
    if (reach(city, resident, routine, IPPROTO_UDP)) {
        udp_ask(&routine->talk, OPEN, framed(scene, 0, 20), framed(scene, 1, 68));
        struct host viewer = chance(scene, 0.5) ? wan_host(scene) : routine->talk.host[SERVER];
        struct talk video =
            talk_new(scene, IPPROTO_UDP, resident->host, viewer, whole(scene, 40000, 65000), routine->talk.time);
        double size = size_of(scene, routine->practice, CLIENT);
        talk_bulk(&video, CLIENT, size, OFFLOADED_SEGMENT, size / 1e5);
    }
}

static void be_polled(struct city *city, struct resident *resident, struct routine *routine)
{
    struct scene *scene = &city->scene;
    struct talk talk = talk_new(scene, IPPROTO_TCP, city->master, resident->host, 502, routine->time);
    if (tcp_try(&talk, chance(scene, 0.98) ? OPEN : FILTERED, 3)) {
        talk_exchange(&talk, framed(scene, 0, 12), framed(scene, 0, routine->practice->size[SERVER]));
        tcp_close(&talk, CLIENT);
    }
}

static void be_monitored(struct city *city, struct resident *resident, struct routine *routine)
{
    struct scene *scene = &city->scene;
    struct talk talk = talk_new(scene, IPPROTO_UDP, city->monitor, resident->host, 161, routine->time);
    udp_ask(&talk, chance(scene, 0.98) ? OPEN : FILTERED, framed(scene, 0x30, 44),
            framed(scene, 0x30, between(scene, 50, 90)));
}

static void renew_lease(struct city *city, struct resident *resident, struct routine *routine)
{
    struct scene *scene = &city->scene;
    if (chance(scene, 0.03)) {
        resident->host.address = lan_host(scene, city->next_address++).address;
    }
    char name[24];
    snprintf(name, sizeof name, "unit-%u", resident->number);
    dhcp_lease(scene, resident->host, resident->own_mac, city->resolver, name, routine->time);
    if (fog_mac_equal(&resident->host.mac, &resident->own_mac)) {
        arp_ask(scene, resident->host, scene->router, routine->time + 1, true);
    }
}

static void browse_the_web(struct city *city, struct resident *resident, struct routine *routine)
{
    browse(&city->scene, resident->host, routine->time, 0.03);
}

static void log_in_to_a_device(struct city *city, struct resident *resident, struct routine *routine)
{
    struct scene *scene = &city->scene;
    struct login_style style = any_login_style(scene, PICK(scene, LOGIN_SSH, LOGIN_SSH, LOGIN_BASIC));
    style.port = style.protocol == LOGIN_SSH ? 22 : 80;
    struct host device = city->residents[whole(scene, 0, (int)city->n_residents - 1)].host;
    struct talk talk = login_talk(scene, &style, resident->host, device, routine->time);
    login_session(&talk, &style, resident->number, whole(scene, 1, 2), spread(scene, 1e3, 3e4));
}

static struct cloud any_cloud(struct scene *scene, const char *domain, int port, double days)
{
    struct cloud cloud = {
        .seed = fog_random_bits(&scene->random), .port = port, .n_addresses = 1, .moves_every = INFINITY};
    if (domain) {
        snprintf(cloud.name, sizeof cloud.name, "s%d.%s", whole(scene, 1, 99), domain);
        cloud.n_addresses = (int)spread(scene, 1, 9);
        cloud.moves_every = spread(scene, 6 * HOUR, 20 * DAY);
    }
    if (chance(scene, 0.2)) {
        cloud.down_from = between(scene, 0, days * DAY);
        cloud.down_until = cloud.down_from + spread(scene, 600, 6 * HOUR);
    }
    return cloud;
}

static struct practice *add(struct city *city, struct make *make, struct practice practice)
{
    struct scene *scene = &city->scene;
    practice.jitter = chance(scene, 0.25) ? between(scene, 0.05, 0.4) : 0.002;
    make->practices[make->count] = practice;
    return &make->practices[make->count++];
}

static struct practice any_call(struct scene *scene, const char *domain, double days)
{
    int port = chance(scene, 0.15) ? odd_port(scene) : PICK(scene, 443, 443, 443, 80);
    return (struct practice){call_cloud, any_cloud(scene, domain, port, days), .period = spread(scene, 600, 6 * HOUR),
                             .size = {spread(scene, 100, 3000), spread(scene, 100, 3000)},
                             .size_spread = sometimes(scene, 0.6)};
}

/* A few devices can afford to talk more often than a large fleet. */
static void add_main_work(struct city *city, struct make *make, const char *domain, size_t fleet_size, double days)
{
    struct scene *scene = &city->scene;
    double period = spread(scene, fleet_size < 8 ? 20 : 240, 1500);
    const char *name = chance(scene, 0.85) ? domain : NULL;
    struct practice work = {
        .period = period, .size = {spread(scene, 2, 300), spread(scene, 2, 60)}, .size_spread = sometimes(scene, 0.5)};
    switch (whole(scene, 0, 5)) {
    case 0:
        work.play = stay_connected;
        work.server = city->broker;
        break;
    case 1:
        work.play = stay_connected;
        work.cloud = any_cloud(scene, name, PICK(scene, 8883, 8883, 443, 1883), days);
        break;
    case 2:
        work.play = report_by_datagram;
        work.cloud = any_cloud(scene, name, chance(scene, 0.6) ? 5684 : odd_port(scene), days);
        break;
    case 3:
        work.play = be_polled;
        break;
    default:
        work = any_call(scene, name, days);
        work.period = 2 * period;
    }
    add(city, make, work);
}

static void add_filming(struct city *city, struct make *make, const char *domain, double days)
{
    struct scene *scene = &city->scene;
    add(city, make,
        (struct practice){call_cloud, any_cloud(scene, domain, 443, days), .period = spread(scene, HOUR, DAY),
                          .at_random = true, .size = {spread(scene, 2e5, 3e6), 500}, .size_spread = 0.7});
    if (chance(scene, 0.5)) {
        add(city, make,
            (struct practice){show_live_view, any_cloud(scene, domain, 3478, days),
                              .period = spread(scene, DAY, 10 * DAY), .at_random = true,
                              .size = {spread(scene, 1e6, 6e6)}, .size_spread = 0.8});
    }
}

/* A large download from another domain, and often a new endpoint that the new firmware reports to. */
static void add_update(struct city *city, struct make *make, const char *domain, double days)
{
    struct scene *scene = &city->scene;
    double from = between(scene, 0, days * DAY);
    add(city, make,
        (struct practice){call_cloud,
                          any_cloud(scene, chance(scene, 0.5) ? domain : "updates.net", PICK(scene, 80, 443), days),
                          .period = 100 * DAY, .from = from, .size = {300, spread(scene, 1e6, 2e7)}});
    if (chance(scene, 0.4)) {
        add(city, make, any_call(scene, domain, days))->from = from + HOUR;
    }
}

static void add_upkeep(struct city *city, struct make *make)
{
    struct scene *scene = &city->scene;
    add(city, make, (struct practice){renew_lease, .period = DAY});
    struct cloud pool = any_cloud(scene, "timepool.org", 123, 0);
    pool.moves_every = HOUR;
    add(city, make,
        (struct practice){report_by_datagram, pool, .period = spread(scene, HOUR, 3 * DAY), .size = {48, 48}});
}

void city_draw_make(struct city *city, struct make *make, size_t fleet_size, double days)
{
    struct scene *scene = &city->scene;
    char domain[24];
    snprintf(domain, sizeof domain, "maker%d.com", whole(scene, 1, 99999));
    add_upkeep(city, make);
    add_main_work(city, make, domain, fleet_size, days);
    if (chance(scene, 0.5)) {
        add(city, make, any_call(scene, domain, days))->period *= 4;
    }
    if (chance(scene, 0.2)) {
        add_filming(city, make, domain, days);
    }
    if (chance(scene, 0.3)) { /* Logs or backups. */
        add(city, make,
            (struct practice){call_cloud, any_cloud(scene, domain, 443, days), .period = PICK(scene, 1, 1, 7) * DAY,
                              .size = {spread(scene, 5e4, 2e7), 300}, .size_spread = 0.4});
    }
    if (chance(scene, 0.3)) {
        add_update(city, make, domain, days);
    }
    if (chance(scene, 0.25)) {
        add(city, make, (struct practice){be_monitored, .period = PICK(scene, 900, 3600)});
    }
}

void city_draw_laptop(struct city *city, struct make *make)
{
    add_upkeep(city, make);
    add(city, make, (struct practice){browse_the_web, .period = 1200, .at_random = true});
    add(city, make,
        (struct practice){log_in_to_a_device, .period = spread(&city->scene, HOUR, 8 * HOUR), .at_random = true});
    add(city, make, any_call(&city->scene, "mail.org", 0));
}
