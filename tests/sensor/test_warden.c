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

static const char folder[] = "/nonexistent";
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

TEST(it_refuses_a_rule_against_the_allowlist)
{
    static struct fog_rule_list listed;
    start();
    struct fog_error err;
    struct fog_enforcer *firewall = fog_warden_firewall(warden, true, &err);
    struct fog_rule rule = {.action = FOG_DROP};
    assert_true(fog_prefix_parse("203.0.113.9", &rule.source) && firewall->set(firewall, &rule, FOG_MINUTE, &err));
    for (int tries = 0; tries < 2000 && listed.items[0].state == FOG_RULE_PENDING; tries++) {
        usleep(10000);
        assert_true(firewall->list(firewall, fog_rule_list_put, &listed, &err));
    }
    assert_int_equal(listed.items[0].state, FOG_RULE_FAILED);
    assert_string_equal(listed.items[0].reason, "203.0.113.9 is on the allowlist");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(it_opens_only_what_is_configured_and_as_that_is_meant, stop),
        cmocka_unit_test_teardown(it_refuses_a_rule_against_the_allowlist, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
