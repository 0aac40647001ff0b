#include "sim/intrusions.h"

#include <math.h>

static int any_outside_port(struct scene *scene)
{
    return chance(scene, 0.3) ? odd_port(scene) : PICK(scene, 443, 443, 443, 80, 8080, 8443);
}

/* Mostly a connection for each call; else one that stays open, or datagrams. */
static void play_beacon(struct scene *scene, double start)
{
    int style = PICK(scene, IPPROTO_TCP, IPPROTO_TCP, IPPROTO_TCP, IPPROTO_TCP, 0, IPPROTO_UDP);
    int port = any_outside_port(scene);
    struct host server = wan_host(scene);
    double period = spread(scene, 15, 1500), jitter = sometimes(scene, 0.5), padding = sometimes(scene, 0.5);
    double request = spread(scene, 30, 1200), reply = spread(scene, 10, 1200);
    struct talk talk;
    for (int call = 0, calls = (int)spread(scene, 25, 200); call < calls; call++) {
        if (style || !call) {
            talk = talk_new(scene, style ? style : IPPROTO_TCP, scene->attacker, server, port, start);
        }
        double size = request * (1 + between(scene, 0, padding));
        if (style == IPPROTO_TCP) {
            web_fetch(&talk, 1, size, reply);
        } else {
            if (!style && !call) {
                tls_open(&talk);
            }
            talk.time = fmax(talk.time, start);
            talk_exchange(&talk, noise(scene, size), noise(scene, reply));
        }
        start += period * (1 + between(scene, -jitter, jitter));
    }
}

static void play_upload(struct scene *scene, double start)
{
    enum { SEGMENT = 1448 };
    struct host server = wan_host(scene);
    int port = any_outside_port(scene), parts = PICK(scene, 1, 1, 1, 4, 20);
    double size = spread(scene, 1e7, 1.2e8), seconds = size / spread(scene, 3e4, 3e6);
    for (int part = 0; part < parts; part++) {
        struct talk talk = talk_new(scene, IPPROTO_TCP, scene->attacker, server, port, start);
        tls_open(&talk);
        talk_bulk(&talk, CLIENT, size / parts, SEGMENT, seconds / parts);
        tcp_close(&talk, CLIENT);
        start = talk.time + 1;
    }
}

static void play_lateral(struct scene *scene, double start)
{
    int port = chance(scene, 0.15) ? odd_port(scene) : PICK(scene, 22, 23, 23, 80, 445, 502, 554, 1883, 8080);
    struct host neighbour = scene->attacker;
    neighbour.address.bytes[15] ^= whole(scene, 1, 63);
    neighbour = host_near(neighbour, 0);
    neighbour.mac.bytes[0] = 2;
    for (int tries = whole(scene, 1, 3); tries > 0; tries--) {
        struct talk talk = talk_new(scene, IPPROTO_TCP, scene->attacker, neighbour, port, start);
        if (tcp_try(&talk, PICK(scene, OPEN, OPEN, OPEN, CLOSED, FILTERED), 2)) {
            talk_exchange(&talk, noise(scene, spread(scene, 20, 900)), noise(scene, spread(scene, 20, 5000)));
            tcp_close(&talk, CLIENT);
        }
        start += spread(scene, 5, 600);
    }
}

bool play_intrusion(struct scene *scene, const char *name, double start)
{
    static const struct {
        const char *name;
        void (*play)(struct scene *scene, double start);
    } intrusions[] = {{"beacon", play_beacon}, {"upload", play_upload}, {"lateral", play_lateral}};
    for (size_t i = 0; i < FOG_COUNT(intrusions); i++) {
        if (strcmp(intrusions[i].name, name) == 0) {
            intrusions[i].play(scene, start);
            return true;
        }
    }
    return false;
}
