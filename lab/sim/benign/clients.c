/* One address that talks to very many, or fails very often.  It is the scene's "attacker". */
#include "sim/scenarios.h"

/* One person, or an office behind NAT.  Sometimes a filter or an outage fails much of it. */
static void browsing(struct scene *scene)
{
    double rate = spread(scene, 0.02, 20),
           failing = chance(scene, 0.3) ? between(scene, 0.3, 1) : sometimes(scene, 0.1);
    double outage = between(scene, 0, 1);
    for (int page = 0, count = 3 + count_for(scene, rate, 250, 3000); page < count; page++) {
        browse(scene, scene->attacker, beat(scene, page, rate, 3),
               page >= outage * count || outage > 0.7 ? failing : 0.02);
    }
}

/* A filter answers blocked names with one dead address, or a client retries a dead server without a pause. */
static void retry_loop(struct scene *scene)
{
    enum fate fate = PICK(scene, CLOSED, FILTERED);
    int port = chance(scene, 0.7) ? PICK(scene, 80, 443, 1883, 8883, 502, 554, 22, 3306) : odd_port(scene);
    int tries = whole(scene, 1, 6);
    double fastest = fate == CLOSED ? 50 : tries > 1 ? 12 : 4;
    double rate = spread(scene, 0.5, scene->bare_syns ? 3.5 : fastest), jitter = spread(scene, 0.1, 30);
    for (int i = 0, count = count_for(scene, rate, 4, 200), served = chance(scene, 0.5); i < count; i++) {
        struct talk talk =
            talk_new(scene, IPPROTO_TCP, scene->attacker, scene->victim, port, beat(scene, i, rate, i ? jitter : 0));
        if (i < served) {
            web_fetch(&talk, 0, 200, 400);
        } else {
            tcp_try(&talk, fate, tries);
        }
    }
}

static void peer_to_peer(struct scene *scene)
{
    double rate = spread(scene, 0.3, 150), failing = between(scene, 0.3, 0.93), tcp_share = between(scene, 0, 1);
    double usual_port_share = chance(scene, 0.3) ? 1 : between(scene, 0.1, 0.9), size = spread(scene, 20, 300);
    int usual_port = chance(scene, 0.9) ? odd_port(scene) : PICK(scene, 80, 443), own_port = odd_port(scene);
    scene->zero_padding = chance(scene, 0.2);
    int peers = (int)spread(scene, 50, 20000);
    double variation = sometimes(scene, 0.9), inbound = sometimes(scene, scene->bare_syns ? 6 / fmax(rate, 10) : 0.6);
    struct fleet swarm = scattered_fleet(scene);
    bool has_quit = chance(scene, 0.2); /* Others go on calling for hours. */

    for (int i = 0, count = count_for(scene, rate, 6, 3000); i < count; i++) {
        /* Seed boxes and supernodes share a few subnets. */
        struct host peer = chance(scene, 0.1)
                               ? host_near(fleet_host(scene, swarm, whole(scene, 0, 5)), whole(scene, 0, 40))
                               : fleet_host(scene, swarm, whole(scene, 0, peers));
        int protocol = chance(scene, tcp_share) ? IPPROTO_TCP : IPPROTO_UDP;
        double time = beat(scene, i, has_quit ? fmin(rate, scene->bare_syns ? 6 : 25) : rate, 10);
        struct talk talk = has_quit || chance(scene, inbound)
                               ? talk_new(scene, protocol, peer, scene->attacker, own_port, time)
                               : talk_new(scene, protocol, scene->attacker, peer,
                                          chance(scene, usual_port_share) ? usual_port : odd_port(scene), time);
        enum fate fate = has_quit || chance(scene, failing) ? PICK(scene, CLOSED, FILTERED, FILTERED, FILTERED) : OPEN;
        struct payload message = framed(scene, 'd', size * between(scene, 1 - variation, 1));
        if (protocol == IPPROTO_UDP) {
            udp_ask(&talk, fate, message, framed(scene, 'd', spread(scene, 40, 500)));
        } else if (tcp_try(&talk, fate, whole(scene, 1, 4))) {
            talk_exchange(&talk, message, noise(scene, spread(scene, 68, 3000)));
        }
    }
}

/* A client tries a provider's servers, which sit side by side, to find the nearest or one that is not blocked. */
static void server_selection(struct scene *scene)
{
    int protocol = PICK(scene, IPPROTO_TCP, IPPROTO_UDP, IPPROTO_UDP, IPPROTO_ICMP);
    int port = chance(scene, 0.6) ? (protocol == IPPROTO_TCP ? PICK(scene, 80, 443) : PICK(scene, 123, 3478, 443, 53))
                                  : odd_port(scene);
    int count = (int)spread(scene, 12, 150), per_site = (int)spread(scene, 1, count < 30 ? 20 : 10),
        size = whole(scene, 20, 200);
    double rate = spread(scene, 0.02, 200), failing = chance(scene, 0.4) ? 1 : between(scene, 0, 1);
    struct fleet sites = scattered_fleet(scene);
    for (int i = 0, rounds = (int)spread(scene, 1, 10); i < count * rounds; i++) {
        struct host server =
            host_near(fleet_host(scene, sites, i % count / per_site), i % count % per_site * (1 + size % 5));
        struct talk talk =
            talk_new(scene, protocol, scene->attacker, server, port, beat(scene, i, rate, size % 2 * 20));
        enum fate fate = chance(scene, failing) ? FILTERED : OPEN;
        if (protocol == IPPROTO_UDP) {
            udp_ask(&talk, fate, framed(scene, 0x23, size), framed(scene, 0x24, size));
        } else if (protocol == IPPROTO_ICMP) {
            struct payload filler = ping_filler(scene, size);
            for (int side = CLIENT; side <= (fate == OPEN); side++) {
                echo_send(&talk, side, filler);
            }
        } else if (tcp_try(&talk, fate, 1 + size % 3)) {
            tcp_close(&talk, CLIENT);
        }
    }
}

