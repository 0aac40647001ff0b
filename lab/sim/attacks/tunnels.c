#include "sim/scenarios.h"

static void dns_tunnel(struct scene *scene)
{
    static const char *const alphabets[] = {
        HEX,
        HEX,
        BASE32,
        "abcdefghijklmnopqrstuvwxyz234567",
        BASE36 "abcdefghijklmnopqrstuvwxyz-_",
        "abcdefghijklmnop",
        BASE36
        "abcdefghijklmnopqrstuvwxyz\xbc\xbd\xc0\xc1\xc2\xc3\xc4\xc5\xc6\xc7\xd0\xd1\xd2\xd3\xe0\xe1\xe2\xe3\xf0\xf1",
        "0123456789",
    };
    const char *alphabet = alphabets[whole(scene, 0, FOG_COUNT(alphabets) - 1)];
    int type =
        PICK(scene, DNS_A, DNS_A, DNS_AAAA, DNS_TXT, DNS_TXT, DNS_TXT, DNS_CNAME, DNS_MX, DNS_NULL, DNS_SRV, 25, 65399);
    /* Addresses under made-up names are what content networks are asked for too, so those must be longer or more. */
    bool like_cdn = type == DNS_A || type == DNS_AAAA;
    int full = whole(scene, like_cdn ? 32 : 20, chance(scene, 0.5) ? 70 : 220),
        idle = whole(scene, like_cdn ? 16 : 7, 40);
    double uploading = like_cdn ? between(scene, 0.5, 1) : chance(scene, 0.3) ? 1 : sometimes(scene, 1);
    double rate = spread(scene, like_cdn ? (full < 70 ? 3 : 0.3) : 0.1, 500), jitter = sometimes(scene, 8);
    double download = spread(scene, 16, like_cdn ? 200 : 1100), repeated = sometimes(scene, 0.5);
    int label = PICK(scene, 63, 63, 57, 60, 48, 32, 30, 16),
        code = chance(scene, 0.8) ? DNS_OK : PICK(scene, DNS_NO_SUCH_NAME, DNS_UNANSWERED, 2);
    bool new_ports = chance(scene, 0.5), counted = chance(scene, 0.4);
    struct fog_buffer name = {0}, domain = {0};
    fog_buffer_add_text(&domain, chance(scene, 0.5) ? ".t" : ".");
    add_word(scene, &domain);
    fog_buffer_add_text(&domain, ".covert.net");
    const char *suffix = fog_buffer_text(&domain) + (chance(scene, 0.4) ? domain.size - strlen(".covert.net") : 0);
    scene->needs_content = true;
    scene->victim = chance(scene, 0.5) ? scene->router : scene->victim;

    struct talk talk = talk_new(scene, IPPROTO_UDP, scene->attacker, scene->victim, 53, 0);
    for (int i = 0, count = (int)spread(scene, like_cdn ? 120 : 40, 3000); i < count; i++) {
        if (!i || !chance(scene, repeated)) {
            name.size = 0;
            if (counted) {
                fog_buffer_printf(&name, "%d.", i);
            }
            for (int left = chance(scene, uploading) ? full : idle; left > 0; left -= label) {
                add_random(scene, &name, alphabet, FOG_MIN(left, label));
                fog_buffer_add_text(&name, left > label ? "." : suffix);
            }
        }
        talk.time = beat(scene, i, rate, jitter);
        talk.port[CLIENT] = new_ports ? whole(scene, 32768, 65535) : talk.port[CLIENT];
        dns_ask(&talk, fog_buffer_text(&name), type, code, download * between(scene, 0.5, 1));
    }
    fog_buffer_free(&name);
    fog_buffer_free(&domain);
}

/* Text, or a tool's header and then what it carries. */
static struct payload carried(struct scene *scene, int header, double most, double full_share)
{
    return framed(scene, 0x45, header + (chance(scene, full_share) ? most : spread(scene, 4, most)));
}

static void icmp_tunnel(struct scene *scene)
{
    int header = PICK(scene, 0, 4, 12, 24, 28, 40, 52);
    double most = chance(scene, 0.7) ? between(scene, 900, 1400) : spread(scene, 60, 900);
    double rate = spread(scene, 0.1, 600), jitter = sometimes(scene, 10),
           full_share = chance(scene, 0.3) ? 0.97 : sometimes(scene, 0.9);
    double echoed = PICK(scene, 0, 1), polls = sometimes(scene, 0.8), replies = spread(scene, 0.3, 2);
    bool only_out = chance(scene, 0.15); /* A file is leaked in requests, and the far end's system echoes them. */
    scene->needs_content = full_share > 0.9;
    scene->needs_answers = full_share > 0.9 || polls > 0.6;
    struct talk talk = talk_new(scene, IPPROTO_ICMP, scene->attacker, scene->victim, 0, 0);
    for (int i = 0, count = (int)spread(scene, 30, 3000); i < count; i++) {
        talk.time = beat(scene, i, rate, jitter);
        talk.delay = fmin(talk.delay, 0.5 / rate);
        struct payload request = !only_out && chance(scene, polls)
                                     ? framed(scene, 0x45, header)
                                     : carried(scene, header, most, only_out ? 0.5 : full_share);
        echo_send(&talk, CLIENT, request);
        if (only_out || chance(scene, echoed)) {
            echo_send(&talk, SERVER, request);
        }
        for (int reply = 0; !only_out && chance(scene, replies - reply); reply++) {
            echo_send(&talk, SERVER, carried(scene, header, most, full_share));
        }
    }
}

const struct scenario tunnel_scenarios[] = {
    {"dns-tunnel", "tunnel", dns_tunnel, 12},
    {"icmp-tunnel", "tunnel", icmp_tunnel, 5},
    {0},
};
