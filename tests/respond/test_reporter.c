#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "respond/eve_alert.h"
#include "respond/reporter.h"
#include "support/testing.h"

/* Each test runs in an empty folder, which is also the state folder. */
static char folder[64];
static struct fog_error err;
static _Atomic int n_echoed, n_warnings;

static void count_warning(const char *message)
{
    (void)message;
    n_warnings++;
}

static void count_echo(struct fog_buffer *out, const json_t *record)
{
    (void)out, (void)record;
    n_echoed++;
}

static int enter_folder(void **state)
{
    (void)state;
    n_echoed = n_warnings = 0;
    fog_on_warning(count_warning);
    snprintf(folder, sizeof folder, "/tmp/fogbell-test-XXXXXX");
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int remove_folder(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

#define WAIT_UNTIL(condition)                                                                                          \
    for (int64_t deadline = fog_clock_steady() + FOG_MINUTE; !(condition); usleep(2000)) {                             \
        assert_true(fog_clock_steady() < deadline);                                                                    \
    }

static struct fog_printing counting = {STDOUT_FILENO, .format = count_echo};
static const struct fog_reporter_setup setup = {".", "gw", .printing = &counting};
static const struct fog_output_settings to_file = {"all", "file:eve.json", .health_every = -1};
static const struct fog_reporter_settings no_outputs, one_file = {.outputs = &to_file, .n_outputs = 1};

static struct fog_reporter *start(const struct fog_reporter_settings *settings)
{
    struct fog_reporter *reporter = fog_reporter_open(&setup, settings, &err);
    assert_non_null(reporter);
    return reporter;
}

/* From 10.0.0.N, where N is also its id. */
static struct fog_incident incident_of(uint32_t number, const char *kind)
{
    struct fog_incident incident = {.id = number, .is_open = true, .kind = fog_kind_named(kind), .flows = 9};
    struct fog_address attacker = fog_address_v4(0x0a000000 + number);
    fog_party_add(&incident.attackers, &attacker, 1);
    return incident;
}

static void report(struct fog_reporter *reporter, struct fog_incident incident, bool is_open)
{
    incident.is_open = is_open;
    fog_reporter_add(reporter, &incident, fog_eve_alert(&incident, "gw"));
}

static void open_and_close(struct fog_reporter *reporter, uint32_t number, const char *kind)
{
    report(reporter, incident_of(number, kind), true);
    report(reporter, incident_of(number, kind), false);
}

/* An EVE file in short: "+1 -1 +2 !2" for incident 1 opened and closed, and 2 opened and interrupted. */
static const char *story_of(const char *path)
{
    static struct fog_buffer story;
    story.size = 0;
    FILE *file = fopen(path, "r");
    for (json_t *record; file && (record = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(record)) {
        const char *id = NULL, *state = NULL;
        int is_interrupted = 0;
        json_unpack(record, "{s{ss ss s?b}}", "fogbell", "id", &id, "state", &state, "interrupted", &is_interrupted);
        fog_buffer_add_text(&story, story.size ? " " : "");
        if (!id || !state || fog_eve_is_test(record)) {
            fog_buffer_add_text(&story, id ? "test" : "health");
        } else {
            fog_buffer_printf(&story, "%c%ld",
                              is_interrupted  ? '!'
                              : *state == 'o' ? '+'
                                              : '-',
                              strtol(id + 16, NULL, 16));
        }
    }
    if (file) {
        fclose(file);
    }
    return fog_buffer_text(&story);
}

static json_int_t metric(struct fog_reporter *reporter, const char *name, const char *label)
{
    struct fog_metrics metrics = {0};
    fog_metrics_add(&metrics, "packets_total", "Packets.", 1);
    json_t *values = json_incref(metrics.values);
    fog_reporter_publish(reporter, &metrics);
    const json_t *value = label ? json_object_get(json_object_get(values, name), label) : json_object_get(values, name);
    json_int_t number = value ? json_integer_value(value) : -1;
    json_decref(values);
    return number;
}

TEST(each_output_gets_what_its_filters_let_pass)
{
    struct fog_output_settings outputs[] = {
        to_file, {"new", "file:new.json", .openings_only = true}, {"bad", "file:bad.json", .least_severity = 1}};
    struct fog_reporter *reporter = start(&(struct fog_reporter_settings){.outputs = outputs, .n_outputs = 3});
    open_and_close(reporter, 1, "scan");
    open_and_close(reporter, 2, "flood");
    report(reporter, incident_of(3, "scan"), false);
    fog_reporter_add(reporter, NULL, fog_test_alert("gw"));
    fog_reporter_close(reporter);
    assert_string_equal(story_of("eve.json"), "+1 -1 +2 -2 -3 test");
    assert_string_equal(story_of("new.json"), "+1 +2 -3 test");
    assert_string_equal(story_of("bad.json"), "+2 -2 test");
    assert_int_equal(n_echoed, 6);
}

TEST(an_output_that_was_down_catches_up_alone_and_across_a_restart)
{
    struct fog_output_settings outputs[] = {to_file, {"late", "file:late/eve.json", .health_every = -1}};
    struct fog_reporter_settings settings = {.outputs = outputs, .n_outputs = 2};
    struct fog_reporter *reporter = start(&settings);
    open_and_close(reporter, 1, "scan");
    WAIT_UNTIL(metric(reporter, "output_up", "late") == 0 && metric(reporter, "output_backlog", "late") == 2);
    fog_reporter_close(reporter);
    assert_int_equal(n_warnings, 1);

    reporter = start(&settings);
    open_and_close(reporter, 2, "scan");
    WAIT_UNTIL(metric(reporter, "output_up", "late") == 0);
    mkdir("late", 0700);
    WAIT_UNTIL(metric(reporter, "output_sent_total", "late") == 4);
    fog_reporter_close(reporter);
    assert_string_equal(story_of("eve.json"), "+1 -1 +2 -2");
    assert_string_equal(story_of("late/eve.json"), "+1 -1 +2 -2");
}

TEST(a_file_is_followed_through_rotation_and_a_new_output_starts_at_the_present)
{
    struct fog_reporter *reporter = start(&one_file);
    open_and_close(reporter, 1, "scan");
    WAIT_UNTIL(metric(reporter, "output_sent_total", "all") == 2);
    rename("eve.json", "eve.json.1");
    struct fog_output_settings outputs[] = {to_file, {"new", "file:new.json", .health_every = -1}};
    fog_reporter_reload(reporter, &(struct fog_reporter_settings){.outputs = outputs, .n_outputs = 2});
    open_and_close(reporter, 2, "scan");
    fog_reporter_close(reporter);
    assert_string_equal(story_of("eve.json.1"), "+1 -1");
    assert_string_equal(story_of("eve.json"), "+2 -2");
    assert_string_equal(story_of("new.json"), "+2 -2");
}

TEST(retention_spares_open_incidents_and_counts_what_an_output_missed)
{
    fog_reporter_close(start(&one_file));
    struct fog_reporter *reporter = start(&(struct fog_reporter_settings){.retention.most_records = 2});
    report(reporter, incident_of(1, "scan"), true);
    open_and_close(reporter, 2, "scan");
    open_and_close(reporter, 3, "scan");
    fog_reporter_close(reporter);

    reporter = start(&one_file);
    WAIT_UNTIL(metric(reporter, "output_sent_total", "all") == 4);
    assert_int_equal(metric(reporter, "output_lost_total", "all"), 2);
    fog_reporter_close(reporter);
    assert_string_equal(story_of("eve.json"), "+1 +3 -3 !1");
}

TEST(records_past_the_age_limit_are_dropped)
{
    fog_reporter_close(start(&one_file));
    struct fog_reporter *reporter = start(&(struct fog_reporter_settings){.retention.most_age = FOG_MILLISECOND});
    open_and_close(reporter, 1, "scan");
    WAIT_UNTIL(n_echoed == 2);
    usleep(1100000); /* Ages are kept in whole seconds. */
    fog_reporter_close(reporter);
    reporter = start(&one_file);
    WAIT_UNTIL(metric(reporter, "output_lost_total", "all") == 2);
    fog_reporter_close(reporter);
}

static void add_one_byte(struct fog_buffer *out, const json_t *record)
{
    (void)record;
    fog_buffer_add_char(out, '.');
}

/* Returns how many openings the child had echoed when it died. */
static size_t report_until_killed(uint32_t first, size_t least_echoes)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    if (!child) {
        struct fog_reporter_setup noisy = {".", "gw",
                                           .printing = &(struct fog_printing){ends[1], .format = add_one_byte}};
        struct fog_reporter *reporter = fog_reporter_open(&noisy, &one_file, &err);
        for (uint32_t i = 0; reporter && i < 1000; i++) {
            report(reporter, incident_of(first + i, "scan"), true);
            usleep(500);
        }
        sleep(60);
        _exit(1);
    }
    close(ends[1]);
    size_t echoes = 0;
    for (char byte; read(ends[0], &byte, 1) == 1;) {
        if (++echoes == least_echoes) {
            kill(child, SIGKILL);
        }
    }
    close(ends[0]);
    waitpid(child, NULL, 0);
    return echoes;
}

TEST(what_was_reported_survives_a_kill_and_is_closed)
{
    for (uint32_t round = 1; round <= 5; round++) {
        size_t echoes = report_until_killed(round * 1000, 7 * round);
        assert_true(echoes >= 7 * round);
        n_echoed = 0;
        struct fog_reporter *reporter = start(&one_file);
        WAIT_UNTIL((size_t)n_echoed >= echoes && metric(reporter, "output_backlog", "all") == 0);
        fog_reporter_close(reporter);
        const char *story = story_of("eve.json");
        for (size_t i = 0; i < 2 * echoes; i++) {
            char step[32];
            snprintf(step, sizeof step, "%c%zu", i % 2 ? '!' : '+', round * 1000 + i / 2);
            assert_contains(story, step);
        }
    }
}

enum { MORE_THAN_WAIT_IN_MEMORY = 600 };

/* Returns once all are stored and sent, though nothing has read the pipe. */
static struct fog_reporter *report_into_pipe(int ends[2], struct fog_printing *printing)
{
    assert_int_equal(pipe(ends), 0);
    *printing = (struct fog_printing){ends[1], .format = fog_eve_add_line};
    struct fog_reporter *reporter =
        fog_reporter_open(&(struct fog_reporter_setup){".", "gw", .printing = printing}, &one_file, &err);
    for (uint32_t i = 1; i <= MORE_THAN_WAIT_IN_MEMORY; i++) {
        report(reporter, incident_of(i, "scan"), false);
    }
    WAIT_UNTIL(metric(reporter, "output_sent_total", "all") == MORE_THAN_WAIT_IN_MEMORY);
    return reporter;
}

TEST(a_slow_reader_holds_nothing_up_and_misses_nothing)
{
    int ends[2];
    struct fog_printing printing;
    struct fog_reporter *reporter = report_into_pipe(ends, &printing);
    FILE *printed = fdopen(ends[0], "r"), *sent = fopen("eve.json", "r");
    for (char line[2][4096]; fgets(line[0], sizeof *line, sent);) {
        assert_string_equal(fgets(line[1], sizeof *line, printed), line[0]);
    }
    fog_reporter_close(reporter);
    close(ends[1]);
    assert_true(fgetc(printed) == EOF && !printing.has_failed);
    fclose(printed);
    fclose(sent);
}

TEST(a_reader_that_never_reads_does_not_keep_it_from_stopping)
{
    int ends[2];
    struct fog_printing printing;
    fog_reporter_close(report_into_pipe(ends, &printing));
    assert_true(printing.has_failed && n_warnings == 1);
    close(ends[0]);
    close(ends[1]);
}

static void limit_files(rlim_t size)
{
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, RLIM_INFINITY});
}

