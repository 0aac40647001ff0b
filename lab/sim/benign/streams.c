/* Much traffic one way, which nothing answers. */
#include "sim/scenarios.h"
#include "traffic/service.h"

/* Video, voice, VPNs, QUIC, and cyclic process data. */
static void stream(struct scene *scene)
{
    enum { MEDIA, VPN, QUIC, CYCLIC, CONSTANT } use = PICK(scene, MEDIA, MEDIA, VPN, QUIC, CYCLIC, CONSTANT);
    int port = use == QUIC                        ? 443
               : use == VPN && chance(scene, 0.7) ? PICK(scene, 1194, 4500, 51820, 5247)
                                                  : odd_port(scene);
    int protocol = use == VPN && chance(scene, 0.2) ? IPPROTO_ESP : IPPROTO_UDP, flows = (int)spread(scene, 1, 12);
    int senders = chance(scene, 0.3) ? (int)spread(scene, 2, 100) : 1,
        side = use == QUIC ? whole(scene, CLIENT, SERVER) : CLIENT;
    double each = spread(scene, 3, use == CONSTANT ? 100 : use == CYCLIC ? 1000 : use == QUIC ? 2500 : 12000);
    double rate = fmin(each * senders, 20000),
           size = use >= CYCLIC || chance(scene, 0.3) ? spread(scene, 8, 500) : between(scene, 900, 1450);
    double short_share = use >= CYCLIC ? 0 : sometimes(scene, 0.6),
           feedback = use == QUIC || use == VPN ? 0.1 : sometimes(scene, 0.01);
    double refused = use != CONSTANT && chance(scene, 0.15) ? spread(scene, 0.001, 0.3) : 0; /* The viewer has gone. */
    /* A steady flow to a port that takes it is a stream, whatever it holds. */
    bool is_opaque =
        !fog_port_is_service(port) && !refused && each < 2500 && size > 150 && use != CYCLIC && chance(scene, 0.7);
    scene->zero_padding = is_opaque && chance(scene, 0.5);
    struct payload constant = framed(scene, 2, size);
    struct fleet fleet = any_fleet(scene);
    senders = fleet.stride ? senders : FOG_MIN(senders, 12);
    scene->needs_content = each > 3000 || senders > 1;
    for (int i = 0, count = count_for(scene, rate, 1, 100); i < count; i++) {
        struct host from = senders > 1 ? fleet_host(scene, fleet, i % senders) : scene->attacker;
        int flow = is_opaque ? 0 : whole(scene, 0, flows - 1);
        struct talk talk = talk_new(scene, protocol, from, scene->victim, use == MEDIA ? port + 2 * flow : port,
                                    beat(scene, i, rate, 0.5));
        talk.port[CLIENT] = 40000 + flow;
        double this_size = chance(scene, short_share) ? between(scene, 8, size) : size;
        uint8_t lead = use == QUIC                         ? whole(scene, 0x40, 0x5f)
                       : is_opaque && !scene->zero_padding ? whole(scene, 0, 255)
                                                           : 0x80;
        talk_send(&talk, side, 0, use == CONSTANT ? constant : framed(scene, lead, this_size));
        if (chance(scene, refused)) {
            talk_unreachable(&talk);
        } else if (!refused && chance(scene, feedback)) {
            talk_send(&talk, !side, 0, framed(scene, lead, 40));
        }
    }
}

/* Logs and metrics, from a program that may open a new socket for each line. */
static void logging(struct scene *scene)
{
    int port = chance(scene, 0.7) ? PICK(scene, 514, 8125, 2055, 162) : odd_port(scene);
    bool new_sockets = chance(scene, 0.5), same_start = chance(scene, 0.7);
    double rate = spread(scene, 3, new_sockets ? 300 : 3000), size = spread(scene, 30, 1400),
           variation = between(scene, 0.1, 0.8);
    enum fate fate = PICK(scene, FILTERED, FILTERED, CLOSED);
    for (int i = 0, count = count_for(scene, rate, 2, 100); i < count; i++) {
        struct talk talk = talk_new(scene, IPPROTO_UDP, scene->attacker, scene->victim, port, beat(scene, i, rate, 8));
        talk.port[CLIENT] = new_sockets ? talk.port[CLIENT] : 40000;
        uint8_t lead = same_start ? '<' : PICK(scene, 'a', 'a', 'c', 'm');
        udp_ask(&talk, fate, framed(scene, lead, size * between(scene, 1 - variation, 1)), NOTHING);
    }
}

/* A controller keeps sending to each of its fixtures, which never answer. */
static void fan_out(struct scene *scene)
{
    int fixtures = (int)spread(scene, 12, 300), port = odd_port(scene);
    double rate = spread(scene, 0.8, 40) * fixtures, size = spread(scene, 20, 600);
    struct fleet fleet = any_fleet(scene);
    scene->zero_padding = chance(scene, 0.5);
    for (int i = 0, count = count_for(scene, rate, 1, 100); i < FOG_MAX(count, 8 * fixtures); i++) {
        struct talk talk =
            talk_new(scene, IPPROTO_UDP, scene->attacker, fleet_host(scene, fleet, i % fixtures), port, i / rate);
        talk.port[CLIENT] = port;
        talk_send(&talk, CLIENT, 0, framed(scene, 'A', size));
    }
}

static void backup(struct scene *scene)
{
    int port = chance(scene, 0.8) ? PICK(scene, 22, 445, 873, 443, 2049, 554) : odd_port(scene),
        side = whole(scene, CLIENT, SERVER);
    int connections = (int)spread(scene, 1, 24);
    double block = spread(scene, 1400, 200000);
    for (int i = 0; i < connections; i++) {
        struct talk talk = talk_new(scene, IPPROTO_TCP, scene->attacker, scene->victim, port, between(scene, 0, 1));
        tcp_open(&talk);
        for (int sent = 0; sent < 3e7 / connections / fmax(block, 4000); sent++) {
            talk_say(&talk, side, noise(scene, block));
            talk_say(&talk, !side, noise(scene, 52));
        }
        tcp_close(&talk, CLIENT);
    }
}

const struct scenario stream_scenarios[] = {
    {"stream", "benign", stream, 12},
    {"logging", "benign", logging, 3},
    {"fan-out", "benign", fan_out, 1},
    {"backup", "benign", backup, 2},
    {0},
};
