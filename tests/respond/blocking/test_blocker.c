/* The policy, the cap and the ledger, against an enforcer that is only a list. */
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "respond/blocking/decision.h"
#include "support/testing.h"

#define X "203.0.113.9"
#define VICTIM "10.0.0.9"

static struct fog_rule_list rules;
static const char *refusal;
static struct fog_block_settings settings;
static struct fog_blocker *blocker;
static struct fog_incident incident;
static char folder[32];

static bool set(struct fog_enforcer *enforcer, const struct fog_rule *rule, int64_t time_left, struct fog_error *err)
{
    (void)enforcer, (void)err;
    fog_rule_list_put(&rules,
                      &(struct fog_rule_status){*rule, refusal ? FOG_RULE_FAILED : FOG_RULE_HELD, time_left, refusal});
    return true;
}

static bool unset(struct fog_enforcer *enforcer, const struct fog_rule *rule, struct fog_error *err)
{
    (void)enforcer, (void)err;
    fog_rule_list_remove(&rules, rule);
    return true;
}

static bool list(struct fog_enforcer *enforcer, void (*each)(void *context, const struct fog_rule_status *status),
                 void *context, struct fog_error *err)
{
    (void)enforcer, (void)err;
    fog_rule_list_tell(&rules, each, context);
    return true;
}

static void restart(void)
{
    static struct fog_enforcer enforcer = {.name = "list", .set = set, .remove = unset, .list = list};
    fog_blocker_close(blocker);
    assert_non_null(blocker = fog_blocker_open(&settings, &(struct fog_error){0}));
    fog_blocker_start(blocker, &enforcer);
}

static int set_up(void **state __attribute__((unused)))
{
    rules.count = 0;
    refusal = NULL;
    blocker = NULL;
    settings = (struct fog_block_settings){.most = 100, .longest = FOG_HOUR};
    if (chdir(mkdtemp(memcpy(folder, "/tmp/blocker.XXXXXX", sizeof "/tmp/blocker.XXXXXX"))) != 0) {
        return 1;
    }
    restart();
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    fog_blocker_close(blocker);
    unlink(FOG_LEDGER_FILE);
    return rmdir(folder);
}

/* A proven attacker on one port of the victim, in a new incident. */
static struct fog_offence offence_of(const char *kind, const char *attacker)
{
    incident = (struct fog_incident){.id = incident.id + 1, .kind = fog_kind_named(kind), .last = fog_clock_live()};
    struct fog_offence offence = {&incident, true, true, .destination = {.protocol = IPPROTO_TCP, .port = 22},
                                  .is_proven = true};
    assert_true(fog_address_parse(attacker, &offence.attacker) && fog_address_parse(VICTIM, &offence.victim));
    return offence;
}

static const char *outcome(struct fog_offence offence)
{
    static char text[400];
    struct fog_decision decision = fog_blocker_consider(blocker, &offence);
    if (!decision.has_rule) {
        snprintf(text, sizeof text, "none: %s", decision.reason);
    } else {
        snprintf(text, sizeof text, "%s %s for %.0f s: %s", fog_action_name(decision.rule.action),
                 fog_rule_phrase(&decision.rule).text, fog_seconds(decision.duration), decision.reason);
    }
    return text;
}

/* As if so much time had passed. */
static void age(int64_t time)
{
    FOG_EACH_BLOCK (block, &blocker->ledger) {
        block->ends -= time;
    }
    for (size_t i = 0; i < rules.count; i++) {
        rules.items[i].ends -= time;
    }
}

static int seconds_left(void)
{
    assert_int_equal(rules.count, 1);
    return (int)fog_seconds(rules.items[0].ends - fog_clock_steady() + 5 * FOG_SECOND) / 10 * 10;
}

#define LIMIT "limit TCP port 22 from " X " to " VICTIM " for 600 s: "

TEST(only_a_proven_stranger_is_dropped)
{
    struct fog_offence proven = offence_of("scan", X), offence = proven;
    offence.is_proven = false;
    assert_string_equal(outcome(offence), LIMIT "the source could be forged");
    offence = proven;
    offence.has_standing = true;
    assert_string_equal(outcome(offence), LIMIT "the source has long-standing connections");
    offence = proven;
    offence.is_router = true;
    assert_string_equal(outcome(offence), LIMIT "the source is a router");
    offence = proven;
    offence.is_resolver = true;
    assert_string_equal(outcome(offence), LIMIT "the source is a resolver");
    assert_string_equal(outcome(proven), "drop all from " X " for 600 s: ");

    assert_contains(outcome(offence_of("flood", VICTIM)), "limit TCP port 22 from " VICTIM " to " VICTIM);
    offence = offence_of("flood", X);
    offence.has_attacker = false;
    assert_string_equal(outcome(offence), "limit TCP port 22 to " VICTIM " for 600 s: the sources are many");
    offence.has_victim = false;
    assert_string_equal(outcome(offence), "none: it has neither one source nor one victim");
}

