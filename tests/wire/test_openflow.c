/* The connection, the source and the enforcer, against a mock switch whose bytes are written from the specification. */
#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "respond/blocking/openflow.h"
#include "support/frames.h"
#include "support/testing.h"
#include "traffic/live/switch_source.h"
#include "wire/endpoint.h"

static struct fog_error err;
static struct fog_endpoint controller = {"127.0.0.1", 0};
static struct fog_switches *switches;
static struct fog_source *source;
static struct fog_enforcer *enforcer;
static struct fog_record records[16];
static size_t n_records;

static void take_records(void *context, const struct fog_record *more, size_t count)
{
    (void)context;
    for (size_t i = 0; i < count && n_records < FOG_COUNT(records); i++) {
        records[n_records++] = more[i];
    }
}

static void run(void)
{
    source->run(source, fog_clock_steady(), &(struct fog_traffic_sink){.records = take_records});
}

static void start(struct fog_openflow_settings settings)
{
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(probe, (struct sockaddr *)&address, sizeof address), 0);
    getsockname(probe, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    close(probe);
    char port[8];
    snprintf(port, sizeof port, "%d", controller.port = ntohs(address.sin_port));
    assert_non_null(switches = fog_switches_listen(&(const char *){port}, 1, &err));
    source = fog_switch_source_new(switches, port, NULL, 0);
    enforcer = fog_openflow_enforcer_new(switches, &settings, "gw", 20);
    n_records = 0;
}

static int stop(void **state)
{
    (void)state;
    enforcer->close(enforcer);
    source->close(source);
    fog_switches_close(switches);
    return 0;
}

static uint64_t number_at(struct bytes message, size_t start, size_t size)
{
    uint64_t number = 0;
    for (size_t i = start; i < start + size; i++) {
        number = number << 8 | message.data[i];
    }
    return number;
}

static void say(int mock, uint8_t type, uint64_t xid, struct bytes body)
{
    struct bytes message = join(be(4, 1), be(type, 1), be(8 + body.size, 2), be(xid, 4), body);
    assert_int_equal(send(mock, message.data, message.size, MSG_NOSIGNAL), message.size);
}

/* Runs the controller until it has sent a whole message.  That is empty if it has hung up. */
static struct bytes next_message(int mock)
{
    struct bytes message = filler(256);
    for (int64_t deadline = fog_clock_steady() + FOG_MINUTE; fog_clock_steady() < deadline; usleep(100)) {
        run();
        ssize_t size = recv(mock, message.data, message.size, MSG_PEEK | MSG_DONTWAIT);
        if (size == 0 || (size >= 8 && (size_t)size >= number_at(message, 2, 2))) {
            message.size = size ? (size_t)recv(mock, message.data, number_at(message, 2, 2), 0) : 0;
            return message;
        }
    }
    fail_msg("the controller says nothing");
    return message;
}

/* Passes over all but changes to the switch. */
static struct bytes await(int mock, uint8_t type)
{
    for (;;) {
        struct bytes message = next_message(mock);
        assert_true(message.size);
        if (message.data[1] == type) {
            return message;
        }
        assert_true(message.data[1] != FOG_OF_FLOW_MOD && message.data[1] != FOG_OF_METER_MOD);
    }
}

/* Returns once the controller has dealt with all before. */
static void catch_up(int mock)
{
    say(mock, FOG_OF_ECHO_REQUEST, 77, hex("abcd"));
    assert_memory_equal(await(mock, FOG_OF_ECHO_REPLY).data, hex("0403 000a 0000004d abcd").data, 10);
}

static int dial(void)
{
    int mock = fog_endpoint_connect(&controller, SOCK_STREAM, FOG_MINUTE, &err);
    assert_memory_equal(next_message(mock).data, hex("0400 0010 00000000 0001 0008 00000010").data, 16);
    return mock;
}

