/* The console's database, fed as a link feeds it. */
#include "support/testing.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/memory.h"
#include "console/data/incidents.h"
#include "console/data/intake.h"
#include "console/data/retention.h"
#include "console/data/search.h"
#include "console/folder.h"
#include "console/silence.h"

struct fixture {
    char folder[32];
    struct fog_db *db;
};

static int open_database(void **state)
{
    static struct fixture fixture;
    fixture = (struct fixture){.folder = "/tmp/fogbell-test-XXXXXX"};
    char path[64];
    snprintf(path, sizeof path, "%s/console.db", mkdtemp(fixture.folder));
    fixture.db = fog_db_open(path, &(struct fog_error){0});
    *state = &fixture;
    return !fixture.db;
}

static int close_database(void **state)
{
    struct fixture *fixture = *state;
    bool ok = fog_db_end(fixture->db, &(struct fog_error){0});
    fog_db_close(fixture->db);
    fog_folder_remove(fixture->folder);
    return !ok;
}

static struct fog_db *db_of(void **state)
{
    return ((struct fixture *)*state)->db;
}

/* Takes over 'messages'. */
static void feed(struct fog_db *db, json_t *messages)
{
    struct fog_error err = {""};
    fog_intake(db, messages, &err);
    json_decref(messages);
    assert_string_equal(err.message, "");
}

static json_t *alert(const char *sensor, const char *id, const char *state, const char *attacker)
{
    return json_pack("{ss ss s{s{si} s{ss ss ss ss s[s] si s[s] s[s] s{ss ss}}}}", "type", "alert", "sensor", sensor,
                     "record", "alert", "severity", 2, "fogbell", "id", id, "state", state, "kind", "scan", "first",
                     "2026-03-01T10:00:02.120000+0000", "attackers", attacker, "attacker_count", 1, "victims",
                     "10.0.0.9", "reasons", "tried 1,000 ports", "device", "name", "Überwachung-Hof.local", "mac",
                     "02:00:5e:10:00:09");
}

static json_t *details_of(json_t *message)
{
    return json_object_get(json_object_get(message, "record"), "fogbell");
}

static json_t *find(struct fog_db *db, const char *filter, const char *value, const char *words)
{
    struct fog_search search = {fog_db_hold(db, filter ? json_pack("{ss}", filter, value) : json_object()), words,
                                .before = INT64_MAX};
    return fog_search_run(db, &search, 10000);
}

static json_int_t number_of(struct fog_db *db, const char *id)
{
    return fog_db_number(db, "SELECT number FROM incidents WHERE id = ?", "s", id);
}

static void assert_tallies(struct fog_db *db, json_int_t incidents, json_int_t waiting)
{
    assert_int_equal(fog_db_number(db, "SELECT count(*) FROM incidents", ""), incidents);
    assert_int_equal(fog_db_number(db, "SELECT count(*) FROM records", ""), incidents);
    assert_int_equal(fog_db_number(db, "SELECT sum(incidents) FROM tallies", ""), 3 * incidents);
    assert_int_equal(fog_db_number(db, "SELECT sum(waiting) FROM tallies", ""), 3 * waiting);
    assert_int_equal(json_array_size(find(db, "status", "waiting", NULL)), waiting);
}

static void repeats_change_nothing_and_no_opening_undoes_a_closing(void **state)
{
    struct fog_db *db = db_of(state);
    feed(db, json_pack("[oo]", alert("a", "1", "open", "10.0.0.66"), alert("a", "1", "open", "10.0.0.66")));
    assert_true(fog_incident_acknowledge(db, number_of(db, "1"), "ada"));
    assert_false(fog_incident_acknowledge(db, number_of(db, "1"), "bob"));
    feed(db, json_pack("[oo]", alert("a", "1", "closed", "10.0.0.66"), alert("a", "1", "open", "10.0.0.66")));
    const json_t *incident = fog_incident_get(db, number_of(db, "1"));
    assert_string_equal(fog_member_text(incident, "state"), "closed");
    assert_string_equal(fog_member_text(incident, "acknowledged_by"), "ada");
    assert_int_equal(json_array_size(find(db, "state", "open", NULL)), 0);
    assert_tallies(db, 1, 0);

    feed(db, json_pack("[o]", alert("b", "1", "open", "10.0.0.66"))); /* No sensor can rewrite another's. */
    assert_tallies(db, 2, 1);
}

static void only_a_lone_outside_attacker_makes_a_group(void **state)
{
    struct fog_db *db = db_of(state);
    json_t *crowd = alert("c", "crowd", "closed", "203.0.113.9"), *own = alert("d", "own", "closed", "203.0.113.9");
    json_object_set_new(details_of(crowd), "attacker_count", json_integer(8000));
    json_object_set_new(details_of(own), "device", json_pack("{ss}", "ip", "203.0.113.9"));
    feed(db, json_pack("[ooooooo]", alert("a", "1", "closed", "10.0.0.66"), alert("b", "2", "closed", "10.0.0.66"),
                       alert("a", "3", "closed", "203.0.113.9"), alert("a", "4", "closed", "203.0.113.9"),
                       alert("b", "5", "closed", "203.0.113.9"), crowd, own));
    const json_t *group = json_object_get(fog_incident_get(db, number_of(db, "3")), "group");
    assert_int_equal(fog_member_integer(group, "sensors"), 2);
    assert_int_equal(fog_member_integer(group, "incidents"), 3);
    assert_true(json_is_null(json_object_get(fog_incident_get(db, number_of(db, "1")), "group")));
}

