/* The detector as the live sensor uses it. */
#include "corpus/trial.h"
#include "detect/detector.h"
#include "support/testing.h"

static struct scene scene;
static struct host device, gateway, outside, server;
static bool is_tunnelled;

static struct heard {
    size_t opened, closed, offences;
    int64_t now, opened_at;
    struct fog_incident first, last;
    struct fog_offence offence; /* The last that named an attacker, or else the last. */
    bool any_proven;
} heard;

static void on_opened(void *context, const struct fog_incident *incident)
{
    (void)context;
    heard.opened++;
    heard.opened_at = heard.now;
    heard.first = *incident;
}

static void on_closed(void *context, const struct fog_incident *incident)
{
    (void)context;
    heard.closed++;
    heard.last = *incident;
}

static void on_offence(void *context, const struct fog_offence *offence)
{
    (void)context;
    heard.offences++;
    heard.any_proven |= offence->is_proven;
    heard.offence = offence->has_attacker || !heard.offence.has_attacker ? *offence : heard.offence;
}

static int set_up(void **state)
{
    (void)state;
    scene_init(&scene, 3, 0);
    scene.ipv6 = false;
    scene.router = gateway = lan_host(&scene, 0);
    device = lan_host(&scene, 5);
    server = lan_host(&scene, 9);
    outside = wan_host(&scene);
    heard = (struct heard){0};
    is_tunnelled = false;
    return 0;
}

/* Plays the scene and then an hour of silence.  The packets of the attack's parties come from interface 1. */
static void watch(const struct fog_home *home)
{
    struct fog_error err;
    struct fog_models models;
    assert_true(fog_models_open(&models, NULL, 0, &err));
    struct fog_detector *detector =
        fog_detector_new(&models, FOG_DETECTOR_BUDGET, &(struct fog_listener){NULL, on_opened, on_closed, on_offence});
    fog_detector_set_home(detector, home ? home : &(struct fog_home){.n_own = 0});
    struct trial trial = {0};
    trial_add_scene(&trial, &scene, 0);
    heard.now = trial.packets[0].packet.time;
    for (size_t next = 0, idle = 0; idle < 3600; idle += next == trial.count) {
        heard.now += next < trial.count ? 20 * FOG_MILLISECOND : FOG_SECOND;
        for (; next < trial.count && trial.packets[next].packet.time <= heard.now; next++) {
            trial.packets[next].packet.interface = trial.packets[next].part != BYSTANDER;
            trial.packets[next].packet.is_tunnelled = is_tunnelled;
            fog_detector_add(detector, &trial.packets[next].packet, 1);
        }
        fog_detector_advance(detector, heard.now);
        if (idle == 30) { /* Open incidents still have verdicts of the old judges to explain. */
            fog_detector_set_models(detector, &models);
        }
    }
    fog_detector_set_models(detector, &models);
    fog_detector_free(detector);
    fog_models_free(&models);
    trial_free(&trial);
    scene_free(&scene);
}

static void syn(struct host from, struct host to, int port, double time)
{
    struct talk talk = talk_new(&scene, IPPROTO_TCP, from, to, port, time);
    talk.bare = true;
    talk.sequence[CLIENT] = (uint32_t)(time * 1e6);
    talk_send(&talk, CLIENT, FOG_SYN, NOTHING);
}

static void expect_one(const char *kind, double within)
{
    assert_int_equal(heard.opened, 1);
    assert_int_equal(heard.closed, 1);
    assert_string_equal(heard.last.kind.name, kind);
    assert_true(heard.first.is_open && !heard.last.is_open);
    assert_int_equal(heard.first.id, heard.last.id);
    assert_true(fog_seconds(heard.opened_at - heard.last.first) < within);
}

TEST(a_local_scanner_is_named_within_a_second_and_proven_by_its_mac)
{
    arp_ask(&scene, device, server, 0, true);
    for (int port = 1; port <= 1000; port++) {
        syn(device, server, port, port / 1000.0);
    }
    watch(NULL);
    expect_one("scan", 0.8);
    assert_int_equal(heard.last.flows, 1000);
    assert_true(heard.offence.is_proven && !heard.offence.has_standing);
}

TEST(a_flood_from_forged_addresses_is_named_within_a_second_and_proves_nothing)
{
    for (int i = 0; i < 5000; i++) {
        syn(wan_host(&scene), server, 80, i / 1000.0);
    }
    watch(NULL);
    expect_one("flood", 0.8);
    assert_false(heard.any_proven || heard.offence.has_attacker);
    assert_int_equal(heard.offence.destination.port, 80);
}

TEST(a_client_is_not_named_among_forged_addresses)
{
    for (int i = 0; i < 5000; i++) {
        syn(wan_host(&scene), server, 80, i / 1000.0);
    }
    for (int i = 0; i < 25; i++) {
        struct talk visit = talk_new(&scene, IPPROTO_TCP, device, server, 80, 4 + i / 5.0);
        web_fetch(&visit, 0, 200, 300);
    }
    watch(NULL);
    expect_one("flood", 0.8);
    assert_int_equal(fog_peers_find(&heard.last.attackers.busiest, &device.address), -1);
}

