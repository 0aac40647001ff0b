/* Devices, their profiles, and what departs from them.  Each test is three days of one camera, learned on the first. */
#include "city/city.h"
#include "corpus/trial.h"
#include "detect/detector.h"
#include "detect/devices/describe.h"
#include "support/testing.h"

#define LATER (2 * DAY)

static struct scene scene;
static struct host camera, neighbour, cloud, stranger;
static struct fog_incident incidents[8];
static size_t n_incidents;
static json_t *devices;
static struct fog_buffer saved;

static int set_up(void **state)
{
    (void)state;
    scene_init(&scene, 5, 0);
    scene.ipv6 = scene.bare_syns = false;
    scene.lan = 0x0a000000;
    scene.router = lan_host(&scene, 0);
    camera = lan_host(&scene, 5);
    memcpy(&camera.mac, "\x00\x40\x8c", 3);
    neighbour = lan_host(&scene, 9);
    cloud = wan_host(&scene);
    stranger = wan_host(&scene);
    n_incidents = 0;
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    scene_free(&scene);
    json_decref(devices);
    devices = NULL;
    fog_buffer_free(&saved);
    return 0;
}

struct calls {
    struct host server;
    int port;
    double from, until, period, jitter, size;
    const char *name; /* To look up first. */
};

static void call(struct host client, struct calls calls)
{
    for (int i = 0; calls.from + i * calls.period < calls.until; i++) {
        double time = calls.from + (i + between(&scene, 0, calls.jitter)) * calls.period;
        if (calls.name) {
            struct talk lookup = talk_new(&scene, IPPROTO_UDP, client, scene.router, 53, time);
            dns_resolve(&lookup, calls.name, &calls.server.address);
        }
        struct talk talk = talk_new(&scene, IPPROTO_TCP, client, calls.server, calls.port, time + 0.1);
        web_fetch(&talk, 0, calls.size, calls.size);
    }
}

static void poll_cloud(double from, double until)
{
    call(camera, (struct calls){cloud, 443, from, until, 900, .size = 300});
}

static void connect_once(struct host server, int port, double time)
{
    call(camera, (struct calls){server, port, time, time + 1, 10, .size = 100});
}

static void upload(struct host server, double size, double time)
{
    struct talk talk = talk_new(&scene, IPPROTO_TCP, camera, server, 443, time);
    tls_open(&talk);
    talk_bulk(&talk, CLIENT, size, 60000, 120);
    tcp_close(&talk, CLIENT);
}

static void keep(void *context, const struct fog_incident *incident)
{
    (void)context;
    assert_true(n_incidents < FOG_COUNT(incidents));
    incidents[n_incidents++] = *incident;
}

/* With a 'learning_time' of 0 it keeps no profiles. */
static void scan_learning_for(int64_t learning_time, const char *baseline)
{
    struct fog_error err;
    struct fog_models models;
    assert_true(fog_models_open(&models, NULL, 0, &err));
    struct fog_detector *detector = fog_detector_new(&models, 8 << 20, &(struct fog_listener){.closed = keep});
    assert_true(!learning_time ||
                fog_detector_learn(detector, &(struct fog_learning){baseline, learning_time, 0}, &err));
    struct trial trial = {0};
    trial_add_scene(&trial, &scene, 0);
    for (size_t i = 0; i < trial.count; i++) {
        fog_detector_add(detector, &trial.packets[i].packet, 1);
    }
    fog_detector_finish(detector);
    json_decref(devices);
    devices = fog_detector_devices(detector);
    saved.size = scene.count = 0;
    fog_baseline_to_bytes(fog_detector_baseline(detector), &saved);
    trial_free(&trial);
    fog_detector_free(detector);
    fog_models_free(&models);
}

static void scan(void)
{
    scan_learning_for(FOG_DAY, NULL);
}

static void assert_one(const char *kind, struct host attacker, struct host victim, const char *reason)
{
    assert_int_equal(n_incidents, 1);
    assert_string_equal(incidents->kind.name, kind);
    assert_memory_equal(incidents->attackers.busiest.address, &attacker.address, sizeof attacker.address);
    assert_memory_equal(incidents->victims.busiest.address, &victim.address, sizeof victim.address);
    assert_contains(incidents->reasons[0], reason);
}

/* NULL if no device has that address, or it has no such member. */
static const char *fact_of(const char *address, const char *key)
{
    const json_t *list = json_object_get(devices, "devices");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *device = json_array_get(list, i);
        if (strcmp(json_string_value(json_object_get(device, "address")), address) == 0) {
            return json_string_value(json_object_get(device, key));
        }
    }
    return NULL;
}

