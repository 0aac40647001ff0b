#include "sim/scenarios.h"
#include "traffic/service.h"

/* Who sends the flood: 'count' hosts of a fleet, or the scene's attacker alone. */
struct senders {
    struct fleet fleet;
    int count;
};

static struct senders any_senders(struct scene *scene, bool can_forge)
{
    enum { ONE, FEW, BOTNET, FORGED } sort = PICK(scene, ONE, ONE, ONE, FEW, BOTNET, FORGED);
    int count = 1;
    if (sort == FORGED && can_forge) {
        count = 60000;
    } else if (sort == FEW) {
        count = whole(scene, 2, 8);
    } else if (sort != ONE) {
        count = (int)spread(scene, 10, 2000);
    }
    scene->distributed = count > 8;
    return (struct senders){count > 2000 && chance(scene, 0.5) ? scattered_fleet(scene) : any_fleet(scene), count};
}

static struct host sender(struct scene *scene, const struct senders *senders)
{
    return senders->count == 1 ? scene->attacker
                               : fleet_host(scene, senders->fleet, whole(scene, 0, senders->count - 1));
}

/* The victim goes on serving its own clients, and may have served the attacker before it turned. */
static void add_usual_clients(struct scene *scene, int port, double rate)
{
    scene->attacking = false;
    double seconds = scene_end(scene), usual_rate = sometimes(scene, fmin(rate, 50));
    struct fleet clients = any_fleet(scene);
    for (int i = 0; i < fmin(usual_rate * seconds, 600); i++) {
        struct host client = i == 0 ? scene->attacker : fleet_host(scene, clients, whole(scene, 0, 99));
        struct talk talk =
            talk_new(scene, IPPROTO_TCP, client, scene->victim, port, i ? between(scene, 0, seconds) : 0);
        web_fetch(&talk, whole(scene, 0, 999), spread(scene, 100, 800), spread(scene, 200, 3000));
    }
}

/* How a tool that crafts packets chooses their source ports. */
enum port_style { ONE_PORT, COUNTED_PORTS, RANDOM_PORTS };

static struct talk crafted(struct scene *scene, int protocol, struct host from, int port, enum port_style style,
                           int step, double time)
{
    struct talk talk = talk_new(scene, protocol, from, scene->victim, port, time);
    int base = 1100 + (int)(scene->random.seed % 50000);
    if (style == RANDOM_PORTS) {
        talk.port[CLIENT] = whole(scene, 1024, 65535);
    } else {
        talk.port[CLIENT] = style == ONE_PORT ? base : 1024 + (base + step) % 64000;
    }
    return talk;
}

/* Real clients also knock in vain, so a flood that looks like them has to be faster. */
static double least_tcp_rate(const struct scene *scene, const struct senders *senders, bool looks_real, enum fate fate)
{
    if (!looks_real) {
        return scene->distributed ? 20 : 6 * senders->count;
    }
    if (scene->distributed) {
        return senders->fleet.stride ? 1500 : 300;
    }
    return fate == CLOSED ? 150 : 30;
}

