/* Many different DNS names. */
#include "sim/scenarios.h"

enum style { WORDS, CDN, HASHED, REVERSE, BLOCK_LIST, SERVICES, SEARCH_SUFFIX, HOSTS, N_STYLES };

/* Writes a name in 'style' and returns the type to ask for.  'shape' fixes what stays the same within a domain. */
static int make_name(struct scene *scene, struct fog_buffer *name, enum style style, int shape)
{
    int type = PICK(scene, DNS_A, DNS_A, DNS_AAAA, 65);
    if (style == REVERSE && shape % 3 == 0) {
        for (int nibble = 0; nibble < 32; nibble++) {
            add_random(scene, name, nibble < 16 ? HEX : "0", 1);
            fog_buffer_add_char(name, '.');
        }
        fog_buffer_add_text(name, "ip6.arpa");
        return DNS_PTR;
    }
    if (style == REVERSE || style == BLOCK_LIST) {
        fog_buffer_printf(name, "%d.%d.%d.", whole(scene, 1, 254), whole(scene, 0, 255), whole(scene, 0, 255));
        fog_buffer_printf(name, style == REVERSE ? "%d.in-addr.arpa" : "%d.zen.provider.org",
                          style == REVERSE ? 10 : whole(scene, 1, 223));
        return style == REVERSE ? DNS_PTR : shape % 2 ? DNS_A : DNS_TXT;
    }
    if (style == SERVICES) {
        fog_buffer_add_char(name, '_');
        add_word(scene, name);
        fog_buffer_add_text(name, shape % 2 ? "._tcp." : "._domainkey.");
        type = PICK(scene, DNS_SRV, DNS_TXT, DNS_PTR, DNS_MX);
    } else if (style == CDN || style == HASHED) {
        add_random(scene, name, shape % 2 ? HEX : BASE36, style == CDN ? 4 + shape % 13 : 16 + shape % 25);
        fog_buffer_add_text(name, shape % 3 ? "." : "-");
    } else if (style == HOSTS) {
        fog_buffer_printf(name, "ip-%d-%d-%d-%d.", 10, whole(scene, 0, 255), whole(scene, 0, 255),
                          whole(scene, 1, 254));
    }
    for (int words = style == CDN || style == HASHED ? shape / 7 % 3 : whole(scene, 1, 2 + shape % 3); words > 0;
         words--) {
        add_word(scene, name);
        fog_buffer_printf(name, chance(scene, 0.25) ? "%d." : chance(scene, 0.3) ? "-" : ".", whole(scene, 1, 99));
    }
    fog_buffer_add_text(name, style == SEARCH_SUFFIX ? "www.com.office.example.net" : "a.provider.com");
    return type;
}

/* One client, or a gateway for many, with many names under one domain. */
static void many_names(struct scene *scene)
{
    enum style style = chance(scene, 0.3) ? HASHED : whole(scene, 0, N_STYLES - 1);
    int shape = whole(scene, 0, 9999), repeats = (int)spread(scene, 1, 4);
    bool is_burst = chance(scene, 0.4); /* One page, or one app starting. */
    double fastest = style == HASHED ? 0.6 : style == CDN ? 3 : style == SERVICES ? 1 : 60;
    double rate = is_burst ? spread(scene, 1, 100) : spread(scene, 0.01, fastest);
    int count = is_burst ? (int)spread(scene, 12, style == HASHED ? 45 : 120) : count_for(scene, rate, 40, 4000);
    double unknown = style == SEARCH_SUFFIX                    ? 1
                     : style == REVERSE || style == BLOCK_LIST ? between(scene, 0, 1)
                                                               : sometimes(scene, 0.3);
    double answer = spread(scene, 16, 400), texts = sometimes(scene, 0.1);
    for (int i = 0; i < count; i++) {
        struct fog_buffer name = {0};
        int type = make_name(scene, &name, chance(scene, 0.1) ? WORDS : style, shape);
        for (int repeat = 0; repeat < repeats; repeat++) {
            struct talk talk =
                talk_new(scene, IPPROTO_UDP, scene->attacker, scene->victim, 53, beat(scene, i, rate, 3));
            dns_ask(&talk, fog_buffer_text(&name), chance(scene, texts) ? DNS_TXT : type,
                    chance(scene, unknown) ? DNS_NO_SUCH_NAME : DNS_OK, answer * between(scene, 0.5, 1.5));
        }
        fog_buffer_free(&name);
    }
}

/* A resolver serves its clients and asks servers all over the internet, unless its uplink is down. */
static void resolver(struct scene *scene)
{
    int clients = chance(scene, 0.4) ? 1 : (int)spread(scene, 2, 3000), servers = (int)spread(scene, 2, 3000);
    double rate = spread(scene, 3, clients > 20 ? 5000 : 800), missed = sometimes(scene, 0.8);
    double failing = chance(scene, 0.25) ? 1 : sometimes(scene, 0.2);
    bool one_socket = chance(scene, 0.2);
    struct fleet fleet = any_fleet(scene), world = scattered_fleet(scene);
    rate = clients > 20 && !fleet.stride ? fmin(rate, 150) : rate;
    for (int i = 0, count = count_for(scene, rate, 4, 200); i < count; i++) {
        struct fog_buffer name = {0};
        add_word(scene, &name);
        fog_buffer_printf(&name, "%s%d.com", chance(scene, 0.5) ? ".site" : "", (int)spread(scene, 1, 1e5));
        struct talk talk = talk_new(scene, IPPROTO_UDP, fleet_host(scene, fleet, whole(scene, 1, clients)),
                                    scene->attacker, 53, beat(scene, i, rate, 5));
        talk.port[CLIENT] = one_socket ? 40000 : talk.port[CLIENT];
        int code = chance(scene, failing) ? DNS_UNANSWERED : chance(scene, 0.1) ? DNS_NO_SUCH_NAME : DNS_OK;
        dns_ask(&talk, fog_buffer_text(&name), PICK(scene, DNS_A, DNS_AAAA), code, spread(scene, 16, 300));
        if (chance(scene, missed * fmin(1, 800 / rate))) {
            int server = (int)spread(scene, 1, servers); /* The large providers' servers share subnets. */
            struct host authority = host_near(fleet_host(scene, world, server), server < 30 ? whole(scene, 0, 60) : 0);
            talk = talk_new(scene, IPPROTO_UDP, scene->attacker, authority, 53, talk.time);
            dns_ask(&talk, fog_buffer_text(&name), DNS_A, code, spread(scene, 16, 900));
        }
        fog_buffer_free(&name);
    }
}

const struct scenario lookup_scenarios[] = {
    {"many-names", "benign", many_names, 14},
    {"resolver", "benign", resolver, 5},
    {0},
};