TEST(a_device_keeps_its_profile_when_its_address_changes)
{
    dhcp_lease(&scene, camera, camera.mac, scene.router, "gate-cam", 0);
    arp_ask(&scene, camera, scene.router, 0.5, true);
    poll_cloud(1, 1.5 * DAY);
    camera.address = lan_host(&scene, 77).address;
    poll_cloud(1.5 * DAY, 3 * DAY);
    connect_once(stranger, 23, LATER);
    scan();
    assert_one("anomaly", camera, stranger, "used TCP port 23 (telnet)");
    assert_string_equal(incidents->device.name, "gate-cam");
    assert_non_null(strcasestr(fact_of("10.0.0.78", "vendor"), "Axis"));
    assert_string_equal(fact_of("10.0.0.78", "state"), "learned");
    assert_string_equal(fact_of("10.0.0.1", "role"), "router");
    assert_null(fact_of("10.0.0.6", "id"));
}

TEST(a_device_that_takes_over_an_address_does_not_take_the_profile)
{
    poll_cloud(0, 1.5 * DAY);
    camera.mac.bytes[5]++;
    call(camera, (struct calls){stranger, 22, LATER, LATER + HOUR, 600, .size = 100});
    scan();
    assert_int_equal(n_incidents, 0);
    assert_string_equal(fact_of("10.0.0.6", "state"), "learning");
}

TEST(devices_behind_a_router_stay_apart)
{
    for (uint32_t i = 0; i < 4; i++) {
        struct host routed = {lan_host(&scene, 300 + i).address, scene.router.mac};
        call(routed, (struct calls){neighbour, 80, i, 600, 60, .size = 100});
    }
    scan();
    assert_int_equal(json_array_size(json_object_get(devices, "devices")), 5);
    assert_null(fact_of("10.0.1.49", "mac"));
}

TEST(a_cloud_that_moves_is_no_anomaly_with_or_without_dns)
{
    poll_cloud(0, LATER);
    call(camera, (struct calls){wan_host(&scene), 443, LATER, 3 * DAY, 900, .size = 300});
    call(camera, (struct calls){wan_host(&scene), 80, 0, LATER, 3600, .size = 200, .name = "a.maker.com"});
    call(camera, (struct calls){wan_host(&scene), 80, LATER, 3 * DAY, 600, .size = 900, .name = "b.maker.com"});
    scan();
    assert_int_equal(n_incidents, 0);
}

TEST(new_regular_calls_are_a_beacon_even_on_a_usual_port)
{
    poll_cloud(0, 3 * DAY);
    call(camera, (struct calls){stranger, 443, LATER, LATER + HOUR, 120, 0.3, 900, NULL});
    scan();
    assert_one("beacon", camera, stranger, "30 times");
    assert_int_equal(incidents->flows, 30);
}

TEST(a_beacon_on_a_new_port_is_one_incident)
{
    poll_cloud(0, 3 * DAY);
    call(camera, (struct calls){stranger, 4444, LATER, LATER + HOUR, 120, .size = 50});
    scan();
    assert_one("beacon", camera, stranger, "every 2 min");
}

TEST(without_a_profile_only_a_suspect_beacon_counts)
{
    poll_cloud(0, DAY);
    call(camera, (struct calls){cloud, 80, 0, 6 * HOUR, 60, .size = 100});
    call(camera, (struct calls){wan_host(&scene), 80, 0, 6 * HOUR, 60, 0.5, 100, "api.maker.com"});
    call(camera, (struct calls){stranger, 80, 0, 6 * HOUR, 60, 0.5, 100, NULL});
    scan_learning_for(0, NULL);
    assert_one("beacon", camera, stranger, "give or take");
}

TEST(what_a_whole_fleet_does_is_not_suspect_in_itself)
{
    for (uint32_t i = 0; i < 8; i++) {
        call(lan_host(&scene, 20 + i), (struct calls){stranger, 80, 0, 3 * HOUR, 60, 0.5, 100, NULL});
    }
    scan_learning_for(0, NULL);
    assert_int_equal(n_incidents, 0);
}

TEST(talking_to_a_neighbour_is_an_anomaly)
{
    poll_cloud(0, 3 * DAY);
    connect_once(neighbour, 80, LATER);
    scan();
    assert_one("anomaly", camera, neighbour, "of its neighbour 10.0.0.10");
}