static void tcp_flood(struct scene *scene)
{
    struct senders senders = any_senders(scene, true);
    int flags = chance(scene, 0.7) ? FOG_SYN
                                   : PICK(scene, FOG_ACK, FOG_ACK | FOG_PSH, FOG_RST, FOG_FIN, 0, FOG_FIN | FOG_ACK,
                                          FOG_RST | FOG_ACK);
    int port = chance(scene, 0.8) ? PICK(scene, 80, 80, 443, 22, 23, 502, 554, 1883, 8080, 0, 21, 53) : odd_port(scene);
    enum fate fate = PICK(scene, OPEN, OPEN, CLOSED, FILTERED);
    bool bare = chance(scene, 0.65), resets = chance(scene, 0.5), same_number = chance(scene, 0.15);
    double least = least_tcp_rate(scene, &senders, !bare && flags == FOG_SYN && fate != OPEN, fate);
    least = !bare && scene->distributed ? fmax(least, 150) : least;
    bool like_fleet = scene->distributed && senders.fleet.stride && flags == FOG_SYN;
    least = like_fleet && fate != OPEN ? fmax(least, fmin(1500, 3.0 * senders.count + 50)) : least;
    scene->needs_answers = (!bare && least < 150) || (like_fleet && fate == OPEN);
    double rate = spread(scene, least, chance(scene, 0.4) ? least * 5 : 30000), jitter = sometimes(scene, 2);
    double answered = 1 - sometimes(scene, 1), size = chance(scene, 0.25) ? spread(scene, 10, 1400) : 0;
    enum port_style ports_style = PICK(scene, ONE_PORT, COUNTED_PORTS, COUNTED_PORTS, RANDOM_PORTS, RANDOM_PORTS);
    bool any_port = senders.count > 200 && chance(scene, 0.2);

    for (int step = 0, count = count_for(scene, rate, 3, 120); step < count; step++) {
        struct talk talk =
            crafted(scene, IPPROTO_TCP, sender(scene, &senders), any_port ? whole(scene, 1, 65535) : port, ports_style,
                    step, beat(scene, step, rate, jitter));
        talk.bare = bare;
        talk.sequence[CLIENT] = same_number ? 0 : talk.sequence[CLIENT];
        talk_send(&talk, CLIENT, flags, (struct payload){.size = (uint32_t)size});
        if (fate == FILTERED || flags & FOG_RST || !chance(scene, answered)) {
            continue;
        }
        bool accepts = fate == OPEN && flags == FOG_SYN;
        talk_send(&talk, SERVER, accepts ? FOG_SYN | FOG_ACK : flags & FOG_ACK ? FOG_RST : FOG_RST | FOG_ACK, NOTHING);
        if (accepts && resets && senders.count <= 2000) {
            talk_send(&talk, CLIENT, FOG_RST, NOTHING);
        }
    }
    add_usual_clients(scene, port ? port : 80, rate);
}

/* Every SYN has an address of its own, counted up or drawn from a range.  Only their number tells them from a fleet. */
static void range_flood(struct scene *scene)
{
    struct host first = any_host(scene);
    double rate = spread(scene, 800, 100000);
    int port = PICK(scene, 80, 443, 1883, 22, 502), spacing = (int)spread(scene, 1, 8);
    enum fate fate = PICK(scene, OPEN, CLOSED, FILTERED, FILTERED);
    scene->distributed = true;
    for (int step = 0, count = whole(scene, 8000, 30000); step < count; step++) {
        struct talk talk =
            talk_new(scene, IPPROTO_TCP, host_near(first, 300 + step * spacing), scene->victim, port, step / rate);
        talk.bare = spacing < 4;
        talk_send(&talk, CLIENT, FOG_SYN, NOTHING);
        if (fate != FILTERED && step % spacing == 0) {
            talk_send(&talk, SERVER, fate == OPEN ? FOG_SYN | FOG_ACK : FOG_RST | FOG_ACK, NOTHING);
        }
    }
}

static void udp_flood(struct scene *scene)
{
    struct senders senders = any_senders(scene, true);
    enum { EMPTY, SAME, RANDOM } content = whole(scene, EMPTY, RANDOM);
    int protocol = chance(scene, 0.05) ? PICK(scene, IPPROTO_IGMP, IPPROTO_ESP, 200, 255) : IPPROTO_UDP;
    int port = chance(scene, 0.6) ? PICK(scene, 80, 80, 53, 53, 123, 443, 0, 161, 5683, 5060) : odd_port(scene);
    enum port_style ports_style = protocol == IPPROTO_UDP ? whole(scene, ONE_PORT, RANDOM_PORTS) : ONE_PORT;
    bool any_port = content != EMPTY && protocol == IPPROTO_UDP && chance(scene, 0.3);
    double size = content == EMPTY                 ? 0
                  : chance(scene, 0.5) || any_port ? between(scene, any_port ? 80 : 256, 1470)
                                                   : spread(scene, 4, 600);
    double variation = chance(scene, 0.15) ? 0.7 : 0, refused = chance(scene, 0.6) ? spread(scene, 0.001, 1) : 0;
    /* One steady flow of data is what a stream looks like, and many slow senders are what a fleet looks like. */
    bool like_stream = ports_style == ONE_PORT && content != EMPTY && !any_port;
    double least;
    if (scene->distributed) {
        bool like_fleet = senders.count <= 2000 && senders.fleet.stride;
        least = content == EMPTY ? 20 : like_fleet ? 10.0 * senders.count + 300 : 400;
    } else if (like_stream) {
        least = (refused > 0.01 || fog_port_is_service(port) || size < 150 ? 300 : 3000) * senders.count;
    } else {
        least = (any_port ? 30 : 6) * senders.count;
    }
    least = fmin(least, 8000);
    scene->needs_content = content != EMPTY && least < 3000 && (senders.fleet.stride || !scene->distributed);
    double rate = spread(scene, least, chance(scene, 0.4) ? least * 4 : 40000), jitter = sometimes(scene, 2);
    bool is_answered = content == EMPTY && protocol == IPPROTO_UDP && chance(scene, 0.25);
    struct payload answer = framed(scene, 1, 1 + sometimes(scene, 300));
    struct payload same = chance(scene, 0.5) ? noise(scene, size) : (struct payload){.size = (uint32_t)size};

    for (int step = 0, count = count_for(scene, rate, 1.5, 120); step < count; step++) {
        struct talk talk = crafted(scene, protocol, sender(scene, &senders), any_port ? whole(scene, 1, 65535) : port,
                                   ports_style, step, beat(scene, step, rate, jitter));
        struct payload payload = content == RANDOM ? noise(scene, size) : same;
        payload.size = (uint32_t)(size * between(scene, 1 - variation, 1));
        udp_ask(&talk, is_answered ? OPEN : chance(scene, refused) ? CLOSED : FILTERED, payload, answer);
    }
}