/* It has 100 meters. */
static int join_as(uint64_t id)
{
    int mock = dial();
    say(mock, FOG_OF_HELLO, 0, hex(""));
    await(mock, FOG_OF_FEATURES_REQUEST);
    say(mock, FOG_OF_FEATURES_REPLY, 0, join(be(id, 8), hex("00000000 fe 00 0000 0000004f 00000000")));
    await(mock, FOG_OF_MULTIPART_REQUEST);
    say(mock, FOG_OF_MULTIPART_REPLY, 0, hex("000b 0000 00000000 00000064 00000002 0000000f 0100 0000"));
    return mock;
}

static struct bytes match(const char *digits)
{
    struct bytes fields = hex(digits);
    return join(hex("0001"), be(4 + fields.size, 2), fields, be(0, -(4 + fields.size) % 8));
}

#define CONNECTION "80000a02 0800 80001401 06 80001604 0a000005 80001804 c000020a 80001a02 9c40 80001c02 0050"
#define PAIR "80000a02 0800 80001604 0a000005 80001804 c000020a"

struct listed {
    const char *match, *instructions;
    uint64_t cookie, priority, seconds, hard_timeout, packets;
};

static struct bytes entry(struct listed rule)
{
    struct bytes rest = join(be(0, 2), be(rule.seconds, 4), be(0, 4), be(rule.priority, 2), be(rule.hard_timeout, 4),
                             be(0, 6), be(rule.cookie, 8), be(rule.packets, 8), be(100 * rule.packets, 8),
                             match(rule.match), hex(rule.instructions ? rule.instructions : ""));
    return join(be(2 + rest.size, 2), rest);
}

static void say_rules(int mock, struct bytes entries)
{
    say(mock, FOG_OF_MULTIPART_REPLY, 1, join(hex("0001 0000 00000000"), entries));
}

static void list_when_asked(int mock, struct bytes entries)
{
    await(mock, FOG_OF_MULTIPART_REQUEST);
    say_rules(mock, entries);
}

static void say_removed(int mock, uint64_t seconds, uint64_t packets)
{
    say(mock, FOG_OF_FLOW_REMOVED, 0,
        join(be(0, 8), be(0, 4), be(seconds, 4), be(0, 8), be(packets, 8), be(100 * packets, 8), match(CONNECTION)));
    catch_up(mock);
}

static struct fog_rule rule_of(enum fog_action action, const char *from, const char *to, uint16_t protocol)
{
    struct fog_rule rule = {.action = action, .protocol = protocol};
    assert_true((!from || fog_prefix_parse(from, &rule.source)) && (!to || fog_prefix_parse(to, &rule.destination)));
    return rule;
}

static void keep_status(void *kept, const struct fog_rule_status *status)
{
    *(struct fog_rule_status *)kept = *status;
}

static struct fog_rule_status only_status(void)
{
    struct fog_rule_status status = {0};
    assert_true(enforcer->list(enforcer, keep_status, &status, &err) && status.time_left > 0);
    return status;
}

static void pass_barrier(int mock)
{
    say(mock, FOG_OF_BARRIER_REPLY, number_at(await(mock, FOG_OF_BARRIER_REQUEST), 4, 4), hex(""));
    catch_up(mock);
}

/* Of a FLOW_MOD. */
#define COOKIE(message) number_at(message, 8, 8)
#define COMMAND(message) number_at(message, 25, 1)
#define HARD_TIMEOUT(message) number_at(message, 28, 2)

static void assert_ends_with(struct bytes message, struct bytes ending)
{
    assert_memory_equal(message.data + message.size - ending.size, ending.data, ending.size);
}

TEST(a_drop_is_held_only_once_the_switch_has_taken_it)
{
    start((struct fog_openflow_settings){.table = FOG_NO_TABLE});
    struct fog_rule rule = rule_of(FOG_DROP, "203.0.112.0/23", NULL, 0);
    assert_true(enforcer->set(enforcer, &rule, 600 * FOG_SECOND, &err));
    int mock = join_as(1);
    struct bytes add = await(mock, FOG_OF_FLOW_MOD);
    assert_in_range(HARD_TIMEOUT(add), 590, 600);
    assert_ends_with(
        add, join(hex("fb11 ffffffff ffffffff ffffffff 0000 0000"), match("80000a02 0800 80001708 cb007000 fffffe00")));
    assert_int_equal(only_status().state, FOG_RULE_PENDING);
    pass_barrier(mock);
    assert_int_equal(only_status().state, FOG_RULE_HELD);

    assert_true(enforcer->remove(enforcer, &rule, &err));
    assert_memory_equal(await(mock, FOG_OF_FLOW_MOD).data + 8,
                        join(be(COOKIE(add), 8), hex("ffffffffffffffff ff 03")).data, 18);
    close(mock);
}