TEST(records_wait_for_a_disk_without_room_and_are_printed_once)
{
    limit_files(0);
    struct fog_reporter *reporter = start(&one_file);
    open_and_close(reporter, 1, "scan");
    WAIT_UNTIL(n_echoed == 2);
    json_int_t backlog = metric(reporter, "store_backlog", NULL), is_up = metric(reporter, "store_up", NULL);
    limit_files(RLIM_INFINITY);
    assert_true(backlog == 2 && !is_up && n_warnings > 0);

    open_and_close(reporter, 2, "scan");
    WAIT_UNTIL(metric(reporter, "output_sent_total", "all") == 4);
    assert_int_equal(metric(reporter, "store_up", NULL), 1);
    assert_int_equal(metric(reporter, "store_lost_total", NULL), 0);
    fog_reporter_close(reporter);
    assert_string_equal(story_of("eve.json"), "+1 -1 +2 -2");
    assert_int_equal(n_echoed, 4);
}

static void patch_store(off_t offset, const char *bytes, size_t size)
{
    int file = open("incidents.db", O_WRONLY);
    assert_int_equal(pwrite(file, bytes, size, offset), size);
    close(file);
}

TEST(a_store_that_is_newer_foreign_or_damaged_is_refused)
{
    fog_reporter_close(start(&no_outputs));
    patch_store(60, "\0\0\0\2", 4);
    assert_null(fog_reporter_open(&setup, &no_outputs, &err));
    assert_string_equal(err.message,
                        "./incidents.db: the store has format version 2, and this fogbell reads version 1");
    patch_store(68, "Else", 4);
    assert_null(fog_reporter_open(&setup, &no_outputs, &err));
    assert_contains(err.message, "not an incident store");
    patch_store(0, "garbage", 7);
    assert_null(fog_reporter_open(&setup, &no_outputs, &err));
    assert_contains(err.message, "move it away");
}

