#include "sim/scenarios.h"
#include "traffic/service.h"

struct scanner {
    int protocol;
    int flags;
    bool connects, bare;
    int source_port; /* 0 for a new one each time. */
    int tries;
    int guises; /* Each port gets the requests of several protocols that might be there. */
    int payload_size;
    double payload_share;
    double rate, jitter;
};

static struct scanner any_scanner(struct scene *scene, int protocol)
{
    struct scanner scanner = {.protocol = protocol, .flags = FOG_SYN};
    if (chance(scene, 0.3)) {
        scanner.flags = PICK(scene, FOG_ACK, FOG_ACK, FOG_FIN, 0, FOG_FIN | FOG_PSH | FOG_URG, FOG_FIN | FOG_ACK);
    }
    scanner.connects = scanner.flags == FOG_SYN && chance(scene, 0.35);
    scanner.bare = !scanner.connects && chance(scene, 0.45);
    scanner.source_port = scanner.connects || chance(scene, 0.3) ? 0 : whole(scene, 1025, 65000);
    if (!scanner.connects && scanner.flags != FOG_ACK && chance(scene, 0.1)) {
        scanner.source_port = PICK(scene, 20, 53, 80);
    }
    scanner.tries = PICK(scene, 1, 1, 1, 2, 2, 3, 4);
    scanner.guises = protocol == IPPROTO_UDP && chance(scene, 0.3) ? whole(scene, 2, 6) : 1;
    scanner.payload_size = chance(scene, 0.7) ? (int)spread(scene, 1, 60) : whole(scene, 1, 120);
    scanner.payload_share = protocol != IPPROTO_UDP ? 0 : chance(scene, 0.3) ? 1 : sometimes(scene, 0.3);
    scanner.rate = chance(scene, 0.3) ? spread(scene, 0.004, 2) : spread(scene, 2, 20000);
    scanner.jitter = sometimes(scene, 3);
    return scanner;
}

static void probe_tcp(struct talk *talk, const struct scanner *scanner, enum fate fate)
{
    if (scanner->connects) {
        if (tcp_try(talk, fate, scanner->tries)) {
            talk_send(talk, CLIENT, FOG_RST | FOG_ACK, NOTHING);
        }
        return;
    }
    talk_send(talk, CLIENT, scanner->flags, NOTHING);
    if (fate == OPEN && scanner->flags == FOG_SYN) {
        talk_send(talk, SERVER, FOG_SYN | FOG_ACK, NOTHING);
        talk_send(talk, CLIENT, FOG_RST, NOTHING);
    } else if (fate == CLOSED || (fate == OPEN && scanner->flags & FOG_ACK)) {
        talk_send(talk, SERVER, scanner->flags & FOG_ACK ? FOG_RST : FOG_RST | FOG_ACK, NOTHING);
    }
}

static void probe(struct scene *scene, const struct scanner *scanner, struct host target, int port, enum fate fate,
                  double time)
{
    for (int try = 0; try < (fate == FILTERED && !scanner->connects ? scanner->tries * scanner->guises : 1); try++) {
        double start = time + try * fmax(1, 1 / scanner->rate);
        struct talk talk =
            talk_new(scene, scanner->protocol ? scanner->protocol : port, scene->attacker, target, port, start);
        talk.bare = scanner->bare;
        talk.port[CLIENT] =
            scanner->source_port ? scanner->source_port + try * (scanner->source_port % 2) : talk.port[CLIENT];
        struct payload payload = {.size = chance(scene, scanner->payload_share) ? scanner->payload_size : 0};
        payload.size = scanner->guises > 1 && payload.size ? (uint32_t)spread(scene, 8, 200) : payload.size;
        if (scanner->protocol == IPPROTO_TCP) {
            probe_tcp(&talk, scanner, fate);
        } else if (scanner->protocol == FOG_PROTOCOL_ARP) {
            arp_ask(scene, scene->attacker, target, start, fate != FILTERED);
        } else if (scanner->protocol == IPPROTO_ICMP) {
            payload = ping_filler(scene, scanner->payload_size % 2 ? 0 : scanner->payload_size);
            echo_send(&talk, CLIENT, payload);
            if (fate != FILTERED) {
                echo_send(&talk, SERVER, payload);
            }
        } else {
            udp_ask(&talk, fate, payload, noise(scene, 80));
        }
    }
}

/* Visits each of 'count' places once, in order or in a scrambled one. */
static uint32_t place_at(int step, int count, bool in_order)
{
    return in_order ? (uint32_t)step : (uint32_t)((uint64_t)step * 1000003 % (uint64_t)count);
}

static int service_port(struct scene *scene)
{
    int port;
    do {
        port = (int)spread(scene, 18, 12000);
    } while (!fog_service_of_port[port] && !(port < 1024 && chance(scene, 0.02)));
    return port;
}