TEST(doubtful_kinds_and_models_block_only_where_the_policy_names_them)
{
    assert_string_equal(outcome(offence_of("anomaly", X)), "none: the policy does not block this kind");
    struct fog_offence of_flows = offence_of("scan", X);
    of_flows.is_by_flow_model = true;
    assert_string_equal(outcome(of_flows), "none: the policy does not block this kind");
    settings.policies = (struct fog_policy[]){{"dos", FOG_RESPONSE_LIMIT, 0}, {"anomaly", .duration = FOG_MINUTE}};
    settings.n_policies = 2;
    assert_string_equal(outcome(offence_of("DoS", X)), LIMIT);
    assert_string_equal(outcome(offence_of("anomaly", X)), "drop all from " X " for 60 s: ");
}

static const char *outcome_in(struct fog_vertical vertical, const char *kind)
{
    struct fog_offence offence = offence_of(kind, X);
    offence.vertical = &vertical;
    return outcome(offence);
}

TEST(a_vertical_amends_the_policy)
{
    const char *none = "none: the policy does not block this kind in this vertical";
    struct fog_texts kinds = {(const char *[]){"anomaly"}, 1};
    assert_string_equal(outcome_in((struct fog_vertical){.response = FOG_RESPONSE_NONE}, "scan"), none);
    assert_string_equal(outcome_in((struct fog_vertical){.response = FOG_RESPONSE_DROP}, "anomaly"), none);
    assert_string_equal(outcome_in((struct fog_vertical){.blocked_kinds = kinds}, "scan"), none);
    assert_string_equal(outcome_in((struct fog_vertical){.response = FOG_RESPONSE_LIMIT}, "scan"), LIMIT);
    assert_string_equal(
        outcome_in((struct fog_vertical){.blocked_kinds = kinds, .block_duration = FOG_MINUTE}, "anomaly"),
        "drop all from " X " for 60 s: ");
}

TEST(the_controller_is_spared_even_inside_a_range)
{
    struct fog_prefix controller;
    struct fog_rule range = {.action = FOG_DROP};
    struct fog_error err;
    assert_true(fog_prefix_parse(X, &controller) && fog_prefix_parse("203.0.113.0/24", &range.source));
    settings.controllers = (struct fog_prefixes){&controller, 1};
    assert_string_equal(outcome(offence_of("scan", X)), "none: " X " is the switch's controller");
    assert_false(fog_blocker_add(blocker, &range, FOG_HOUR, &err));
    assert_contains(err.message, "the range holds " X);
    assert_int_equal(rules.count, 0);
}

TEST(a_repeat_offender_gets_twice_as_long_up_to_the_longest_even_across_restarts)
{
    const int expected[] = {600, 1200, 2400, 3600, 3600};
    for (size_t i = 0; i < FOG_COUNT(expected); i++) {
        outcome(offence_of("scan", X));
        assert_int_equal(seconds_left(), expected[i]);
        age(FOG_HOUR + FOG_SECOND);
        restart();
    }
    age(FOG_DAY);
    outcome(offence_of("scan", X));
    assert_int_equal(seconds_left(), 600);
}

TEST(an_attack_that_goes_on_renews_its_block_but_forged_packets_do_not_renew_a_drop)
{
    struct fog_offence offence = offence_of("scan", X);
    outcome(offence);
    age(500 * FOG_SECOND);
    offence.is_proven = false;
    outcome(offence);
    assert_int_equal(seconds_left(), 100);
    offence.is_proven = true;
    outcome(offence);
    assert_int_equal(seconds_left(), 600);
}

TEST(a_late_verdict_or_a_pardon_makes_no_new_block)
{
    struct fog_offence offence = offence_of("scan", X);
    outcome(offence);
    age(601 * FOG_SECOND);
    incident.last -= 601 * FOG_SECOND;
    assert_string_equal(outcome(offence), "none: it has stopped since its block ended");

    offence = offence_of("scan", X);
    outcome(offence);
    struct fog_prefix range = fog_prefix_of(&offence.attacker, 120);
    assert_int_equal(fog_blocker_release(blocker, &range), 1);
    incident.last = fog_clock_live();
    assert_string_equal(outcome(offence), "none: the operator lifted its block");
    assert_int_equal(rules.count, 0);
}

TEST(the_cap_holds_and_limits_yield_to_drops)
{
    settings.most = 2;
    struct fog_offence forged = offence_of("scan", X);
    forged.is_proven = false;
    outcome(forged);
    outcome(offence_of("scan", "203.0.113.1"));
    forged.attacker.bytes[15]++;
    assert_string_equal(outcome(forged), "none: the cap on automatic blocks is reached");
    assert_contains(outcome(offence_of("scan", "203.0.113.2")), "drop");
    assert_string_equal(outcome(offence_of("scan", "203.0.113.3")), "none: the cap on automatic blocks is reached");
    assert_int_equal(rules.count, 2);
}

