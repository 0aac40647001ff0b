/* Live records on their way through the flow table. */
#include "support/frames.h"
#include "support/testing.h"
#include "traffic/flow/outcome.h"
#include "traffic/records/intake.h"

static struct fog_flow_table *table;
static struct fog_intake intake;
static struct {
    size_t reports, flows;
    unsigned facts; /* All that were ever reported. */
    uint32_t most_packets;
    struct fog_flow last;
} seen;

static void on_report(void *context, const struct fog_flow *flow)
{
    (void)context;
    seen.reports++;
    seen.facts |= flow->facts;
    seen.most_packets = FOG_MAX(seen.most_packets, flow->news.packets[FOG_CLIENT]);
}

static void on_end(void *context, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    (void)context;
    (void)detail;
    seen.flows++;
    seen.last = *flow;
}

static void begin(void)
{
    memset(&seen, 0, sizeof seen);
    intake = (struct fog_intake){0};
    table = fog_flow_table_new(1 << 20, &(struct fog_flow_reader){.report = on_report, .end = on_end});
}

static void arrive(int second, struct fog_record record)
{
    fog_flow_table_advance(table, START + second * FOG_SECOND);
    fog_intake_advance(&intake, table, START + second * FOG_SECOND);
    fog_intake_add(&intake, table, &record, 1);
}

static void finish(void)
{
    fog_intake_advance(&intake, table, INT64_MAX);
    fog_flow_table_finish(table);
    fog_flow_table_free(table);
    fog_intake_free(&intake);
}

/* One direction of the connection from the client's port 40000 to the server's port 80. */
static struct fog_record half(unsigned side, uint64_t packets, uint64_t bytes, uint8_t flags)
{
    struct fog_record record = {.tuple.protocol = IPPROTO_TCP,
                                .first = START,
                                .last = START + 80 * FOG_MILLISECOND,
                                .packets = {packets},
                                .bytes = {bytes},
                                .tcp_flags = {flags},
                                .has_tcp_flags = flags};
    fog_address_parse(CLIENT, &record.tuple.address[side]);
    fog_address_parse(SERVER, &record.tuple.address[!side]);
    record.tuple.port[side] = 40000;
    record.tuple.port[!side] = 80;
    return record;
}

TEST(two_directions_are_one_flow_in_either_order_and_however_far_apart)
{
    const uint8_t flags = FOG_SYN | FOG_ACK | FOG_FIN;
    const struct fog_record halves[] = {half(FOG_CLIENT, 5, 300, flags | FOG_PSH), half(FOG_SERVER, 4, 160, flags)};
    const int delays[] = {0, 4, 30};
    for (size_t i = 0; i < 6; i++) {
        begin();
        arrive(20, halves[i % 2]);
        arrive(20 + delays[i / 2], halves[!(i % 2)]);
        finish();
        assert_int_equal(seen.flows, 1);
        assert_int_equal(seen.reports, delays[i / 2] < 30 ? 1 : 2);
        assert_int_equal(seen.last.tuple.port[FOG_CLIENT], 40000);
        assert_int_equal(seen.last.packets[FOG_CLIENT], 5);
        assert_int_equal(seen.last.packets[FOG_SERVER], 4);
        assert_int_equal(fog_flow_conn_state(&seen.last), FOG_STATE_SF);
        assert_true(delays[i / 2] == 30 || !(seen.facts & FOG_FLOW_WASTED));
        assert_false(seen.facts & FOG_FLOW_VERIFIED);
    }
}

TEST(a_refusal_shows_with_flags_and_without)
{
    for (int has_flags = 0; has_flags <= 1; has_flags++) {
        begin();
        struct fog_record probe = half(FOG_CLIENT, 1, 44, FOG_SYN * has_flags);
        probe.has_tcp_flags = has_flags;
        arrive(1, half(FOG_SERVER, 1, 40, (FOG_RST | FOG_ACK) * has_flags));
        arrive(1, probe);
        arrive(1, probe); /* As it left the switch. */
        finish();
        assert_int_equal(seen.flows, 1);
        assert_int_equal(seen.last.packets[FOG_CLIENT], 1);
        assert_true(seen.facts & FOG_FLOW_FAILED);
        assert_int_equal(fog_flow_has_state(&seen.last), has_flags);
    }
}

TEST(a_long_record_is_a_rate_and_its_slices_add_up)
{
    const uint64_t counts[] = {1, 2, 7, 36000};
    for (size_t i = 0; i < FOG_COUNT(counts); i++) {
        begin();
        struct fog_record record = half(FOG_CLIENT, counts[i], counts[i] * 999, FOG_ACK | FOG_PSH);
        record.last = START + FOG_HOUR;
        arrive(3600, record);
        finish();
        assert_int_equal(seen.flows, 1);
        assert_in_range(seen.most_packets, 1, 80); /* Ten a second. */
        assert_int_equal(seen.last.packets[FOG_CLIENT], counts[i]);
        assert_int_equal(seen.last.bytes[FOG_CLIENT], counts[i] * 999);
        assert_int_equal(seen.last.last - seen.last.first, FOG_HOUR);
    }
}

TEST(samples_are_not_failed_connections)
{
    const uint8_t flags[] = {FOG_SYN, FOG_ACK, FOG_SYN | FOG_ACK, FOG_RST};
    begin();
    for (size_t i = 0; i < 8; i++) {
        struct fog_record record = half(i % 2, 100, 6000, flags[i / 2]);
        record.sampling = 100;
        record.tuple.port[i % 2] += i;
        arrive(1, record);
    }
    finish();
    assert_int_equal(seen.flows, 8);
    assert_int_equal(seen.facts, FOG_FLOW_EXISTS | FOG_FLOW_EMPTY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_directions_are_one_flow_in_either_order_and_however_far_apart),
        cmocka_unit_test(a_refusal_shows_with_flags_and_without),
        cmocka_unit_test(a_long_record_is_a_rate_and_its_slices_add_up),
        cmocka_unit_test(samples_are_not_failed_connections),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
