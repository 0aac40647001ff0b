/* Very many clients on one server, which is the scene's "victim". */
#include "sim/scenarios.h"

/* Devices with addresses of their own, or behind a few NAT gateways. */
struct crowd {
    struct fleet fleet;
    int devices, addresses;
};

static struct crowd any_crowd(struct scene *scene, int most, int most_per_gateway)
{
    struct crowd crowd = {any_fleet(scene), (int)spread(scene, 20, most), 0};
    int gateways = whole(scene, 1, 3);
    crowd.addresses = crowd.devices;
    if (chance(scene, 0.3)) {
        crowd.devices = FOG_MIN(crowd.devices, gateways * most_per_gateway);
        crowd.addresses = gateways;
    }
    return crowd;
}

/* A fleet sits in a few ranges.  Strangers from all over the internet do not knock in vain by the hundred a second. */
static double most_in_vain(const struct crowd *crowd, double for_a_fleet)
{
    return crowd->fleet.stride ? for_a_fleet : fmin(for_a_fleet, 80);
}

static struct talk call(struct scene *scene, const struct crowd *crowd, int device, int protocol, int port, double time)
{
    return talk_new(scene, protocol, fleet_host(scene, crowd->fleet, device % crowd->addresses), scene->victim, port,
                    time);
}

/* A broker's clients come back all at once after a power cut, or over minutes, and then stay. */
static void broker(struct scene *scene)
{
    struct crowd crowd = any_crowd(scene, 5000, 600);
    int port = chance(scene, 0.8) ? PICK(scene, 1883, 1883, 8883, 443) : odd_port(scene);
    double arrival = spread(scene, crowd.addresses > 3 ? 0.5 : crowd.devices / 40.0, 120),
           overload = sometimes(scene, crowd.fleet.stride ? 0.7 : 0.2);
    double until = arrival + spread(scene, 10, 200),
           publishing = port == 443 ? sometimes(scene, 0.5) : between(scene, 0, 1);
    double period = fmax(spread(scene, 1, 120), until * crowd.devices * 4 / SCENE_PACKETS);
    enum fate fate = PICK(scene, CLOSED, FILTERED, FILTERED);
    for (int device = 0; device < crowd.devices; device++) {
        struct talk talk = call(scene, &crowd, device, IPPROTO_TCP, port, between(scene, 0, arrival));
        while (chance(scene, overload)) {
            tcp_try(&talk, fate, 1);
            talk.time += spread(scene, 1, 5);
            talk = fate == FILTERED ? talk : call(scene, &crowd, device, IPPROTO_TCP, port, talk.time);
        }
        mqtt_connect(&talk, device * (port % 2), true);
        for (bool publishes = chance(scene, publishing); (talk.time += period * between(scene, 0.5, 1.5)) < until;) {
            talk_say(&talk, CLIENT, framed(scene, publishes ? 0x30 : 0xc0, publishes ? between(scene, 30, 200) : 2));
            talk_send(&talk, SERVER, FOG_ACK, publishes ? NOTHING : framed(scene, 0xd0, 2));
        }
    }
}

static void server_down(struct scene *scene)
{
    struct crowd crowd = any_crowd(scene, 3000, 60);
    scene->bare_syns = crowd.fleet.stride && chance(scene, 0.35);
    int port = chance(scene, 0.8) ? PICK(scene, 80, 443, 1883, 8883, 502) : odd_port(scene), tries = whole(scene, 1, 5);
    enum fate fate = PICK(scene, CLOSED, FILTERED);
    bool was_up = chance(scene, 0.6);
    double fastest = was_up ? 2000 : most_in_vain(&crowd, 600);
    if (crowd.addresses <= 3) {
        fastest = scene->bare_syns ? 3 : 10;
    }
    double period = fmax(spread(scene, 1, 60), crowd.devices / fastest);
    double in_step = crowd.fleet.stride && chance(scene, 0.4) ? fmax(0.1, crowd.devices / period / 1000) : 1;
    tries = crowd.addresses <= 3 ? FOG_MAX(tries, 2) : tries;
    int rounds = FOG_MIN(whole(scene, 2, 20), SCENE_PACKETS / crowd.devices / 6);
    for (int i = 0; i < crowd.devices * rounds; i++) {
        int round = i / crowd.devices;
        struct talk talk =
            call(scene, &crowd, i % crowd.devices, IPPROTO_TCP, port, beat(scene, round, 1 / period, in_step));
        if (round == 0 && was_up) {
            web_fetch(&talk, 0, 150, 200);
        } else {
            tcp_try(&talk, fate, tries);
        }
    }
}

