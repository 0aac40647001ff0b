/* NetFlow, IPFIX and sFlow datagrams, built field by field. */
#include "base/random.h"
#include "support/frames.h"
#include "support/records.h"
#include "support/testing.h"
#include "traffic/collect/decoder.h"
#include "traffic/flow/table.h"
#include "traffic/records/intake.h"

#define T (START / FOG_SECOND)
/* From the client to the server: addresses, ports, protocol, packets and bytes. */
#define FLOW_FIELDS hex("0008 0004 000c 0004 0007 0002 000b 0002 0004 0001 0002 0004 0001 0004")
#define FLOW hex("0a000005 c000020a 9c40 0050 06 00000005 0000012c")

enum { N_FLOW_FIELDS = 7 };

static struct fog_source_totals totals;
static struct fog_export_decoder *decoder;

static int set_up(void **state)
{
    (void)state;
    start_keeping();
    totals = (struct fog_source_totals){0};
    decoder = fog_export_decoder_new(&totals);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    fog_export_decoder_free(decoder);
    return 0;
}

static void send_from(uint16_t port, struct bytes datagram)
{
    fog_export_decode(
        decoder,
        &(struct fog_datagram){fog_cursor_over(datagram.data, datagram.size), fog_address_v4(0x7f000001), port, START},
        &keeper);
}

static void export(struct bytes datagram)
{
    send_from(2055, datagram);
}

static struct bytes set(uint16_t id, struct bytes body)
{
    return join(be(id, 2), be(body.size + 4, 2), body);
}

static struct bytes v9(uint32_t domain, struct bytes sets)
{
    return join(hex("0009 0001"), be(1000, 4), be(T, 4), be(0, 4), be(domain, 4), sets);
}

static struct bytes ipfix(int64_t seconds, struct bytes sets)
{
    return join(be(10, 2), be(sets.size + 16, 2), be(seconds, 4), be(0, 8), sets);
}

/* Of the usual fields and 'count' more. */
static struct bytes template(uint16_t id, size_t count, const char *fields)
{
    return join(be(id, 2), be(N_FLOW_FIELDS + count, 2), FLOW_FIELDS, hex(fields));
}

static struct bytes netflow5(uint16_t sampling, const char *ports_flags_protocol)
{
    return join(hex("0005 0001"), be(9000, 4), be(T, 4), be(0, 8), be(0, 2), be(sampling, 2), hex("0a000005 c000020a"),
                be(0, 8), be(5, 4), be(300, 4), be(1000, 4), be(8000, 4), hex(ports_flags_protocol), be(0, 8),
                be(0, 1));
}

static struct bytes sflow(uint32_t rate)
{
    struct bytes frame =
        ethernet(ETH_P_IP, ipv4(CLIENT, SERVER, IPPROTO_TCP, tcp(40000, 80, FOG_ACK, 1, 1, filler(1000))));
    struct bytes header = join(be(1, 4), be(frame.size + 4, 4), be(4, 4), be(128, 4), slice(frame, 0, 128));
    struct bytes sample =
        join(be(0, 8), be(rate, 4), be(0, 8), be(0, 8), be(1, 4), be(1, 4), be(header.size, 4), header);
    return join(be(5, 4), be(1, 4), be(0, 8), be(0, 8), be(2, 4), hex("00000002 00000004 00000000"), be(1, 4),
                be(sample.size, 4), sample);
}

TEST(uptime_that_wrapped_gives_the_right_times_at_either_width)
{
    export(v9(
        0, join(set(0, template(256, 2, "0016 0004 0015 0004")), set(256, join(FLOW, be(4294965296, 4), be(500, 4))))));
    export(v9(
        0, join(set(0, template(257, 2, "0016 0008 0015 0008")), set(257, join(FLOW, be(4294965296, 8), be(500, 8))))));
    assert_int_equal(kept.count, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(kept.records[i].first, START - 3 * FOG_SECOND);
        assert_int_equal(kept.records[i].last, START - FOG_SECOND / 2);
    }
}

TEST(data_before_its_template_is_held_with_one_warning)
{
    export(v9(0, set(256, FLOW)));
    export(v9(0, set(256, FLOW)));
    assert_int_equal(kept.count, 0);
    export(v9(0, set(0, template(256, 0, ""))));
    export(v9(0, set(256, FLOW)));
    assert_int_equal(kept.count, 3);
    assert_int_equal(kept.warnings, 1);
    assert_int_equal(totals.dropped + totals.skipped, 0);
}