TEST(a_full_table_fails_the_block_with_the_reason)
{
    start((struct fog_openflow_settings){.table = FOG_NO_TABLE});
    int roomy = join_as(1), full = join_as(0xab);
    struct fog_rule rule = rule_of(FOG_DROP, "2001:db8::9", NULL, 0);
    assert_true(enforcer->set(enforcer, &rule, FOG_MINUTE, &err));
    await(roomy, FOG_OF_FLOW_MOD);
    pass_barrier(roomy);
    struct bytes add = await(full, FOG_OF_FLOW_MOD);
    say(full, FOG_OF_ERROR, number_at(add, 4, 4), join(hex("0005 0001"), slice(add, 0, 64)));
    pass_barrier(full);
    assert_int_equal(only_status().state, FOG_RULE_FAILED);
    assert_string_equal(only_status().reason, "switch 00000000000000ab: table full (error 5, code 1)");
    close(roomy);
    close(full);
}

static size_t count_descriptors(void)
{
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    for (; readdir(folder); count++) {
    }
    closedir(folder);
    return count;
}

TEST(a_switch_that_reconnects_100_times_gets_the_block_with_its_time_left)
{
    start((struct fog_openflow_settings){.table = FOG_NO_TABLE});
    size_t descriptors = count_descriptors();
    struct fog_rule rule = rule_of(FOG_DROP, "203.0.113.9", NULL, 0);
    assert_true(enforcer->set(enforcer, &rule, 600 * FOG_SECOND, &err));
    usleep(1100000);
    int older = -1;
    for (int i = 0; i < 100; i++) {
        int64_t before = only_status().time_left;
        int mock = join_as(1);
        uint64_t timeout = HARD_TIMEOUT(await(mock, FOG_OF_FLOW_MOD));
        assert_in_range(timeout, only_status().time_left / FOG_SECOND, FOG_MIN(before / FOG_SECOND + 1, 599));
        pass_barrier(mock);
        assert_int_equal(only_status().state, FOG_RULE_HELD);
        if (older >= 0) { /* Every other time the switch comes back without having said goodbye. */
            close(older);
        }
        older = i % 2 ? (close(mock), -1) : mock;
    }
    for (int64_t deadline = fog_clock_steady() + FOG_MINUTE; count_descriptors() > descriptors; run()) {
        assert_true(fog_clock_steady() < deadline);
    }
    assert_int_equal(only_status().state, FOG_RULE_PENDING);
}

TEST(lost_rules_are_restored_leftovers_deleted_and_others_left_alone)
{
    start((struct fog_openflow_settings){.table = FOG_NO_TABLE});
    struct fog_rule rule = rule_of(FOG_DROP, "203.0.113.9", NULL, 0);
    assert_true(enforcer->set(enforcer, &rule, 2 * FOG_DAY, &err));
    int mock = join_as(1);
    struct bytes add = await(mock, FOG_OF_FLOW_MOD);
    assert_int_equal(HARD_TIMEOUT(add), 65535);
    pass_barrier(mock);

    struct listed ours = {PAIR, .cookie = COOKIE(add), .hard_timeout = 65535};
    say_rules(mock, join(entry(ours), entry((struct listed){PAIR, .cookie = COOKIE(add) ^ 1}),
                         entry((struct listed){PAIR, .cookie = COOKIE(add) ^ UINT64_C(1) << 32}),
                         entry((struct listed){.match = PAIR})));
    struct bytes deletion = await(mock, FOG_OF_FLOW_MOD);
    assert_true(COMMAND(deletion) == 3 && COOKIE(deletion) == (COOKIE(add) ^ 1));
    list_when_asked(mock, entry(ours));

    ours.seconds = 65000;
    list_when_asked(mock, entry(ours));
    struct bytes again = await(mock, FOG_OF_FLOW_MOD);
    assert_true(COMMAND(again) == 0 && COOKIE(again) == COOKIE(add));
    close(mock);
}