/* Calls, games and file transfers try runs of high ports on a peer, in vain when a firewall is in the way. */
static void high_ports(struct scene *scene)
{
    bool is_tcp = chance(scene, 0.35);
    int count = (int)spread(scene, 8, is_tcp ? 40 : 500), first = whole(scene, 1024, 60000),
        step = PICK(scene, 0, 0, 1, 2);
    int packets = (int)spread(scene, 1, 30), rounds = (int)spread(scene, 1, 6);
    double rate = spread(scene, 0.003, is_tcp ? 2 : 300), size = spread(scene, 12, 1200),
           failing = 1 - sometimes(scene, 0.9);
    enum fate fate = PICK(scene, CLOSED, FILTERED, FILTERED);
    for (int i = 0; i < count * rounds; i++) {
        int port = step ? first + i % count * step : whole(scene, first < 30000 && first % 2 ? first : 32768, 65535);
        struct talk talk = talk_new(scene, is_tcp ? IPPROTO_TCP : IPPROTO_UDP, scene->attacker, scene->victim, port,
                                    beat(scene, i, rate, 1));
        bool fails = chance(scene, failing);
        if (is_tcp && tcp_try(&talk, fails ? fate : OPEN, 2 + packets % 4)) {
            talk_say(&talk, SERVER, chance(scene, 0.9) ? noise(scene, size) : NOTHING);
            tcp_close(&talk, SERVER);
        }
        for (int sent = 0; !is_tcp && sent < packets; sent++) {
            udp_ask(&talk, fails ? fate : OPEN, framed(scene, 0x80, size), framed(scene, 0x80, size));
        }
    }
}

/* After a sleep, a restart or a lost NAT entry, the ends of connections that began before the capture. */
static void stale_connections(struct scene *scene)
{
    int count = (int)spread(scene, 10, 120), servers = chance(scene, 0.5) ? 1 : count,
        side = whole(scene, CLIENT, SERVER);
    int port = chance(scene, 0.5) ? PICK(scene, 80, 443, 1883) : odd_port(scene);
    int flags = PICK(scene, FOG_FIN | FOG_ACK, FOG_FIN | FOG_ACK, FOG_RST | FOG_ACK, FOG_ACK),
        repeats = (int)spread(scene, 1, 8);
    count = servers == 1 ? FOG_MIN(count, 50) : count;
    double rate = spread(scene, 0.05, 1000), size = flags == FOG_ACK ? PICK(scene, 0, 1, 1, 40) : 0;
    bool is_reset = chance(scene, 0.4);
    struct fleet sites = scattered_fleet(scene);
    for (int i = 0; i < count; i++) {
        struct host server = host_near(fleet_host(scene, sites, i % servers / 3), i % servers % 3);
        struct talk talk = talk_new(scene, IPPROTO_TCP, scene->attacker, server, port, beat(scene, i, rate, 1));
        for (int sent = 0; sent < (is_reset ? 1 : repeats); sent++) {
            struct talk again = talk;
            again.time += 0.2 * ((1 << sent) - 1);
            talk_send(&again, side, flags, noise(scene, size));
            if (is_reset && !(flags & FOG_RST)) {
                talk_send(&again, !side, FOG_RST, NOTHING);
            }
        }
    }
}

/* Single stray probes, as every public address gets all day. */
static void internet_noise(struct scene *scene)
{
    double rate = spread(scene, 0.5, 8);
    enum fate fate = PICK(scene, CLOSED, FILTERED);
    for (int i = 0, count = count_for(scene, rate, 2, 600); i < count; i++) {
        int port = chance(scene, 0.3) ? PICK(scene, 22, 23, 80, 443, 445, 3389, 8080) : whole(scene, 1, 65535);
        struct talk talk = talk_new(scene, IPPROTO_TCP, wan_host(scene), scene->victim, port, beat(scene, i, rate, 5));
        talk.bare = chance(scene, 0.7);
        tcp_try(&talk, fate, 1);
    }
}

const struct scenario client_scenarios[] = {
    {"browsing", "benign", browsing, 5},
    {"retry-loop", "benign", retry_loop, 4},
    {"peer-to-peer", "benign", peer_to_peer, 6},
    {"server-selection", "benign", server_selection, 5},
    {"high-ports", "benign", high_ports, 7},
    {"stale-connections", "benign", stale_connections, 5},
    {"internet-noise", "benign", internet_noise, 1},
    {0},
};