TEST(data_whose_template_never_comes_is_counted_as_lost)
{
    for (int i = 0; i < 200; i++) {
        export(v9(0, set(256, FLOW)));
    }
    export(v9(0, set(0, template(256, 0, ""))));
    assert_true(totals.dropped > 0);
    assert_int_equal(totals.dropped + totals.records, 200);
}

TEST(domains_and_ports_have_their_own_templates)
{
    struct bytes padded = join(hex("0100 0008 0063 0004"), FLOW_FIELDS);
    export(v9(1, set(0, template(256, 0, ""))));
    export(v9(2, set(0, padded)));
    send_from(2056, v9(1, set(0, padded)));
    export(v9(1, set(256, FLOW)));
    export(v9(2, set(256, join(be(7, 4), FLOW))));
    send_from(2056, v9(1, set(256, join(be(7, 4), FLOW))));
    send_from(2057, v9(2, set(256, join(be(7, 4), FLOW)))); /* A new port for each datagram. */
    assert_int_equal(kept.count, 4);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(kept.records[i].tuple.port[FOG_DESTINATION], 80);
        assert_int_equal(kept.records[i].bytes[FOG_SOURCE], 300);
    }
}

TEST(each_record_is_scaled_by_its_own_rate)
{
    export(v9(0, join(set(1, hex("012c 0004 0008  0001 0004  0030 0001 0032 0004")),
                      set(300, hex("00000000 01 00000064  00000000 02 000003e8")),
                      set(0, join(template(256, 1, "0030 0001"), template(257, 1, "0022 0004"))))));
    export(v9(0, join(set(256, join(FLOW, be(1, 1), FLOW, be(2, 1))), set(257, join(FLOW, be(7, 4))))));
    const uint64_t rates[] = {100, 1000, 7};
    assert_int_equal(kept.count, 3);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(kept.records[i].sampling, rates[i]);
        assert_int_equal(kept.records[i].packets[FOG_SOURCE], 5 * rates[i]);
        assert_int_equal(kept.records[i].bytes[FOG_SOURCE], 300 * rates[i]);
    }
}

TEST(a_template_with_no_fields_costs_only_its_own_set)
{
    export(v9(0, join(set(0, join(hex("0100 0000"), template(257, 0, ""))), set(256, FLOW), set(257, FLOW))));
    export(v9(0, set(257, FLOW)));
    assert_int_equal(totals.skipped, 1);
    assert_int_equal(kept.count, 2);
}

TEST(ipfix_withdrawals_are_ignored)
{
    export(ipfix(T, set(2, template(256, 0, ""))));
    export(ipfix(
        T, join(set(2, join(hex("0100 0000  0002 0000"), template(257, 0, ""))), set(256, FLOW), set(257, FLOW))));
    assert_int_equal(kept.count, 2);
}

TEST(a_sampling_probability_scales_at_either_width)
{
    export(ipfix(T, join(set(2, join(template(256, 1, "0137 0008"), template(257, 1, "0137 0004"))),
                         set(256, join(FLOW, hex("3f847ae147ae147b"))), set(257, join(FLOW, hex("3e800000"))))));
    assert_int_equal(kept.records[0].sampling, 100);
    assert_int_equal(kept.records[1].sampling, 4);
}

TEST(a_hail_of_templates_does_not_push_out_one_in_use)
{
    export(v9(0, join(set(0, template(256, 0, "")), set(256, FLOW))));
    for (uint32_t domain = 1; domain < 5000; domain++) {
        export(v9(domain, set(0, template(256, 0, ""))));
    }
    export(v9(0, set(256, FLOW)));
    assert_int_equal(kept.count, 2);
}

TEST(ipfix_has_both_directions_and_fields_of_variable_size)
{
    export(
        ipfix(T, join(set(2, template(256, 4, "0060 ffff  8002 0002 00007279  8001 0002 00007279  8001 0004 00000009")),
                      set(256, join(FLOW, hex("ff 0003 616263  0004 00c8 ffffffff  000000"))))));
    assert_int_equal(kept.count, 1);
    assert_int_equal(kept.records[0].packets[FOG_DESTINATION], 4);
    assert_int_equal(kept.records[0].bytes[FOG_DESTINATION], 200);
    assert_int_equal(kept.records[0].bytes[FOG_SOURCE], 300);
    assert_false(kept.records[0].has_tcp_flags);
}

