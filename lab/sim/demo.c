#include "sim/scenarios.h"

enum { DEVICES = 12, SECONDS = 300 };

void play_demo(struct scene *scene)
{
    scene->ipv6 = false;
    scene->lan = 0x0a000000;
    scene->router = lan_host(scene, 0);
    struct host camera = lan_host(scene, 8), broker = lan_host(scene, 4), infected = lan_host(scene, 65);
    struct host outsider = {fog_address_v4(0xcb007109), scene->router.mac}; /* 203.0.113.9 */

    everyday_traffic(scene, infected, camera, SECONDS);
    for (int device = 0; device < DEVICES; device++) {
        everyday_traffic(scene, lan_host(scene, 20 + device), camera, SECONDS);
        struct talk talk = talk_new(scene, IPPROTO_TCP, lan_host(scene, 20 + device), broker, 1883, device);
        mqtt_connect(&talk, device, true);
        while ((talk.time += 15) < SECONDS) {
            talk_exchange(&talk, framed(scene, 0x32, between(scene, 40, 90)), framed(scene, 0x40, 4));
        }
    }

    for (int port = 1; port <= 1000; port++) {
        struct talk talk = talk_new(scene, IPPROTO_TCP, infected, camera, port, 42 + port / 500.0);
        if (tcp_try(&talk, port == 23 || port == 80 || port == 554 ? OPEN : CLOSED, 1)) {
            talk_send(&talk, CLIENT, FOG_RST | FOG_ACK, NOTHING);
        }
    }

    struct login_style style = {.protocol = LOGIN_FTP, .port = 21, .refusal_delay = 1};
    for (int guess = 0; guess < 60; guess++) {
        struct talk talk = login_talk(scene, &style, outsider, lan_host(scene, 11), 110 + guess * 0.7);
        login_session(&talk, &style, guess, 1, 0);
    }

    for (int syn = 0; syn < 8000; syn++) {
        struct talk talk = talk_new(scene, IPPROTO_TCP, wan_host(scene), broker, 1883, 220 + syn / 1000.0);
        talk.bare = true;
        talk_send(&talk, CLIENT, FOG_SYN, NOTHING);
        talk_send(&talk, SERVER, FOG_SYN | FOG_ACK, NOTHING);
    }
}
