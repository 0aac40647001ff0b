/* Polling, monitoring and diagnosis, from the scene's "attacker". */
#include "sim/scenarios.h"

static void poll_once(struct talk *talk, enum fate fate, bool reconnects, struct payload request, double reply_size)
{
    struct scene *scene = talk->scene;
    if (talk->protocol == IPPROTO_UDP) {
        udp_ask(talk, fate, request, framed(scene, 0x30, reply_size));
    } else if (talk->protocol != IPPROTO_TCP) {
        for (int side = CLIENT; side <= (fate == OPEN); side++) {
            echo_send(talk, side, request);
        }
    } else if (!reconnects || tcp_try(talk, fate, 2)) {
        talk_exchange(talk, request, framed(scene, 0, reply_size));
        if (reconnects) {
            tcp_close(talk, CLIENT);
        }
    }
}

/* A master and one device, as fast as the device answers. */
static void fast_polling(struct scene *scene)
{
    enum {
        INDUSTRIAL,
        WEB,
        DATABASE,
        DATAGRAM
    } use = PICK(scene, INDUSTRIAL, INDUSTRIAL, WEB, WEB, DATABASE, DATAGRAM);
    int port = chance(scene, 0.25)
                   ? odd_port(scene)
                   : (const int[]){PICK(scene, 502, 102, 4840), PICK(scene, 80, 443, 8080),
                                   PICK(scene, 3306, 6379, 445, 1883), PICK(scene, 161, 47808, 5683)}[use];
    bool reconnects = chance(scene, 0.5), is_constant = chance(scene, 0.4);
    double rate = spread(scene, 4, use == WEB ? (reconnects ? 22 : 60) : !reconnects ? 3000 : port == 1883 ? 22 : 150);
    double size = use == WEB ? spread(scene, 60, 400) : spread(scene, 8, 120), reply = spread(scene, 11, 1400),
           variation = sometimes(scene, 0.8);
    scene->needs_answers = use == DATAGRAM;
    scene->needs_content = port > 1883 && port != 8080 && use != WEB && rate > 22;
    struct payload constant = use == WEB ? http_request(scene, 0, size) : framed(scene, 0, size);
    struct talk talk = {0};
    for (int i = 0, count = count_for(scene, rate, reconnects ? 9 : 3, 100); i < count; i++) {
        if (reconnects || i == 0) {
            talk =
                talk_new(scene, use == DATAGRAM ? IPPROTO_UDP : IPPROTO_TCP, scene->attacker, scene->victim, port, 0);
            talk.delay = fmin(talk.delay, 0.2 / rate);
        }
        talk.time = beat(scene, i, rate, 0.2);
        struct payload request = is_constant  ? constant
                                 : use == WEB ? http_request(scene, i, size)
                                              : framed(scene, 0, size);
        poll_once(&talk, OPEN, reconnects, request, reply * between(scene, 1 - variation, 1));
    }
}

/* A master and many devices in turn.  Some are dead, and later a whole segment may drop out. */
static void round_polling(struct scene *scene)
{
    int protocol = PICK(scene, IPPROTO_TCP, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_ICMP);
    int port = chance(scene, 0.2)        ? odd_port(scene)
               : protocol == IPPROTO_TCP ? PICK(scene, 502, 80, 443, 22, 554, 2404)
                                         : PICK(scene, 161, 47808, 5683);
    int devices = (int)spread(scene, 15, 1000), rounds = FOG_MIN(whole(scene, 1, 25), SCENE_PACKETS / devices / 8);
    int outage = chance(scene, 0.5) ? whole(scene, 1, rounds) : rounds;
    double rate = spread(scene, 0.3, 500), period = devices / rate + sometimes(scene, 120),
           dead = sometimes(scene, 0.4);
    double lost = 1 - sometimes(scene, 0.8), size = spread(scene, 12, 100);
    struct fleet fleet = any_fleet(scene);
    enum fate failure = protocol == IPPROTO_ICMP ? FILTERED : PICK(scene, CLOSED, FILTERED, FILTERED);
    bool in_order = chance(scene, 0.6);
    scene->needs_answers = protocol != IPPROTO_TCP || dead > 0.1;
    for (int i = 0; i < devices * rounds; i++) {
        int device = in_order ? i % devices : (int)((int64_t)i * 1009 % devices), round = i / devices;
        double luck = (double)(fog_hash_number(device) % 1000) / 1000;
        struct talk talk = talk_new(scene, protocol, scene->attacker, fleet_host(scene, fleet, device), port,
                                    round * period + beat(scene, i % devices, rate, 0.5));
        struct payload request = protocol == IPPROTO_ICMP ? ping_filler(scene, (int)size) : framed(scene, 0x30, size);
        poll_once(&talk, luck < (round >= outage ? lost : dead) ? failure : OPEN, true, request, 60);
    }
}