TEST(an_exporter_with_a_wrong_clock_loses_nothing)
{
    const int64_t clocks[] = {100, T - 3600, T + 86400LL * 365 * 50};
    for (size_t i = 0; i < 3; i++) {
        struct bytes times = join(be((clocks[i] - 30) * 1000, 8), be((clocks[i] - 10) * 1000, 8));
        export(ipfix(clocks[i], join(set(2, template(256, 2, "0098 0008 0099 0008")), set(256, join(FLOW, times)))));
        assert_int_equal(kept.records[i].first, START - 30 * FOG_SECOND);
        assert_int_equal(kept.records[i].last, START - 10 * FOG_SECOND);
    }
}

TEST(netflow5_has_its_rate_in_the_header_and_icmp_in_a_port)
{
    export(netflow5(0x4000 | 10, "0000 0800 0000 01"));
    assert_int_equal(kept.count, 1);
    assert_int_equal(kept.records[0].packets[FOG_SOURCE], 50);
    assert_int_equal(kept.records[0].first, START - 8 * FOG_SECOND);
    assert_true(fog_tuple_is_echo(&kept.records[0].tuple));
}

TEST(sflow_scales_the_sampled_frame)
{
    export(sflow(64));
    assert_int_equal(kept.count, 1);
    assert_int_equal(kept.records[0].packets[FOG_SOURCE], 64);
    assert_int_equal(kept.records[0].bytes[FOG_SOURCE], 64 * 1054);
    assert_int_equal(kept.records[0].payload[FOG_SOURCE], 64 * 1000);
    assert_int_equal(totals.skipped, 0);
}

/* Under the sanitizers, all the way into a flow table. */
TEST(damaged_datagrams_are_counted_and_do_no_harm)
{
    struct bytes fields = template(256, 4, "0098 0008 009b 0008 0022 0004 0016 0004");
    struct bytes data = set(256, join(FLOW, be(T * 1000, 8), be(0, 8), be(1, 8)));
    struct bytes whole[] = {netflow5(0, "9c40 0050 001b 06"), sflow(8), v9(0, join(set(0, fields), data)),
                            ipfix(T, join(set(2, fields), data))};
    struct fog_random random = fog_random_start(1, 0);
    struct fog_flow_table *table = fog_flow_table_new(1 << 20, &(struct fog_flow_reader){0});
    struct fog_intake intake = {0};
    for (size_t round = 0; round < 4000; round++) {
        struct bytes original = whole[round % 4];
        uint8_t bytes[256];
        memcpy(bytes, original.data, original.size);
        for (int i = 0; i < 3; i++) {
            bytes[fog_random_below(&random, original.size)] = fog_random_bits(&random);
        }
        kept.count = 0;
        export((struct bytes){bytes, round % 5 ? original.size : fog_random_below(&random, original.size)});
        fog_intake_add(&intake, table, kept.records, round % 16 < 4 ? FOG_MIN(kept.count, 1) : 0);
    }
    fog_intake_advance(&intake, table, INT64_MAX);
    assert_true(totals.skipped > 500 && totals.records > 500 && fog_flow_table_totals(table).flows > 100);
    assert_in_range(kept.warnings, 1, 4);
    fog_intake_free(&intake);
    fog_flow_table_free(table);
}

#define CASE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(uptime_that_wrapped_gives_the_right_times_at_either_width),
        CASE(data_before_its_template_is_held_with_one_warning),
        CASE(data_whose_template_never_comes_is_counted_as_lost),
        CASE(domains_and_ports_have_their_own_templates),
        CASE(each_record_is_scaled_by_its_own_rate),
        CASE(a_template_with_no_fields_costs_only_its_own_set),
        CASE(ipfix_withdrawals_are_ignored),
        CASE(a_sampling_probability_scales_at_either_width),
        CASE(a_hail_of_templates_does_not_push_out_one_in_use),
        CASE(ipfix_has_both_directions_and_fields_of_variable_size),
        CASE(an_exporter_with_a_wrong_clock_loses_nothing),
        CASE(netflow5_has_its_rate_in_the_header_and_icmp_in_a_port),
        CASE(sflow_scales_the_sampled_frame),
        CASE(damaged_datagrams_are_counted_and_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
