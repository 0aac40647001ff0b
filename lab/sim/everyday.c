/* The background of every scene. */
#include <math.h>
#include <stdio.h>

#include "sim/protocols.h"

static void look_up_site(struct scene *scene, struct host client, double time, bool answered)
{
    struct fog_buffer name = {0};
    add_word(scene, &name);
    fog_buffer_printf(&name, ".site%d.com", (int)spread(scene, 1, 400));
    struct talk talk = talk_new(scene, IPPROTO_UDP, client, scene->router, 53, time);
    dns_ask(&talk, fog_buffer_text(&name), PICK(scene, DNS_A, DNS_AAAA), answered ? DNS_OK : DNS_UNANSWERED,
            spread(scene, 16, 200));
    fog_buffer_free(&name);
}

void browse(struct scene *scene, struct host client, double time, double failing)
{
    /* Sites share content networks, whose servers sit side by side. */
    struct fleet networks = {lan_host(scene, 0), 0};
    for (int sites = (int)spread(scene, 1, 25); sites > 0; sites--) {
        struct host server =
            host_near(fleet_host(scene, networks, (uint32_t)spread(scene, 1, 300)), whole(scene, 0, 12));
        bool fails = chance(scene, failing);
        double start = time + spread(scene, 0.01, 4);
        look_up_site(scene, client, start, !fails || chance(scene, 0.5));
        for (int connections = (int)spread(scene, 1, 7); connections > 0; connections--) {
            struct talk talk = talk_new(scene, IPPROTO_TCP, client, server, PICK(scene, 443, 443, 80), start + 0.05);
            if (fails) {
                tcp_try(&talk, PICK(scene, CLOSED, FILTERED, FILTERED), whole(scene, 1, 4));
            } else if (chance(scene, 0.15)) { /* Opened ahead of need, and never used. */
                tcp_open(&talk);
                talk.time += spread(scene, 1, 30);
                tcp_close(&talk, CLIENT);
            } else {
                web_fetch(&talk, whole(scene, 0, 9999), spread(scene, 200, 1400), spread(scene, 200, 6000));
            }
        }
    }
}

static void do_chore(struct scene *scene, int chore, struct host device, struct host server, double time, bool resumes)
{
    static const int ports[] = {443, 80, 123, 502, 0, 8080};
    int protocol = ports[chore] == 123 ? IPPROTO_UDP : ports[chore] ? IPPROTO_TCP : IPPROTO_ICMP;
    struct talk talk = talk_new(scene, protocol, device, server, ports[chore], time);
    talk.resumes = resumes;
    if (protocol == IPPROTO_UDP) {
        udp_ask(&talk, chance(scene, 0.9) ? OPEN : FILTERED, framed(scene, 0x23, 48), framed(scene, 0x24, 48));
    } else if (protocol == IPPROTO_ICMP) {
        struct payload filler = ping_filler(scene, 56);
        echo_send(&talk, CLIENT, filler);
        echo_send(&talk, SERVER, filler);
    } else if (ports[chore] == 8080) { /* A service that is long gone. */
        tcp_try(&talk, fog_address_low(&server.address) % 2 ? CLOSED : FILTERED, 3);
    } else {
        web_fetch(&talk, chore, 180, spread(scene, 200, 2000));
    }
}

void everyday_traffic(struct scene *scene, struct host device, struct host peer, double seconds)
{
    for (int habits = whole(scene, 1, 5); habits > 0; habits--) {
        int chore = whole(scene, 0, 5);
        struct host server = chance(scene, 0.5) ? peer : any_host(scene);
        double period = fmax(spread(scene, 0.5, 60), seconds / 100);
        double jitter = chance(scene, 0.7) ? 0.02 : 0.5;
        char name[32];
        snprintf(name, sizeof name, "api.maker%d.com", whole(scene, 1, 400));
        for (int round = 0; round < seconds / period; round++) {
            double time = (round + between(scene, 0, jitter)) * period;
            struct talk lookup = talk_new(scene, IPPROTO_UDP, device, scene->router, 53, time);
            dns_resolve(&lookup, name, &server.address);
            arp_ask(scene, device, scene->router, time, true);
            do_chore(scene, chore, device, server, lookup.time + 0.01, round && period < 30);
        }
    }
    for (int pages = (int)sometimes(scene, 6); pages > 0; pages--) {
        browse(scene, device, between(scene, 0, seconds), 0.05);
    }
}