static void search_matches_names_from_their_start(void **state)
{
    struct fog_db *db = db_of(state);
    feed(db, json_pack("[o]", alert("gw-07", "c0ffee", "closed", "2001:db8::66")));
    static const char *const found[] = {"10.0.0.9", "10.0.",  "10.0.0.9/", "2001:db8", "2001:DB8::66", "über",
                                        "UBERWACH", "hof",    "gw-07",     "02:00:5e", "1,000 ports",  "c0ffee",
                                        "\"scan\"", "scan *", "(((",       ""};
    static const char *const missed[] = {"10.0.0.99", "10.0.1", "wachung", "scan zebra", "scan OR zebra", "NOT zebra"};
    for (size_t i = 0; i < FOG_COUNT(found); i++) {
        assert_int_equal(json_array_size(find(db, NULL, NULL, found[i])), 1);
    }
    for (size_t i = 0; i < FOG_COUNT(missed); i++) {
        assert_int_equal(json_array_size(find(db, NULL, NULL, missed[i])), 0);
    }
}

static void members_of_the_wrong_type_are_left_out(void **state)
{
    struct fog_db *db = db_of(state);
    feed(db, json_loads(
                 "[{\"type\": \"alert\", \"sensor\": \"a\", \"record\": {\"alert\": 7, \"fogbell\": {\"id\": \"1\","
                 "  \"kind\": [], \"attackers\": \"x\", \"reasons\": [1, \"one\", null], \"first\": \"soon\"}}},"
                 " {\"type\": \"state\", \"sensor\": \"a\", \"blocking\": {\"blocks\": [3, {}]}, \"models\": {}},"
                 " {\"type\": \"health\", \"sensor\": \"a\", \"every\": -1, \"metrics\": {\"dropped_total\": 1e300}},"
                 " {\"type\": \"devices\", \"sensor\": \"a\", \"devices\": [{\"address\": 1}, \"x\"]}]",
                 0, NULL));
    const json_t *incident = fog_incident_get(db, number_of(db, "1"));
    assert_string_equal(fog_member_text(incident, "kind"), "unknown");
    assert_true(json_is_array(json_object_get(incident, "attackers")));
    assert_int_equal(json_array_size(json_object_get(incident, "reasons")), 1);
    assert_int_equal(fog_db_number(db, "SELECT count(*) FROM devices", ""), 1);
}

static void a_crowded_second_and_a_clock_that_is_ahead_lose_nothing(void **state)
{
    struct fog_db *db = db_of(state);
    json_t *messages = json_pack("[o]", alert("a", "ahead", "closed", "10.0.0.66"));
    json_object_set_new(details_of(json_array_get(messages, 0)), "first", json_string("2106-01-01T00:00:00Z"));
    for (int i = 0; i <= FOG_NUMBERS_A_SECOND; i++) {
        json_array_append_new(messages,
                              json_pack("{ss ss s{s{so ss}}}", "type", "alert", "sensor", "a", "record", "fogbell",
                                        "id", json_sprintf("%d", i), "first", "2026-03-01T10:00:02Z"));
    }
    feed(db, messages);
    assert_tallies(db, FOG_NUMBERS_A_SECOND + 2, FOG_NUMBERS_A_SECOND + 2);
    assert_true(number_of(db, "ahead") / FOG_NUMBERS_A_SECOND <= fog_clock_wall() / FOG_SECOND);
}

static void retention_drops_the_oldest_but_no_marked_incident(void **state)
{
    struct fog_db *db = db_of(state);
    feed(db, json_pack("[oooo]", alert("a", "1", "closed", "203.0.113.9"), alert("b", "2", "closed", "203.0.113.9"),
                       alert("c", "3", "closed", "203.0.113.9"), alert("d", "4", "closed", "203.0.113.9")));
    fog_incident_mark(db, number_of(db, "1"), "false", NULL, "ada");
    fog_db_run(db, "UPDATE incidents SET stored = stored - 86400 * (5 - id)", "");
    fog_retention_apply(db, &(struct fog_retention){.most_records = 9, .most_age = 60 * FOG_HOUR});
    assert_int_equal(number_of(db, "2"), 0);
    assert_tallies(db, 3, 2);
    assert_int_equal(fog_db_number(db, "SELECT sensors FROM attackers", ""), 3);

    fog_retention_apply(db, &(struct fog_retention){.most_records = 3, .most_age = FOG_HOUR});
    assert_int_not_equal(number_of(db, "1"), 0);
    assert_tallies(db, 1, 0);
    assert_int_equal(json_array_size(find(db, NULL, NULL, "ports")), 1);
}