TEST(a_refusal_shows_with_its_reason)
{
    refusal = "table full";
    outcome(offence_of("scan", X));
    fog_blocker_run(blocker);
    assert_string_equal(fog_blocker_state_of(blocker, blocker->ledger.blocks), "failed");
    assert_string_equal(blocker->ledger.blocks->reason, "table full");
}

TEST(with_a_damaged_ledger_the_enforcers_blocks_are_taken_over)
{
    outcome(offence_of("scan", X));
    fog_blocker_close(blocker);
    blocker = NULL;
    assert_int_equal(truncate(FOG_LEDGER_FILE, 60), 0);
    restart();
    glob_t kept;
    assert_int_equal(glob(FOG_LEDGER_FILE ".unread.*", 0, NULL, &kept), 0);
    unlink(kept.gl_pathv[0]);
    globfree(&kept);
    assert_int_equal(blocker->ledger.count, 0);
    fog_blocker_run(blocker);
    assert_string_equal(fog_blocker_state_of(blocker, blocker->ledger.blocks), "held");
    assert_int_equal(seconds_left(), 600);
}

TEST(after_a_reboot_the_wall_clock_shortens_a_block_and_never_lengthens_it)
{
    const struct {
        double saved_ago;
        int left;
    } boots[] = {{300, 300}, {-1e9, 600}};
    for (size_t i = 0; i < FOG_COUNT(boots); i++) {
        fog_blocker_close(blocker);
        blocker = NULL;
        struct fog_buffer saved = {0};
        struct fog_error err;
        fog_buffer_printf(
            &saved,
            "{\"format\":1,\"enforcer\":\"list\",\"boot\":\"other\",\"uptime\":5,\"time\":%f,\"paused\":0,"
            "\"blocks\":[{\"rule\":{\"action\":\"drop\",\"source\":\"" X "\"},\"left\":600,"
            "\"kind\":\"scan\",\"incident\":1,\"strikes\":0,\"released\":false}]}",
            fog_seconds(fog_clock_wall()) - boots[i].saved_ago);
        assert_true(fog_file_write(FOG_LEDGER_FILE, &saved, &err));
        fog_buffer_free(&saved);
        rules.count = 0;
        restart();
        fog_blocker_run(blocker);
        assert_int_equal(seconds_left(), boots[i].left);
    }
}

/* What a reboot without a clock chip would bring back. */
static bool file_has_time_left(void)
{
    json_t *saved = json_load_file(FOG_LEDGER_FILE, 0, NULL);
    double left = json_number_value(json_object_get(json_array_get(json_object_get(saved, "blocks"), 0), "left"));
    json_decref(saved);
    return left > 0;
}

TEST(a_block_that_ends_is_saved_as_ended)
{
    settings.policies = &(struct fog_policy){"scan", .duration = FOG_SECOND / 5};
    settings.n_policies = 1;
    outcome(offence_of("scan", X));
    fog_blocker_run(blocker);
    for (int tries = 0; access(FOG_LEDGER_FILE, F_OK) != 0 || file_has_time_left(); tries++) {
        assert_true(tries < 3000);
        usleep(10000);
        fog_blocker_run(blocker);
    }
}

TEST(an_attack_in_an_old_log_is_not_blocked)
{
    settings.reads_logs = true;
    struct fog_offence offence = offence_of("scan", X);
    incident.last -= FOG_HOUR;
    assert_string_equal(outcome(offence), "none: it ended too long ago");
    incident.last += 55 * FOG_MINUTE;
    assert_contains(outcome(offence), "drop");
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(only_a_proven_stranger_is_dropped),
        CASE(doubtful_kinds_and_models_block_only_where_the_policy_names_them),
        CASE(a_vertical_amends_the_policy),
        CASE(the_controller_is_spared_even_inside_a_range),
        CASE(a_repeat_offender_gets_twice_as_long_up_to_the_longest_even_across_restarts),
        CASE(an_attack_that_goes_on_renews_its_block_but_forged_packets_do_not_renew_a_drop),
        CASE(a_late_verdict_or_a_pardon_makes_no_new_block),
        CASE(a_block_that_ends_is_saved_as_ended),
        CASE(an_attack_in_an_old_log_is_not_blocked),
        CASE(the_cap_holds_and_limits_yield_to_drops),
        CASE(a_refusal_shows_with_its_reason),
        CASE(with_a_damaged_ledger_the_enforcers_blocks_are_taken_over),
        CASE(after_a_reboot_the_wall_clock_shortens_a_block_and_never_lengthens_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