TEST(health_goes_to_outputs_when_due_and_never_to_the_store)
{
    struct fog_output_settings output = {"all", .to = "file:eve.json"};
    struct fog_reporter *reporter = start(&(struct fog_reporter_settings){.outputs = &output, .n_outputs = 1});
    struct stat before, after;
    assert_int_equal(stat("incidents.db-wal", &before), 0);
    WAIT_UNTIL(metric(reporter, "output_sent_total", "all") == 1);
    for (int i = 0; i < 50; i++) {
        assert_int_equal(metric(reporter, "store_records_total", NULL), 0);
    }
    assert_int_equal(stat("incidents.db-wal", &after), 0);
    assert_int_equal(after.st_size, before.st_size);
    fog_reporter_close(reporter);
    assert_string_equal(story_of("eve.json"), "health");
}

TEST(suppressions_go_by_source_kind_and_expiry_and_are_counted)
{
    struct fog_suppression rules[] = {{"scanner", .kind = "Scan"}, {"over", .until = fog_clock_wall() - 1}};
    assert_true(fog_prefix_parse("10.0.0.0/30", &rules[0].source));
    struct fog_reporter *reporter = start(&(struct fog_reporter_settings){{0}, &to_file, 1, rules, 2});
    open_and_close(reporter, 1, "scan");
    open_and_close(reporter, 2, "flood");
    open_and_close(reporter, 4, "scan");

    struct fog_incident joined = incident_of(3, "scan");
    report(reporter, joined, true);
    assert_int_equal(fog_reporter_quiet(reporter, &joined), FOG_QUIET);
    struct fog_address stranger = fog_address_v4(0xcb007109);
    fog_party_add(&joined.attackers, &stranger, 1);
    assert_int_equal(fog_reporter_quiet(reporter, &joined), FOG_OVERDUE);
    report(reporter, joined, true);
    assert_int_equal(fog_reporter_quiet(reporter, &joined), FOG_LOUD);
    report(reporter, incident_of(3, "scan"), false);

    assert_int_equal(metric(reporter, "suppressed_total", "scanner"), 2);
    assert_int_equal(metric(reporter, "suppressed_total", "over"), 0);
    fog_reporter_close(reporter);
    assert_string_equal(story_of("eve.json"), "+2 -2 +4 -4 +3 -3");
}