static void port_scan(struct scene *scene)
{
    struct scanner scanner = any_scanner(scene, PICK(scene, IPPROTO_TCP, IPPROTO_TCP, IPPROTO_TCP, IPPROTO_UDP));
    scanner.protocol = chance(scene, 0.05) ? 0 : scanner.protocol; /* Of IP protocols. */
    enum {
        POPULAR,
        FROM_ONE,
        ALL,
        RANGE
    } choice = scanner.protocol ? PICK(scene, POPULAR, POPULAR, POPULAR, FROM_ONE, FROM_ONE, ALL, RANGE) : FROM_ONE;
    int count = (int)fmin(spread(scene, choice >= ALL ? 60 : 12, scanner.protocol ? 4000 : 255), scanner.rate * 20000);
    int first = choice == RANGE ? whole(scene, 1000, 60000) : whole(scene, 1, 20);
    bool in_order = chance(scene, 0.5);
    double popular = count < 60 ? between(scene, 0.6, 1) : between(scene, 0.1, 0.6);
    double open = sometimes(scene, fmin(0.5, 30.0 / count)),
           filtered = PICK(scene, 0, 0, 1, 2) ? 1 - sometimes(scene, 1) : 0;
    /* Datagrams to a range of high ports are what media and NAT traversal send too. */
    scanner.payload_share = choice == RANGE ? 0 : scanner.payload_share;

    for (int step = 0; step < count; step++) {
        int port = first + (int)place_at(step, count, in_order);
        if (choice == POPULAR) {
            port = chance(scene, popular) ? service_port(scene) : (int)spread(scene, 500, 65000);
        } else if (choice == ALL) {
            port = whole(scene, 1, 65535);
        }
        enum fate fate = chance(scene, open) ? OPEN : chance(scene, filtered) ? FILTERED : CLOSED;
        probe(scene, &scanner, scene->victim, port, fate, beat(scene, step, scanner.rate, scanner.jitter));
    }
}

static void subnet_sweep(struct scene *scene)
{
    int protocol = PICK(scene, IPPROTO_TCP, IPPROTO_TCP, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_ICMP, FOG_PROTOCOL_ARP);
    struct scanner scanner = any_scanner(scene, protocol);
    scanner.rate = fmax(scanner.rate, 0.01);
    scanner.payload_share = protocol == IPPROTO_UDP && chance(scene, 0.7);
    int count = chance(scene, 0.5) ? 254 : (int)spread(scene, 28, 4000);
    /* Slow ARP requests in no order are what every router sends. */
    bool in_order = chance(scene, 0.55) || (protocol == FOG_PROTOCOL_ARP && scanner.rate < 3);
    int port = chance(scene, 0.8) ? service_port(scene) : odd_port(scene);
    port = chance(scene, 0.4) && protocol == IPPROTO_TCP ? PICK(scene, 22, 23, 80, 443, 445, 502, 1883, 8080) : port;
    double alive = chance(scene, 0.7) ? spread(scene, 0.01, 0.3) : between(scene, 0, protocol == IPPROTO_TCP ? 1 : 0.5);
    double open = sometimes(scene, 0.5);
    bool is_local = protocol == FOG_PROTOCOL_ARP || chance(scene, 0.75);
    struct host first = is_local ? lan_host(scene, 254 * whole(scene, 0, 3)) : wan_host(scene);
    scene->attacker = protocol == FOG_PROTOCOL_ARP ? any_lan_host(scene) : scene->attacker;

    for (int step = 0, passes = chance(scene, 0.15) ? whole(scene, 2, 5) : 1; step < count * passes; step++) {
        uint32_t place = place_at(step % count, count, in_order);
        bool is_alive = (double)(fog_hash_number(place) % 1000) < alive * 1000;
        enum fate fate = !is_alive ? FILTERED : chance(scene, open) ? OPEN : CLOSED;
        probe(scene, &scanner, host_near(first, place), port, fate, beat(scene, step, scanner.rate, scanner.jitter));
    }
}

/* A worm looking for more devices anywhere on the internet. */
static void internet_sweep(struct scene *scene)
{
    struct scanner scanner =
        any_scanner(scene, PICK(scene, IPPROTO_TCP, IPPROTO_TCP, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_ICMP));
    scanner.flags = FOG_SYN;
    scanner.payload_share = scanner.protocol == IPPROTO_UDP;
    int port = scanner.protocol == IPPROTO_UDP ? PICK(scene, 53, 123, 161, 1900, 5060, 5683, 11211)
                                               : PICK(scene, 22, 23, 23, 2323, 445, 3389, 21, 554, 502, 1433);
    bool looks_like_browsing = scanner.protocol == IPPROTO_TCP && chance(scene, 0.4);
    if (looks_like_browsing) {
        port = chance(scene, 0.5) ? PICK(scene, 80, 443, 8080, 7547) : odd_port(scene);
    }
    bool stands_out = scanner.protocol == IPPROTO_TCP && !looks_like_browsing;
    scanner.rate = spread(scene, stands_out ? 0.1 : scanner.bare ? 8 : 40, 5000);
    int count = (int)spread(scene, stands_out ? 40 : scanner.bare ? 250 : 500, 6000);
    double alive = spread(scene, 0.002, stands_out ? 0.2 : 0.04);
    for (int step = 0; step < count; step++) {
        enum fate fate = chance(scene, alive) ? PICK(scene, OPEN, CLOSED) : FILTERED;
        probe(scene, &scanner, wan_host(scene), port, fate, beat(scene, step, scanner.rate, scanner.jitter));
    }
}

const struct scenario scan_scenarios[] = {
    {"port-scan", "scan", port_scan, 12},
    {"subnet-sweep", "scan", subnet_sweep, 12},
    {"internet-sweep", "scan", internet_sweep, 4},
    {0},
};
