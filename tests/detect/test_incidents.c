#include "detect/incidents.h"
#include "support/testing.h"

static struct fog_incidents *incidents;
static struct fog_incident raised[4];
static size_t n_raised;

static void keep(void *context, const struct fog_incident *incident)
{
    (void)context;
    raised[n_raised++ % FOG_COUNT(raised)] = *incident;
}

static int set_up(void **state)
{
    (void)state;
    incidents = fog_incidents_new(&(struct fog_incident_reader){.closed = keep});
    n_raised = 0;
    return 0;
}

static struct fog_verdict verdict(const char *kind, uint32_t attacker, uint32_t victim, int minute)
{
    int64_t time = FOG_DAY + minute * FOG_MINUTE;
    struct fog_verdict verdict = {kind, 0.99F, .tally = {time, time + FOG_SECOND, 10, 20, 1000},
                                  .reasons = "one\ntwo\n"};
    struct fog_address addresses[] = {fog_address_v4(attacker), fog_address_v4(victim)};
    fog_party_add(&verdict.attackers, &addresses[0], 1);
    fog_party_add(&verdict.victims, &addresses[1], 1);
    return verdict;
}

static void add(struct fog_verdict verdict)
{
    fog_incidents_advance(incidents, verdict.tally.last);
    fog_incidents_add(incidents, &verdict);
}

static size_t finish(void)
{
    fog_incidents_advance(incidents, INT64_MAX);
    fog_incidents_free(incidents);
    return n_raised;
}

TEST(many_on_one_and_one_on_many_are_one_incident_each)
{
    for (uint32_t other = 100; other < 104; other++) {
        add(verdict("flood", other, 1, 0));
        add(verdict("scan", 2, other, 0));
    }
    assert_int_equal(finish(), 2);
    assert_int_equal(fog_party_count(&raised[0].attackers, 40), 4);
    assert_int_equal(fog_party_count(&raised[1].victims, 40), 4);
    assert_int_equal(raised[0].flows, 40);
    assert_string_equal(raised[0].reasons[1], "two");
}

TEST(a_quiet_gap_ends_an_incident)
{
    add(verdict("flood", 1, 2, 0));
    add(verdict("flood", 1, 2, 4));
    add(verdict("flood", 1, 2, 20));
    assert_int_equal(n_raised, 1);
    assert_int_equal(finish(), 2);
}

TEST(two_witnesses_of_the_same_packets_count_them_once)
{
    struct fog_verdict second = verdict("scan", 1, 2, 0);
    add(second);
    second.witness = 1;
    add(second);
    assert_int_equal(finish(), 1);
    assert_int_equal(raised[0].packets, 20);
}

TEST(doubtful_verdicts_add_up_unless_they_rest_on_the_same_evidence)
{
    for (int minute = 0; minute < 5; minute++) {
        struct fog_verdict separate = verdict("scan", 1, 2, minute), overlapping = verdict("scan", 3, 4, minute);
        separate.probability = overlapping.probability = 0.8F;
        overlapping.overlaps = true;
        add(separate);
        add(overlapping);
    }
    assert_int_equal(finish(), 1);
    assert_int_equal(fog_address_low(raised[0].attackers.busiest.address), 1);
}

TEST(a_resolver_that_relays_a_tunnel_is_not_blamed_but_its_other_users_are)
{
    add(verdict("tunnel", 1, 53, 0));
    add(verdict("tunnel", 53, 99, 0));
    add(verdict("tunnel", 2, 53, 0));
    assert_int_equal(finish(), 2);
    assert_int_equal(fog_address_low(raised[1].attackers.busiest.address), 2);
}

TEST(fast_guessing_is_not_also_a_flood)
{
    add(verdict("flood", 1, 2, 0));
    add(verdict("brute-force", 1, 2, 0));
    assert_int_equal(finish(), 1);
    assert_string_equal(raised[0].kind.name, "brute-force");
}

TEST(the_reasons_quote_the_peak_and_not_a_later_longer_window)
{
    const char *const reasons[] = {"held 80\n", "held 200\n", "held 40\n"};
    const float held[] = {80, 200, 40};
    for (int minute = 0; minute < 3; minute++) {
        struct fog_verdict one = verdict("slow-dos", 1, 2, minute);
        one.reasons = reasons[minute];
        one.told_size = held[minute];
        one.told_rank = (float)(20 * minute);
        add(one);
    }
    assert_int_equal(finish(), 1);
    assert_string_equal(raised[0].reasons[0], "held 200");
}

TEST(no_incident_is_lost_when_very_many_are_open)
{
    for (uint32_t pair = 0; pair < 3000; pair++) {
        add(verdict("scan", pair, 10000 + pair, 0));
    }
    assert_int_equal(finish(), 3000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(many_on_one_and_one_on_many_are_one_incident_each, set_up),
        cmocka_unit_test_setup(a_quiet_gap_ends_an_incident, set_up),
        cmocka_unit_test_setup(two_witnesses_of_the_same_packets_count_them_once, set_up),
        cmocka_unit_test_setup(doubtful_verdicts_add_up_unless_they_rest_on_the_same_evidence, set_up),
        cmocka_unit_test_setup(a_resolver_that_relays_a_tunnel_is_not_blamed_but_its_other_users_are, set_up),
        cmocka_unit_test_setup(fast_guessing_is_not_also_a_flood, set_up),
        cmocka_unit_test_setup(the_reasons_quote_the_peak_and_not_a_later_longer_window, set_up),
        cmocka_unit_test_setup(no_incident_is_lost_when_very_many_are_open, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