/* Every lamp reports at dusk, or meters report all day, often by datagrams that need no answer. */
static void reports(struct scene *scene)
{
    struct crowd crowd = any_crowd(scene, 8000, 300);
    bool is_tcp = chance(scene, 0.4), same_content = chance(scene, 0.35) && crowd.addresses > 3;
    int port = chance(scene, 0.3) ? odd_port(scene)
               : is_tcp           ? PICK(scene, 80, 443, 8080, 1883)
                                  : PICK(scene, 5683, 5683, 514, 162, 1700, 123, 47808);
    enum fate fate = PICK(scene, OPEN, OPEN, FILTERED, FILTERED, CLOSED);
    double fastest = is_tcp ? 4000 : most_in_vain(&crowd, 4000);
    double burst = fmax(spread(scene, 0.3, 60), crowd.devices / (crowd.addresses <= 3 ? 15 : fastest));
    double period = burst * spread(scene, 1, 10) + 1, size = spread(scene, 12, 400), variation = sometimes(scene, 0.6);
    struct payload status = framed(scene, 0x50, size);
    scene->needs_content = crowd.addresses <= 3 && variation < 0.1;
    for (int i = 0; i < fmin(crowd.devices * 6.0, SCENE_PACKETS / (is_tcp ? 8.0 : 2.0)); i++) {
        int round = i / crowd.devices;
        double time = round * period + between(scene, 0, burst);
        struct talk talk = call(scene, &crowd, i % crowd.devices, is_tcp ? IPPROTO_TCP : IPPROTO_UDP, port, time);
        double this_size = size * between(scene, 1 - variation, 1);
        if (is_tcp && port == 1883) {
            mqtt_connect(&talk, i % crowd.devices, true);
            talk_say(&talk, CLIENT, framed(scene, 0x30, this_size));
            tcp_close(&talk, CLIENT);
        } else if (is_tcp) {
            web_fetch(&talk, same_content ? 0 : i, 100 + this_size, 120);
        } else {
            udp_ask(&talk, fate, same_content ? status : framed(scene, 0x50, this_size), framed(scene, 0x60, 12));
        }
    }
}

/* Downloads to slow flash, long polls, and logs over TCP all hold a connection that looks stuck. */
static void long_connections(struct scene *scene)
{
    enum { FIRMWARE, LONG_POLL, LOGS } use = whole(scene, FIRMWARE, LOGS);
    struct crowd crowd = any_crowd(scene, 2000, 24);
    int port = use == LOGS ? PICK(scene, 514, 601, 2003, 10001) : PICK(scene, 80, 8080, 443);
    double arrival = spread(scene, 1, 100), pause = spread(scene, 1, 40), stalling = sometimes(scene, 1);
    int steps = FOG_MIN(whole(scene, 2, 12), SCENE_PACKETS / crowd.devices / 6),
        each = crowd.addresses > 3 ? PICK(scene, 1, 1, 2, 3) : 1;
    for (int i = 0; i < crowd.devices * each; i++) {
        struct talk talk = call(scene, &crowd, i / each, IPPROTO_TCP, port, between(scene, 0, arrival));
        (port == 443 ? tls_open : tcp_open)(&talk);
        for (int step = 0; step < steps; step++) {
            if (use != FIRMWARE || step == 0) {
                talk_say(&talk, CLIENT,
                         use == LOGS ? framed(scene, '<', spread(scene, 60, 400)) : http_request(scene, 1, 220));
                talk_send(&talk, SERVER, FOG_ACK, NOTHING);
            }
            talk.time += use == FIRMWARE && step == 0 ? 0 : pause * between(scene, 0.7, 1.3);
            talk.window = use == FIRMWARE && chance(scene, stalling) ? 0 : 5840;
            talk_say(&talk, SERVER, use == LOGS ? NOTHING : http_reply(scene, 200, use == FIRMWARE ? 4000 : 150));
        }
        tcp_close(&talk, CLIENT);
    }
}

/* A popular site or an API, reached directly, through a reverse proxy, or by a crawler. */
static void busy_server(struct scene *scene)
{
    struct crowd crowd = any_crowd(scene, 20000, 20000);
    bool through_proxy = crowd.addresses <= 3;
    int port = chance(scene, 0.8) ? PICK(scene, 80, 443, 8080) : odd_port(scene),
        requests = chance(scene, 0.5) ? 1 : (int)spread(scene, 2, 40);
    double rate = fmin(spread(scene, 5, 3000), through_proxy ? (requests > 1 ? 90 : 400) : crowd.devices * 2.0);
    double failing = sometimes(scene, 0.15), unused = sometimes(scene, 0.15), think = spread(scene, 0.002, 2);
    double widest = spread(scene, 1500, 8000);
    for (int i = 0, count = count_for(scene, rate, requests > 1 ? 5 : 11, 100); i < count; i += requests) {
        struct talk talk =
            call(scene, &crowd, whole(scene, 0, crowd.devices), IPPROTO_TCP, port, beat(scene, i, rate, 3));
        if (!tcp_try(&talk, chance(scene, failing) ? FILTERED : OPEN, 3)) {
            continue;
        }
        for (int request = chance(scene, unused) ? requests : 0; request < requests; request++) {
            double size = spread(scene, 150, 900);
            talk_say(&talk, CLIENT,
                     port == 443 ? framed(scene, 0x17, size) : http_request(scene, whole(scene, 0, 500), size));
            talk.time += between(scene, 0, requests > 1 ? think : fmin(think, 8 / rate));
            talk_say(&talk, SERVER, http_reply(scene, 200, spread(scene, 120, widest)));
            talk.time += between(scene, 0, think) * (requests > 1);
        }
        tcp_close(&talk, CLIENT);
    }
}

const struct scenario fleet_scenarios[] = {
    {"broker", "benign", broker, 5},           {"server-down", "benign", server_down, 5},
    {"reports", "benign", reports, 6},         {"long-connections", "benign", long_connections, 4},
    {"busy-server", "benign", busy_server, 5}, {0},
};