TEST(a_flood_forged_in_a_clients_name_proves_nothing)
{
    arp_ask(&scene, device, server, 0, true);
    struct talk own = talk_new(&scene, IPPROTO_TCP, device, server, 80, 0);
    web_fetch(&own, 0, 200, 300);
    for (int i = 0; i < 3000; i++) {
        syn((struct host){device.address, gateway.mac}, server, 80, 0.1 + i / 1000.0);
    }
    watch(NULL);
    expect_one("flood", 1);
    assert_true(heard.offence.has_attacker && !heard.any_proven);
}

static void guess_from_outside(void)
{
    struct login_style style = {.protocol = LOGIN_FTP, .port = 21};
    for (int guess = 0; guess < 60; guess++) {
        struct talk talk = login_talk(&scene, &style, outside, server, guess * 0.5);
        login_session(&talk, &style, guess, 1, 0);
    }
}

TEST(handshakes_prove_nothing_when_one_sender_made_up_both_sides)
{
    server.mac = outside.mac;
    guess_from_outside();
    watch(NULL);
    assert_true(heard.offences && !heard.any_proven);
}

TEST(nothing_inside_a_tunnel_is_proven)
{
    is_tunnelled = true;
    guess_from_outside();
    outside = device;
    guess_from_outside();
    watch(NULL);
    assert_true(heard.offences && !heard.any_proven);
}

TEST(a_remote_guesser_is_proven_by_its_handshakes)
{
    guess_from_outside();
    watch(NULL);
    expect_one("brute-force", 13);
    assert_true(heard.offence.is_proven && !heard.offence.has_standing);
}

TEST(a_master_that_has_been_polling_has_standing)
{
    for (int poll = 0; poll < 60; poll++) {
        struct talk talk = talk_new(&scene, IPPROTO_TCP, device, server, 502, poll);
        web_fetch(&talk, 0, 12, 20);
    }
    for (int host = 10; host < 250; host++) {
        syn(device, lan_host(&scene, host), 502, 50 + host / 100.0);
    }
    watch(NULL);
    expect_one("scan", 13);
    assert_true(heard.offence.has_standing && !heard.offence.has_victim);
}

TEST(devices_that_check_their_new_addresses_are_no_sweep)
{
    for (int host = 10; host < 250; host++) {
        arp_ask(&scene, device, lan_host(&scene, host), host / 100.0, false);
        scene.packets[scene.count - 1].from = (struct host){fog_address_v4(0), lan_host(&scene, host).mac};
    }
    watch(NULL);
    assert_int_equal(heard.opened, 0);
}

static void scan_through_nat(bool outward)
{
    struct host public = wan_host(&scene);
    for (int port = 1; port <= 1000; port++) {
        for (int is_outside = 0; is_outside <= 1; is_outside++) {
            struct host own = is_outside ? public : device;
            scene.attacking = is_outside;
            syn(outward ? own : outside, outward ? outside : own, port, port / 500.0);
            scene.packets[scene.count - 1].port[CLIENT] = outward && is_outside ? 50000 : 40000;
        }
    }
    watch(&(struct fog_home){.own = {gateway.address, public.address}, .n_own = 2});
    expect_one("scan", 1.5);
    assert_int_equal(heard.last.flows, 1000);
    assert_memory_equal((outward ? heard.last.attackers : heard.last.victims).busiest.address, &device.address, 16);
}

TEST(a_scan_out_through_our_own_nat_names_the_device)
{
    scan_through_nat(true);
}

TEST(a_scan_in_through_a_port_forward_names_the_device)
{
    scan_through_nat(false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_local_scanner_is_named_within_a_second_and_proven_by_its_mac, set_up),
        cmocka_unit_test_setup(a_flood_from_forged_addresses_is_named_within_a_second_and_proves_nothing, set_up),
        cmocka_unit_test_setup(a_client_is_not_named_among_forged_addresses, set_up),
        cmocka_unit_test_setup(a_flood_forged_in_a_clients_name_proves_nothing, set_up),
        cmocka_unit_test_setup(a_remote_guesser_is_proven_by_its_handshakes, set_up),
        cmocka_unit_test_setup(handshakes_prove_nothing_when_one_sender_made_up_both_sides, set_up),
        cmocka_unit_test_setup(nothing_inside_a_tunnel_is_proven, set_up),
        cmocka_unit_test_setup(a_master_that_has_been_polling_has_standing, set_up),
        cmocka_unit_test_setup(devices_that_check_their_new_addresses_are_no_sweep, set_up),
        cmocka_unit_test_setup(a_scan_out_through_our_own_nat_names_the_device, set_up),
        cmocka_unit_test_setup(a_scan_in_through_a_port_forward_names_the_device, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
