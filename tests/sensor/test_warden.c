/* The warden against a sensor that asks for what it should not have. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "respond/blocking/rule.h"
#include "sensor/warden/warden.h"
#include "support/testing.h"

static char folder[64] = "/nonexistent";
static struct fog_config *config;
static struct fog_warden *warden;

static void start(void)
{
    static const struct fog_override settings[] = {
        {"", "blocking", "enforcer", "nftables"},
        {"", "blocking", "allow", "203.0.113.9"},
        {"", "sources", "follow", "conn.log"},
        {"", "output log", "to", "file:eve.json"},
    };
    static const struct fog_config_origin origin = {NULL, folder, settings, FOG_COUNT(settings)};
    if (unshare(CLONE_NEWNET) != 0) {
        assert_null(getenv("CI"));
        print_message("needs root\n");
        skip();
    }
    struct fog_error err;
    struct fog_account account;
    assert_true(fog_account_find(NULL, &account, &err));
    assert_non_null(config = fog_config_load(&origin, false, &err));
    assert_non_null(warden = fog_warden_start(&origin, config, &account, &err));
}

static int stop(void **state __attribute__((unused)))
{
    fog_warden_stop(warden);
    fog_config_free(config);
    return 0;
}

static int error_of_opening(const char *name, int flags)
{
    int descriptor = fog_file_open(fog_path_from(&config->arena, folder, name), flags);
    return descriptor < 0 ? errno : close(descriptor);
}

TEST(it_opens_only_what_is_configured_and_as_that_is_meant)
{
    start();
    struct fog_error err;
    assert_int_equal(error_of_opening("conn.log", O_RDONLY), ENOENT);
    assert_int_equal(error_of_opening("eve.json", O_RDONLY), EACCES);
    assert_int_equal(error_of_opening("secret", O_RDONLY), EACCES);
    assert_int_equal(error_of_opening("conn.log", O_WRONLY), EACCES);
    assert_int_equal(fog_warden_start_tap(warden, "lo", &err), -1);
}

static int error_behind_link(const char *link, uid_t owner)
{
    assert_int_equal(lchown(link, owner, 0), 0);
    assert_int_equal(seteuid(owner), 0); /* What the warden declines, the sensor tries with its own rights. */
    int cause = error_of_opening("eve.json", O_WRONLY);
    assert_int_equal(seteuid(0), 0);
    return cause;
}

TEST(it_follows_only_its_own_links_to_a_folder)
{
    char base[] = "/tmp/warden-XXXXXX";
    assert_non_null(mkdtemp(base));
    snprintf(folder, sizeof folder, "%s/link", base);
    assert_int_equal(symlink(".", folder), 0);
    start();
    assert_int_equal(error_behind_link(folder, 65534), EACCES);
    assert_int_equal(error_behind_link(folder, 0), 0);
    unlink(fog_path_from(&config->arena, base, "eve.json"));
    unlink(folder);
    rmdir(base);
}

/* Sets the rule, and waits for the answer. */
static const struct fog_listed_rule *outcome_of(struct fog_enforcer *firewall, const struct fog_rule *rule)
{
    static struct fog_rule_list listed;
    struct fog_error err;
    assert_true(firewall->set(firewall, rule, FOG_MINUTE, &err));
    const struct fog_listed_rule *found = NULL;
    for (int tries = 0; tries < 4000 && (!found || found->state == FOG_RULE_PENDING); tries++) {
        usleep(5000);
        listed.count = 0;
        assert_true(firewall->list(firewall, fog_rule_list_put, &listed, &err));
        assert_non_null(found = fog_rule_list_find(&listed, rule));
    }
    return found;
}

TEST(it_refuses_a_rule_against_the_allowlist)
{
    start();
    struct fog_error err;
    struct fog_rule rule = {.action = FOG_DROP};
    assert_true(fog_prefix_parse("203.0.113.9", &rule.source));
    assert_string_equal(outcome_of(fog_warden_firewall(warden, true, &err), &rule)->reason,
                        "203.0.113.9 is on the allowlist");
}

TEST(nftables_holds_and_lists_every_shape_of_limit)
{
    static const char *const ends[2][2] = {{"192.0.2.0/25", "10.0.0.9"}, {"2001:db8::9", "fd00::/64"}};
    start();
    struct fog_error err;
    struct fog_enforcer *firewall = fog_warden_firewall(warden, true, &err);
    for (int shape = 0; shape < 2 * 3 * 3; shape++) {
        int family = shape % 2, named = shape / 2 % 3, depth = shape / 6;
        struct fog_rule rule = {.action = FOG_LIMIT, .protocol = depth ? IPPROTO_TCP : 0, .port = depth == 2 ? 80 : 0};
        assert_true(named == 0 || fog_prefix_parse(ends[family][0], &rule.source));
        assert_true(named == 1 || fog_prefix_parse(ends[family][1], &rule.destination));
        const struct fog_listed_rule *listed = outcome_of(firewall, &rule);
        assert_string_equal(listed->reason, "");
        assert_int_equal(listed->state, FOG_RULE_HELD);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(it_opens_only_what_is_configured_and_as_that_is_meant, stop),
        cmocka_unit_test_teardown(it_follows_only_its_own_links_to_a_folder, stop),
        cmocka_unit_test_teardown(it_refuses_a_rule_against_the_allowlist, stop),
        cmocka_unit_test_teardown(nftables_holds_and_lists_every_shape_of_limit, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