TEST(wrong_settings_are_refused_with_the_cause)
{
    const struct {
        struct fog_output_settings settings;
        const char *cause;
    } cases[] = {
        {{.to = "/var/log/eve.json"}, "must start with one of file:, syslog:"},
        {{.to = "file:"}, "a path must follow"},
        {{.to = "syslog://logs"}, "syslog+udp://HOST"},
        {{.to = "syslog+tcp://logs:70000"}, "'logs:70000' is not ADDRESS:PORT"},
        {{.to = "mqtt://broker/a/#"}, "has a wildcard"},
        {{.to = "mqtt://me:secret@broker"}, "settings of their own"},
        {{.to = "mqtt://broker", .credentials.ca_file = "ca.pem"}, "not one with TLS"},
        {{.to = "mqtts://broker", .credentials.key_file = "key.pem"}, "go together"},
        {{.to = "syslog:", .credentials.password = "p"}, "only a broker or a webhook"},
        {{.to = "mqtt://127.0.0.1.example", .credentials.password = "p"}, "in the clear; use mqtts://"},
        {{.to = "http://localhost.example/", .credentials.token = "t"}, "in the clear; use https://"},
        {{.to = "http://localhost:secret@pager.example/"}, "in the clear"},
        {{.to = "https://a b/"}, "URL is wrong"},
    };
    for (size_t i = 0; i < FOG_COUNT(cases); i++) {
        assert_false(fog_output_check(&cases[i].settings, &err));
        assert_contains(err.message, cases[i].cause);
    }
    assert_true(fog_output_check(
        &(struct fog_output_settings){.to = "mqtts://[::1]:8884/a/b", .credentials.ca_file = "ca"}, &err));
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(what_was_reported_survives_a_kill_and_is_closed),
        IN_FOLDER(each_output_gets_what_its_filters_let_pass),
        IN_FOLDER(an_output_that_was_down_catches_up_alone_and_across_a_restart),
        IN_FOLDER(a_file_is_followed_through_rotation_and_a_new_output_starts_at_the_present),
        IN_FOLDER(retention_spares_open_incidents_and_counts_what_an_output_missed),
        IN_FOLDER(records_past_the_age_limit_are_dropped),
        IN_FOLDER(a_slow_reader_holds_nothing_up_and_misses_nothing),
        IN_FOLDER(a_reader_that_never_reads_does_not_keep_it_from_stopping),
        IN_FOLDER(records_wait_for_a_disk_without_room_and_are_printed_once),
        IN_FOLDER(a_store_that_is_newer_foreign_or_damaged_is_refused),
        IN_FOLDER(health_goes_to_outputs_when_due_and_never_to_the_store),
        IN_FOLDER(suppressions_go_by_source_kind_and_expiry_and_are_counted),
        IN_FOLDER(wrong_settings_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