/* A monitor connects to a server's few ports again and again, and says nothing. */
static void health_checks(struct scene *scene)
{
    int ports[16], count = (int)spread(scene, 1, 16), checkers = chance(scene, 0.3) ? whole(scene, 2, 30) : 1;
    for (size_t i = 0; i < FOG_COUNT(ports); i++) {
        ports[i] = chance(scene, 0.5) ? PICK(scene, 21, 22, 25, 80, 443, 445, 502, 554, 1883, 3306, 3389, 8080)
                                      : odd_port(scene);
    }
    double rate = fmin(spread(scene, 0.05, 2) * count, 4), down = sometimes(scene, count > 9 ? 0.3 : 1);
    bool half_open = chance(scene, 0.3);
    for (int i = 0, total = count_for(scene, rate * checkers, 6, 2000); i < total; i++) {
        struct talk talk = talk_new(scene, IPPROTO_TCP, host_near(scene->attacker, i % checkers), scene->victim,
                                    ports[i / checkers % count], beat(scene, i, rate * fmin(checkers, 5), 0.5));
        if (i / checkers % count < down * count - 0.5) {
            tcp_try(&talk, CLOSED, 1);
            continue;
        }
        talk_send(&talk, CLIENT, FOG_SYN, NOTHING);
        talk_send(&talk, SERVER, FOG_SYN | FOG_ACK, NOTHING);
        talk_send(&talk, CLIENT, half_open ? FOG_RST | FOG_ACK : FOG_ACK, NOTHING);
        if (!half_open) {
            tcp_close(&talk, CLIENT);
        }
    }
}

static void traceroute(struct scene *scene)
{
    int hops = whole(scene, 4, 30), each = PICK(scene, 1, 3, 3, 3), first = PICK(scene, 33434, 33435),
        size = PICK(scene, 0, 12, 24, 32, 32, 1400);
    double rate = spread(scene, 0.2, 500), period = hops * each / rate + spread(scene, 10, 600);
    for (int i = 0, runs = (int)spread(scene, 1, 12); i < hops * each * runs; i++) {
        int probe = i % (hops * each), run = i / (hops * each);
        struct talk talk =
            talk_new(scene, IPPROTO_UDP, scene->attacker, scene->victim, first + probe, run * period + probe / rate);
        udp_ask(&talk, probe >= (hops - 1) * each ? CLOSED : FILTERED, ping_filler(scene, size), NOTHING);
    }
}