TEST(a_limit_is_refused_where_it_could_be_the_outage)
{
    start((struct fog_openflow_settings){.table = FOG_NO_TABLE});
    struct fog_rule from_one = rule_of(FOG_LIMIT, CLIENT, SERVER, IPPROTO_TCP);
    assert_false(enforcer->set(enforcer, &from_one, FOG_MINUTE, &err));
    assert_contains(err.message, "needs a table");
    stop(NULL);

    start((struct fog_openflow_settings){.table = 0});
    struct fog_rule crowded[] = {rule_of(FOG_LIMIT, NULL, SERVER, IPPROTO_TCP),
                                 rule_of(FOG_LIMIT, CLIENT, NULL, IPPROTO_UDP)};
    for (size_t i = 0; i < FOG_COUNT(crowded); i++) {
        assert_false(enforcer->set(enforcer, &crowded[i], FOG_MINUTE, &err));
        assert_contains(err.message, "cannot tell this from ordinary traffic");
    }

    assert_true(enforcer->set(enforcer, &from_one, FOG_MINUTE, &err));
    int mock = join_as(1);
    list_when_asked(
        mock, entry((struct listed){"", .instructions = "0004 0018 00000000 0000 0010 fffffffa ffff 000000000000"}));
    assert_int_equal(COMMAND(await(mock, FOG_OF_FLOW_MOD)), 3);
    assert_contains(only_status().reason, "no table-miss rule");
    close(mock);
}

TEST(a_limit_meters_only_segments_without_ack_and_follows_the_table_miss_rule)
{
    start((struct fog_openflow_settings){.table = 0, .limits_crowds = true});
    struct fog_rule rule = rule_of(FOG_LIMIT, NULL, SERVER, IPPROTO_TCP);
    rule.port = 80;
    assert_true(enforcer->set(enforcer, &rule, FOG_MINUTE, &err));
    int mock = join_as(1);
    list_when_asked(mock, entry((struct listed){"", .instructions = "0001 0008 07000000"}));
    await(mock, FOG_OF_METER_MOD);
    struct bytes meter = await(mock, FOG_OF_METER_MOD);
    assert_in_range(number_at(meter, 12, 4), 51, 100);
    assert_ends_with(meter, hex("0001 0010 00000014 00000014 00000000"));
    assert_ends_with(
        await(mock, FOG_OF_FLOW_MOD),
        join(match("80000a02 0800 80001401 06 80001804 c000020a 80001c02 0050 ffff5508 4f4e4600 0000 0010"),
             hex("0006 0008"), slice(meter, 12, 4), hex("0001 0008 07000000")));
    close(mock);
}

TEST(counters_become_deltas_and_a_connection_on_two_switches_counts_once)
{
    start((struct fog_openflow_settings){.table = FOG_NO_TABLE});
    int first = join_as(1), second = join_as(2);
    list_when_asked(first, join(entry((struct listed){CONNECTION, .packets = 1}),
                                entry((struct listed){PAIR, .seconds = 1, .packets = 9})));
    list_when_asked(first, entry((struct listed){CONNECTION, .seconds = 1, .packets = 5}));
    list_when_asked(first, entry((struct listed){CONNECTION, .seconds = 2, .packets = 5}));
    catch_up(first);
    list_when_asked(second, entry((struct listed){CONNECTION, .seconds = 1, .packets = 5}));
    say_removed(first, 3, 12);
    say_removed(second, 3, 12);
    say_removed(first, 0, 0);

    assert_int_equal(n_records, 3);
    char text[FOG_ADDRESS_TEXT];
    assert_string_equal(fog_address_text(&records[0].tuple.address[FOG_SOURCE], text), CLIENT);
    assert_string_equal(fog_address_text(&records[0].tuple.address[FOG_DESTINATION], text), SERVER);
    assert_true(records[0].tuple.port[FOG_SOURCE] == 40000 && records[0].tuple.port[FOG_DESTINATION] == 80);
    assert_true(records[0].packets[0] == 5 && records[0].bytes[0] == 500 && !records[0].resumes);
    assert_true(records[1].packets[0] == 7 && records[1].bytes[0] == 700 && records[1].resumes);
    assert_true(records[2].packets[0] == 1 && !records[2].resumes);
    close(first);
    close(second);
}