static void icmp_flood(struct scene *scene)
{
    struct senders senders = any_senders(scene, true);
    double least = scene->distributed ? 200 : 50 * senders.count;
    double rate = spread(scene, least, chance(scene, 0.4) ? least * 4 : 30000), answered = PICK(scene, 0, 1, 1, 1);
    int size = PICK(scene, 0, 0, 32, 56, 56, 120, 500, 1000, 1400), content = whole(scene, 0, 2);
    int side = senders.count > 8 && chance(scene, 0.25) ? SERVER : CLIENT; /* A smurf attack is made of replies. */
    for (int step = 0, count = count_for(scene, rate, 2, 60); step < count; step++) {
        struct talk talk =
            talk_new(scene, IPPROTO_ICMP, sender(scene, &senders), scene->victim, 0, beat(scene, step, rate, 1));
        struct payload payload = content == 0   ? ping_filler(scene, size)
                                 : content == 1 ? noise(scene, size)
                                                : (struct payload){.size = size};
        talk.delay = 1e-5;
        echo_send(&talk, CLIENT, payload);
        if (side == SERVER && scene->count) {
            scene->packets[scene->count - 1].port[0] = scene->ipv6 ? 129 : 0;
        } else if (chance(scene, answered)) {
            echo_send(&talk, SERVER, payload);
        }
    }
}

/* Servers answer requests that were forged in the victim's name.  Port 0 stands for fragments without their first. */
static void reflected_flood(struct scene *scene)
{
    struct senders senders = {chance(scene, 0.7) ? scattered_fleet(scene) : any_fleet(scene),
                              (int)spread(scene, 1, 5000)};
    scene->distributed = true;
    bool is_tcp = senders.count > 20 && chance(scene, 0.2);
    int service =
        is_tcp ? PICK(scene, 80, 443, 22)
               : PICK(scene, 53, 53, 53, 123, 123, 161, 1900, 19, 389, 500, 1194, 3702, 5683, 11211, 137, 47808, 0);
    bool is_unknown = senders.count > 50 && chance(scene, 0.2); /* Then nothing shows that they are answers. */
    service = is_unknown ? odd_port(scene) : service;
    int target_port = chance(scene, 0.5) ? 0 : PICK(scene, 80, 443, 22, 27015, 4444);
    double size = is_tcp               ? 0
                  : chance(scene, 0.4) ? between(scene, 1000, 4000)
                                       : spread(scene, service == 53 ? 400 : 40, 1472);
    int burst = is_tcp || chance(scene, 0.6) ? 1 : (int)spread(scene, 2, 100);
    bool stands_out = size >= 1000 && senders.count > 5 && !senders.fleet.stride && !is_unknown;
    double least = stands_out                                    ? 25
                   : senders.fleet.stride && senders.count > 100 ? 1000
                   : is_unknown || !service                      ? 400
                                                                 : 150;
    double rate = spread(scene, least, chance(scene, 0.4) ? 5 * least : 200000), refused = sometimes(scene, 0.3);
    for (int step = 0, count = count_for(scene, rate, 1.5, 60); step < count; step += burst) {
        int port = !service ? 0 : target_port ? target_port : whole(scene, 1024, 65535);
        struct talk talk = talk_new(scene, is_tcp ? IPPROTO_TCP : IPPROTO_UDP, sender(scene, &senders), scene->victim,
                                    port, beat(scene, step, rate, 1));
        talk.port[CLIENT] = service;
        talk.delay = 1e-4;
        for (int sent = 0; sent < burst; sent++) {
            double this_size = size * between(scene, step % 3 ? 1 : 0.5, 1);
            struct payload answer = framed(scene, 0x30, this_size);
            answer.fill = service % 2 ? answer.fill : 0;
            if (service == 53) {
                answer = bytes_of(scene, "ab\x81\x80\0\1\0\x20\0\0\0\0\3big\3org\0\0\xff\0\1", 25, this_size);
                answer.fill = noise(scene, 0).fill;
            }
            talk_send(&talk, CLIENT, FOG_SYN | FOG_ACK, is_tcp ? NOTHING : answer);
        }
        if (chance(scene, refused) && is_tcp) {
            talk_send(&talk, SERVER, FOG_RST, NOTHING);
        }
    }
}