/* Steady pings of any size and content, several programs at once, and searches for the path's MTU. */
static void pings(struct scene *scene)
{
    enum { STEADY, SEVERAL, GROWING, SEARCH } sizes = whole(scene, STEADY, SEARCH);
    enum { FILLER, FIXED, FRESH } content = sizes >= GROWING ? FILLER : whole(scene, FILLER, FRESH);
    int base = (int)spread(scene, 24, 1400), kinds = whole(scene, 2, 6), step = (int)spread(scene, 1, 50);
    double rate = spread(scene, 0.05, 22), lost = chance(scene, 0.15) ? 1 : sometimes(scene, 0.4);
    scene->needs_content = sizes >= GROWING;
    struct payload fixed = noise(scene, 0);
    struct talk talk = talk_new(scene, IPPROTO_ICMP, scene->attacker, scene->victim, 0, 0);
    for (int i = 0, count = (int)spread(scene, 12, 1500); i < count; i++) {
        int size = sizes == STEADY    ? base
                   : sizes == SEVERAL ? (int)(24 + fog_hash_number(whole(scene, 1, kinds) + base) % 1400)
                   : sizes == GROWING ? 24 + (base + i * step) % 1440
                                      : 1472 - whole(scene, 0, 900 >> i % 10);
        struct payload payload = content == FILLER  ? ping_filler(scene, size)
                                 : content == FRESH ? noise(scene, size)
                                                    : fixed;
        payload.size = size;
        talk.time = beat(scene, i, rate, 0.1);
        poll_once(&talk, chance(scene, lost) ? FILTERED : OPEN, false, payload, 0);
    }
}

/* A router asks for its neighbours as traffic for them comes, and a capture often lacks the unicast answers. */
static void neighbour_upkeep(struct scene *scene)
{
    int hosts = (int)spread(scene, 12, 600), stride = PICK(scene, 1, 1, 2, 5), tries = PICK(scene, 1, 3, 3, 6);
    double answered = chance(scene, 0.5) ? 0 : between(scene, 0.3, 1),
           rate = spread(scene, 0.02, answered > 0.6 ? 100 : 2.5);
    scene->needs_answers = rate > 2.5;
    for (int i = 0, count = count_for(scene, rate, 4, 8000); i < count; i++) {
        int host = chance(scene, 0.5) ? whole(scene, 0, hosts) : (int)spread(scene, 1, hosts) * 37 % hosts;
        bool is_there = (double)(fog_hash_number(host) % 100) < answered * 100;
        double time = beat(scene, i, rate, 3);
        for (int try = 0; try < (is_there || host % 2 ? 1 : tries); try++) {
            arp_ask(scene, scene->router, lan_host(scene, 1 + host * stride), time + try, is_there);
        }
    }
}

/* One multicast search, and every device answers to the searcher's port, some of them many times over. */
static void discovery(struct scene *scene)
{
    int devices = (int)spread(scene, 3, 300), answers = (int)spread(scene, 1, devices > 50 ? 4 : 20),
        port = PICK(scene, 1900, 1900, 3702, 5353, 137, 0);
    double period = spread(scene, devices * answers / 60.0 + 1, 120), size = spread(scene, 60, 1200),
           wait = spread(scene, 0.2, 5);
    bool new_port = chance(scene, 0.7);
    for (int round = 0, searcher_port = 0; round < FOG_MIN(whole(scene, 5, 80), 20000 / devices / answers); round++) {
        searcher_port = new_port || !round ? whole(scene, 32768, 65535) : searcher_port;
        for (int i = 0; i < devices * answers; i++) {
            struct talk talk = talk_new(scene, IPPROTO_UDP, lan_host(scene, 1 + i / answers), scene->victim,
                                        searcher_port, round * period + between(scene, 0, wait));
            talk.port[CLIENT] = port ? port : talk.port[CLIENT];
            talk_send(&talk, CLIENT, 0,
                      text(scene, size * between(scene, 0.85, 1), "HTTP/1.1 200 OK\r\nST: %d", size > 300 ? 0 : i));
        }
    }
}

const struct scenario management_scenarios[] = {
    {"fast-polling", "benign", fast_polling, 7},
    {"round-polling", "benign", round_polling, 7},
    {"health-checks", "benign", health_checks, 4},
    {"traceroute", "benign", traceroute, 2},
    {"pings", "benign", pings, 7},
    {"neighbour-upkeep", "benign", neighbour_upkeep, 4},
    {"discovery", "benign", discovery, 3},
    {0},
};