TEST(what_a_rule_counted_before_we_listened_is_not_news)
{
    start((struct fog_openflow_settings){.table = FOG_NO_TABLE});
    int mock = join_as(1);
    list_when_asked(mock, entry((struct listed){CONNECTION, .seconds = 9000, .packets = 1000000}));
    say_removed(mock, 9001, 1000004);
    assert_true(n_records == 1 && records[0].packets[0] == 4);
    close(mock);
}

TEST(a_switch_without_version_1_3_is_told_so)
{
    start((struct fog_openflow_settings){.table = FOG_NO_TABLE});
    const char *hellos[] = {"0100 0008 00000001", "0600 0010 00000001 0001 0008 00000062"};
    for (size_t i = 0; i < FOG_COUNT(hellos); i++) {
        int mock = dial();
        assert_true(write(mock, hex(hellos[i]).data, hex(hellos[i]).size) > 0);
        assert_int_equal(number_at(await(mock, FOG_OF_ERROR), 8, 4), 0);
        assert_int_equal(next_message(mock).size, 0);
        close(mock);
    }
    assert_int_equal(source->totals.skipped, 2);
}

TEST(damaged_messages_are_counted_and_only_a_broken_stream_ends_the_connection)
{
    start((struct fog_openflow_settings){.table = FOG_NO_TABLE});
    int mock = join_as(1);
    struct bytes whole = join(filler(40), match(CONNECTION));
    for (size_t size = 0; size < whole.size; size++) {
        say(mock, FOG_OF_FLOW_REMOVED, 0, slice(whole, 0, size));
    }
    catch_up(mock);
    assert_true(source->totals.skipped == whole.size && !n_records);

    struct bytes listing = entry((struct listed){CONNECTION, .instructions = "0001 0008 07000000"});
    for (size_t i = 0; i < 3 * listing.size; i++) {
        struct bytes damaged = join(listing, listing);
        damaged.data[i / 3] = (uint8_t[]){0, 3, 0xff}[i % 3];
        say(mock, FOG_OF_MULTIPART_REPLY, 1, join(hex("0001 0001 00000000"), damaged));
        run();
    }
    catch_up(mock);
    assert_true(write(mock, "\4\2\0\4\0\0\0\0", 8) == 8);
    assert_int_equal(next_message(mock).size, 0);
    close(mock);
}

#define WITH_MOCK(test) cmocka_unit_test_teardown(test, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MOCK(a_drop_is_held_only_once_the_switch_has_taken_it),
        WITH_MOCK(a_full_table_fails_the_block_with_the_reason),
        WITH_MOCK(a_switch_that_reconnects_100_times_gets_the_block_with_its_time_left),
        WITH_MOCK(lost_rules_are_restored_leftovers_deleted_and_others_left_alone),
        WITH_MOCK(a_limit_is_refused_where_it_could_be_the_outage),
        WITH_MOCK(a_limit_meters_only_segments_without_ack_and_follows_the_table_miss_rule),
        WITH_MOCK(counters_become_deltas_and_a_connection_on_two_switches_counts_once),
        WITH_MOCK(what_a_rule_counted_before_we_listened_is_not_news),
        WITH_MOCK(a_switch_without_version_1_3_is_told_so),
        WITH_MOCK(damaged_messages_are_counted_and_only_a_broken_stream_ends_the_connection),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