TEST(a_port_that_opens_to_the_outside_is_an_anomaly)
{
    poll_cloud(0, 3 * DAY);
    call(stranger, (struct calls){camera, 2323, LATER, LATER + 1, 10, .size = 100});
    scan();
    assert_one("anomaly", stranger, camera, "never served to the outside");
}

TEST(a_bulk_upload_is_an_anomaly_and_a_nightly_backup_is_not)
{
    poll_cloud(0, 3 * DAY);
    for (int day = 0; day < 3; day++) {
        upload(cloud, 2e7 * (1 + day), day * DAY + HOUR);
    }
    upload(stranger, 3e8, LATER + 9 * HOUR);
    scan();
    assert_one("anomaly", camera, stranger, "sent");
    assert_in_range(incidents->bytes, 3e8, 3.1e8);
    assert_true(isfinite(incidents->confidence));
}

TEST(a_device_that_never_sent_anything_out_gets_a_finite_score)
{
    call(camera, (struct calls){neighbour, 80, 0, 3 * DAY, 900, .size = 100});
    upload(stranger, 1e9, LATER);
    scan();
    assert_one("anomaly", camera, stranger, "");
    assert_true(incidents->confidence > 0.9F && incidents->confidence < 1);
}

static void sweep(double time)
{
    for (uint32_t host = 20; host < 220; host++) {
        struct talk talk = talk_new(&scene, IPPROTO_TCP, camera, lan_host(&scene, host), 23, time + host / 20.0);
        tcp_try(&talk, FILTERED, 1);
    }
}

TEST(a_scan_is_not_also_an_anomaly)
{
    poll_cloud(0, 3 * DAY);
    sweep(LATER);
    scan();
    assert_int_equal(n_incidents, 1);
    assert_string_equal(incidents->kind.name, "scan");
}

TEST(what_is_part_of_an_incident_is_not_learned)
{
    poll_cloud(0, 3 * DAY);
    sweep(HOUR);
    connect_once(lan_host(&scene, 219), 23, LATER);
    scan();
    assert_int_equal(n_incidents, 2);
    assert_string_equal(incidents[1].kind.name, "anomaly");
}

TEST(a_saved_baseline_judges_as_the_running_one_does)
{
    call(camera, (struct calls){cloud, 443, 0, 1.5 * DAY, 900, .size = 300, .name = "api.maker.com"});
    scan();
    json_t *before = json_incref(devices);
    struct fog_error err;
    struct fog_home home = {0};
    struct fog_baseline *loaded =
        fog_baseline_from_bytes(fog_cursor_over(saved.bytes, saved.size), "b", 0, &home, &err);
    json_t *after = fog_describe_baseline(loaded);
    assert_true(json_equal(before, after));
    json_decref(before);
    json_decref(after);
    fog_baseline_free(loaded);

    const char *path = scratch_file(saved.bytes, saved.size);
    poll_cloud(LATER, 3 * DAY);
    connect_once(neighbour, 22, LATER);
    scan_learning_for(FOG_YEAR, path);
    assert_one("anomaly", camera, neighbour, "port 22");
}

TEST(forged_addresses_do_not_push_a_device_out)
{
    poll_cloud(0, 3 * DAY);
    for (uint32_t i = 0; i < 3000; i++) {
        arp_ask(&scene, lan_host(&scene, 300 + i), scene.router, 1.5 * DAY + i, false);
    }
    connect_once(stranger, 23, LATER);
    scan();
    assert_one("anomaly", camera, stranger, "port 23");
}

int main(void)
{
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        CASE(a_device_keeps_its_profile_when_its_address_changes),
        CASE(a_device_that_takes_over_an_address_does_not_take_the_profile),
        CASE(devices_behind_a_router_stay_apart),
        CASE(a_cloud_that_moves_is_no_anomaly_with_or_without_dns),
        CASE(new_regular_calls_are_a_beacon_even_on_a_usual_port),
        CASE(a_beacon_on_a_new_port_is_one_incident),
        CASE(without_a_profile_only_a_suspect_beacon_counts),
        CASE(what_a_whole_fleet_does_is_not_suspect_in_itself),
        CASE(talking_to_a_neighbour_is_an_anomaly),
        CASE(a_port_that_opens_to_the_outside_is_an_anomaly),
        CASE(a_bulk_upload_is_an_anomaly_and_a_nightly_backup_is_not),
        CASE(a_device_that_never_sent_anything_out_gets_a_finite_score),
        CASE(a_scan_is_not_also_an_anomaly),
        CASE(what_is_part_of_an_incident_is_not_learned),
        CASE(a_saved_baseline_judges_as_the_running_one_does),
        CASE(forged_addresses_do_not_push_a_device_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
