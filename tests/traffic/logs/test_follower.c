/* Following a log as its writer and logrotate treat it. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/records.h"
#include "support/testing.h"
#include "traffic/logs/follower.h"

#define HEADER "#fields\tts\tid.orig_h\tid.orig_p\tid.resp_h\tid.resp_p\tproto\tconn_state\n"
#define START_OF_ROW "1772359200.5\t10.0.0.5\t40000\t192.0."
#define ROW(port) START_OF_ROW "2.10\t" #port "\ttcp\tS0\n"

static char folder[32];
static struct fog_source *source;
static int64_t now;

static void write_to(const char *path, const char *mode, const char *text)
{
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void follow(void)
{
    struct fog_error err;
    assert_non_null(source = fog_follower_open("conn.log", &err));
}

static void run(void)
{
    source->run(source, now += FOG_SECOND, &keeper);
}

static void assert_ports_from_one_to(size_t count)
{
    assert_int_equal(kept.count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(kept.records[i].tuple.port[FOG_DESTINATION], i + 1);
    }
    assert_int_equal(source->totals.skipped, 0);
}

static int set_up(void **state)
{
    (void)state;
    start_keeping();
    now = 1772359300 * FOG_SECOND;
    snprintf(folder, sizeof folder, "/tmp/fogbell-XXXXXX");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_one(const char *path, const struct stat *status __attribute__((unused)),
                      int type __attribute__((unused)), struct FTW *walk __attribute__((unused)))
{
    return remove(path);
}

static int tear_down(void **state)
{
    (void)state;
    source->close(source);
    return nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS);
}

TEST(renamed_written_once_more_and_replaced_with_a_line_in_two_halves)
{
    write_to("conn.log", "w", HEADER ROW(1) START_OF_ROW);
    follow();
    run();
    write_to("conn.log", "a", "2.10\t2\ttcp\tS0\n");
    assert_int_equal(rename("conn.log", "old.log"), 0);
    run();
    write_to("old.log", "a", ROW(3));
    write_to("conn.log", "w", HEADER ROW(4));
    run();
    write_to("old.log", "a", ROW(5));
    run();
    write_to("conn.log", "a", ROW(6));
    run();
    assert_ports_from_one_to(6);
}

TEST(truncated_and_grown_past_its_old_size)
{
    follow(); /* Before it exists. */
    write_to("conn.log", "w", HEADER ROW(1));
    run();
    write_to("conn.log", "w", HEADER ROW(2) ROW(3));
    run();
    assert_ports_from_one_to(3);
}

TEST(a_restart_goes_on_where_it_stopped)
{
    write_to("conn.log", "w", HEADER ROW(1) START_OF_ROW);
    follow();
    run();
    source->close(source);
    write_to("conn.log", "a", "2.10\t2\ttcp\tS0\n");
    follow();
    run();
    assert_ports_from_one_to(2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(renamed_written_once_more_and_replaced_with_a_line_in_two_halves, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(truncated_and_grown_past_its_old_size, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_restart_goes_on_where_it_stopped, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