static void add_incidents(struct fog_db *db, const char *sensor, int count)
{
    json_t *messages = json_array();
    for (int i = 0; i < count; i++) {
        char id[32];
        snprintf(id, sizeof id, "%s%d", sensor, i);
        json_array_append_new(messages, alert(sensor, id, "closed", "10.0.0.66"));
    }
    feed(db, messages);
}

static void assert_kept(struct fog_db *db, size_t most, const char *expected)
{
    fog_retention_apply(db, &(struct fog_retention){.most_records = most, .most_age = FOG_YEAR});
    const json_t *kept = fog_db_row(db, "SELECT group_concat(id, ' ') AS ids FROM incidents NOT INDEXED", "");
    assert_string_equal(fog_member_text(kept, "ids"), expected);
}

static void the_sensor_with_most_incidents_gives_way(void **state)
{
    struct fog_db *db = db_of(state);
    add_incidents(db, "a", 1);
    add_incidents(db, "b", 4);
    add_incidents(db, "c", 50);
    fog_incident_mark(db, number_of(db, "b0"), "true", NULL, "ada");
    assert_kept(db, 9, "a0 b0 b1 b2 b3 c46 c47 c48 c49");
    assert_kept(db, 6, "a0 b0 b2 b3 c48 c49");
    assert_kept(db, 0, "b0");
    fog_incident_mark(db, number_of(db, "b0"), NULL, NULL, "ada");
    assert_int_equal(fog_db_number(db, "SELECT sum(incidents) FROM unmarked", ""), 1);
}

/* Returns each of the console's own incidents as "sensor kind is_open". */
static const char *check_silence(struct fog_silence *silence, struct fog_db *db, int second, const char *problem)
{
    assert_true(fog_silence_check(silence, db, second * FOG_SECOND, problem, &(struct fog_error){0}));
    return fog_member_text(
        fog_db_row(db,
                   "SELECT ifnull(group_concat(line, ', '), '') AS lines FROM"
                   " (SELECT sensor || ' ' || kind || ' ' || is_open AS line FROM incidents ORDER BY 1)",
                   ""),
        "lines");
}

static void a_broker_outage_is_one_incident_that_says_why(void **state)
{
    struct fixture *fixture = *state;
    struct fog_db *db = fixture->db;
    struct fog_silence *silence = fog_silence_open(fixture->folder, "console", NULL, 0, 0, &(struct fog_error){0});
    fog_db_run(db,
               "INSERT INTO sensors(name, way, heard, every) VALUES ('a', 'broker', unixepoch(), 10),"
               " ('b', 'broker', unixepoch(), 10), ('here', 'local', unixepoch(), 10)",
               "");
    assert_string_equal(check_silence(silence, db, 100, "refused"), ""); /* A restart calls nobody out. */
    assert_string_equal(check_silence(silence, db, 130, NULL), "");

    fog_db_run(db, "UPDATE sensors SET heard = heard - 100", "");
    assert_string_equal(check_silence(silence, db, 200, "refused"), "here silent-sensor 1");
    assert_string_equal(check_silence(silence, db, 210, NULL), "here silent-sensor 1");
    assert_string_equal(check_silence(silence, db, 215, "refused"), "here silent-sensor 1");
    assert_string_equal(check_silence(silence, db, 220, "refused"), "console broker-outage 1, here silent-sensor 1");
    assert_int_equal(json_array_size(find(db, "kind", "broker-outage", "refused")), 1);

    fog_silence_close(silence);
    silence = fog_silence_open(fixture->folder, "console", NULL, 0, 300 * FOG_SECOND, &(struct fog_error){0});
    assert_string_equal(check_silence(silence, db, 300, NULL), "console broker-outage 1, here silent-sensor 1");
    assert_string_equal(check_silence(silence, db, 400, "refused"), "console broker-outage 1, here silent-sensor 1");
    assert_string_equal(check_silence(silence, db, 410, NULL), "console broker-outage 1, here silent-sensor 1");

    fog_db_run(db, "UPDATE sensors SET heard = unixepoch() WHERE name != 'b'", "");
    assert_string_equal(check_silence(silence, db, 420, NULL),
                        "b silent-sensor 1, console broker-outage 0, here silent-sensor 0");
    fog_silence_close(silence);
}

#define WITH_DATABASE(test) cmocka_unit_test_setup_teardown(test, open_database, close_database)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_DATABASE(repeats_change_nothing_and_no_opening_undoes_a_closing),
        WITH_DATABASE(only_a_lone_outside_attacker_makes_a_group),
        WITH_DATABASE(search_matches_names_from_their_start),
        WITH_DATABASE(members_of_the_wrong_type_are_left_out),
        WITH_DATABASE(a_crowded_second_and_a_clock_that_is_ahead_lose_nothing),
        WITH_DATABASE(retention_drops_the_oldest_but_no_marked_incident),
        WITH_DATABASE(the_sensor_with_most_incidents_gives_way),
        WITH_DATABASE(a_broker_outage_is_one_incident_that_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
