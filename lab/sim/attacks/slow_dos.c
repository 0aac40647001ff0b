#include "sim/scenarios.h"

enum style { HEADERS, BODY, READ, IDLE, MQTT };

struct hoarder {
    enum style style;
    double pause, until;
    int opening_size, fragment_size;
};

static void hold(struct talk *talk, const struct hoarder *hoarder)
{
    struct scene *scene = talk->scene;
    bool is_tls = talk->port[SERVER] == 443 && hoarder->style != IDLE;
    if (hoarder->style == MQTT) {
        mqtt_connect(talk, 1, true);
        return;
    }
    (is_tls ? tls_open : tcp_open)(talk);
    if (hoarder->style == IDLE) {
        bool greets = talk->port[SERVER] >= 21 && talk->port[SERVER] <= 23;
        talk_say(talk, SERVER, greets ? text(scene, 30, "220 ready") : NOTHING);
        return;
    }
    talk_say(talk, CLIENT,
             is_tls ? framed(scene, 0x17, hoarder->opening_size)
                    : text(scene, hoarder->opening_size, "%s / HTTP/1.1\r\n", hoarder->style == BODY ? "POST" : "GET"));
    if (hoarder->style == READ) {
        talk->window = 0;
        talk_say(talk, SERVER, http_reply(scene, 200, 1100));
    }
    while ((talk->time += hoarder->pause) < hoarder->until && scene_has_room(scene)) {
        bool reads = hoarder->style == READ;
        talk_send(talk, reads, FOG_ACK,
                  reads ? NOTHING : text(scene, hoarder->fragment_size, "X-%d: a", whole(scene, 1, 5000)));
        talk_send(talk, !reads, FOG_ACK, NOTHING);
    }
}

static void slow_dos(struct scene *scene)
{
    struct hoarder hoarder = {
        .style = PICK(scene, HEADERS, HEADERS, HEADERS, BODY, BODY, READ, READ, IDLE, IDLE, IDLE, MQTT)};
    int port = chance(scene, 0.85) ? PICK(scene, 80, 80, 80, 8080, 8000, 443) : odd_port(scene);
    port = hoarder.style == MQTT                         ? 1883
           : hoarder.style == IDLE && chance(scene, 0.6) ? PICK(scene, 21, 22, 23, 502, 554, 1883)
                                                         : port;
    /* A gateway also holds many connections that got their answer, so that kind has to be many and sudden. */
    bool like_gateway = hoarder.style == MQTT || (port == 443 && hoarder.style <= BODY);
    int count = (int)spread(scene, hoarder.style == MQTT ? 900 : like_gateway ? 150 : 35, 3000);
    int sources = count > 300 && !like_gateway && chance(scene, 0.3) ? whole(scene, 2, count / 12) : 1;
    double rate = spread(scene, like_gateway ? 100 : fmax(0.3, count / 300.0), 2000);
    hoarder.until = count / rate + spread(scene, 5, 300);
    hoarder.pause = fmax(spread(scene, 1, 110), hoarder.until * count / SCENE_PACKETS * 2);
    hoarder.opening_size = (int)spread(scene, 20, 500);
    hoarder.fragment_size = (int)spread(scene, 8, 70);
    scene->distributed = sources > 1 && count / sources < 35;
    struct fleet bots = any_fleet(scene);
    int most_served = chance(scene, 0.3) ? whole(scene, 100, 1000) : count;
    bool closes = chance(scene, 0.5);

    for (int i = 0; i < count; i++) {
        struct host from = sources > 1 ? fleet_host(scene, bots, i % sources) : scene->attacker;
        struct talk talk = talk_new(scene, IPPROTO_TCP, from, scene->victim, port, beat(scene, i, rate, 1));
        if (i >= most_served && !like_gateway) {
            tcp_try(&talk, FILTERED, 4);
            continue;
        }
        hold(&talk, &hoarder);
        talk.time = hoarder.until;
        if (closes || i == 0) {
            tcp_close(&talk, CLIENT);
        }
    }
}

const struct scenario slow_dos_scenarios[] = {
    {"slow-dos", "slow-dos", slow_dos, 8},
    {0},
};