/* Whole connections, so the sources are real: web requests, MQTT connects, or nothing at all. */
static void request_flood(struct scene *scene)
{
    struct senders senders = any_senders(scene, false);
    senders.count = FOG_MIN(senders.count, 100);
    enum { WEB, KEEP_ALIVE, MQTT, IDLE } style = PICK(scene, WEB, WEB, WEB, KEEP_ALIVE, KEEP_ALIVE, MQTT, IDLE);
    int port = style == MQTT ? 1883 : chance(scene, 0.85) ? PICK(scene, 80, 80, 8080, 8000, 443) : odd_port(scene);
    double each = spread(scene, style == KEEP_ALIVE ? 120 : style == IDLE ? 15 : scene->distributed ? 10 : 35, 3000);
    double rate = fmax(each * senders.count, scene->distributed ? 400 : 0), served = 1 - sometimes(scene, 0.7);
    double request = spread(scene, 40, 600), reply = spread(scene, 100, 4000);
    bool varies = chance(scene, 0.4);
    int requests = style == KEEP_ALIVE ? (int)spread(scene, 20, 300) : 1;

    for (int step = 0, count = count_for(scene, rate, requests > 1 ? 4 : 9, 40); step < count; step += requests) {
        struct talk talk =
            talk_new(scene, IPPROTO_TCP, sender(scene, &senders), scene->victim, port, beat(scene, step, rate, 1));
        unsigned page = varies ? whole(scene, 0, 99999) : 0;
        talk.delay = fmin(talk.delay, 0.004);
        if (!chance(scene, served)) {
            tcp_try(&talk, FILTERED, 2);
        } else if (style == WEB) {
            web_fetch(&talk, page, request * between(scene, varies ? 0.8 : 1, 1), reply);
        } else if (style == MQTT) {
            mqtt_connect(&talk, 1, true);
            tcp_close(&talk, CLIENT);
        } else {
            tcp_open(&talk);
            for (int i = 0; style == KEEP_ALIVE && i < requests; i++) {
                talk_exchange(&talk, http_request(scene, page * i, request), http_reply(scene, 200, fmin(reply, 1400)));
            }
            tcp_close(&talk, CLIENT);
        }
    }
    add_usual_clients(scene, port, rate / 5);
}

/* Names that cannot be cached, to wear a resolver out. */
static void query_flood(struct scene *scene)
{
    double rate = spread(scene, 1500, 30000), answered = 1 - sometimes(scene, 1);
    int length = whole(scene, 6, 14);
    enum port_style ports_style = whole(scene, ONE_PORT, RANDOM_PORTS);
    for (int step = 0, count = count_for(scene, rate, 3, 20); step < count; step++) {
        struct fog_buffer name = {0};
        add_random(scene, &name, BASE36, length);
        fog_buffer_add_text(&name, ".target.com");
        struct talk talk =
            crafted(scene, IPPROTO_UDP, scene->attacker, 53, ports_style, step, beat(scene, step, rate, 1));
        dns_ask(&talk, fog_buffer_text(&name), DNS_A, chance(scene, answered) ? DNS_NO_SUCH_NAME : DNS_UNANSWERED, 60);
        fog_buffer_free(&name);
    }
}

const struct scenario flood_scenarios[] = {
    {"tcp-flood", "flood", tcp_flood, 10},
    {"range-flood", "flood", range_flood, 2},
    {"udp-flood", "flood", udp_flood, 10},
    {"icmp-flood", "flood", icmp_flood, 3},
    {"reflected-flood", "flood", reflected_flood, 7},
    {"request-flood", "flood", request_flood, 6},
    {"query-flood", "flood", query_flood, 1},
    {0},
};
