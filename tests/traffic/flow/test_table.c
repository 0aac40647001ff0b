#include "corpus/trial.h"
#include "support/testing.h"
#include "traffic/flow/outcome.h"

/* What the table said of the flows to one port. */
struct seen {
    uint16_t port;
    size_t ended, reports;
    unsigned facts; /* In the last report with news. */
    uint64_t packets, reported_packets, all_packets;
    enum fog_conn_state state;
};

static void on_report(void *context, const struct fog_flow *flow)
{
    struct seen *seen = context;
    uint32_t packets = flow->news.packets[FOG_CLIENT] + flow->news.packets[FOG_SERVER];
    if (flow->tuple.port[FOG_SERVER] == seen->port && packets) {
        seen->reports++;
        seen->reported_packets += packets;
        seen->facts = flow->facts & ~(FOG_FLOW_EXISTS | FOG_FLOW_VERIFIED);
    }
}

static void on_end(void *context, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    (void)detail;
    struct seen *seen = context;
    seen->all_packets += flow->packets[FOG_CLIENT] + flow->packets[FOG_SERVER];
    if (flow->tuple.port[FOG_SERVER] == seen->port) {
        seen->ended++;
        seen->packets = flow->packets[FOG_CLIENT] + flow->packets[FOG_SERVER];
        seen->state = fog_flow_conn_state(flow);
    }
}

static void add(void *table, const struct fog_packet *packets, size_t count)
{
    fog_flow_table_add(table, packets, count);
}

static struct scene scene;

static struct talk start(int protocol, int port)
{
    scene_init(&scene, 1, 0);
    scene.bare_syns = false;
    scene.attacking = true; /* So that each packet knows its side. */
    return talk_new(&scene, protocol, lan_host(&scene, 5), lan_host(&scene, 9), port, 0);
}

/* Plays the scene without the packets of 'hidden', through a table of about 3,600 flows. */
static struct seen play(int port, enum part hidden)
{
    struct trial whole = {0}, trial = {0};
    trial_add_scene(&whole, &scene, 0);
    for (size_t i = 0; i < whole.count; i++) {
        if (!hidden || whole.packets[i].part != hidden) {
            trial_add(&trial, &whole.packets[i].packet, BYSTANDER);
        }
    }
    struct seen seen = {.port = port};
    struct fog_flow_table *table =
        fog_flow_table_new(1 << 20, &(struct fog_flow_reader){&seen, .report = on_report, .end = on_end});
    trial_play(&trial, &(struct player){table, .packets = add});
    fog_flow_table_finish(table);
    assert_int_equal(seen.all_packets, trial.count);
    fog_flow_table_free(table);
    trial_free(&whole);
    trial_free(&trial);
    scene_free(&scene);
    return seen;
}

TEST(attempts_fail_in_different_ways)
{
    struct talk talk = start(IPPROTO_TCP, 80);
    tcp_try(&talk, CLOSED, 1);
    assert_int_equal(play(80, 0).facts, FOG_FLOW_FAILED | FOG_FLOW_REFUSED | FOG_FLOW_EMPTY);

    talk = start(IPPROTO_TCP, 80);
    talk.bare = true;
    talk_send(&talk, CLIENT, FOG_SYN, NOTHING);
    talk_send(&talk, SERVER, FOG_SYN | FOG_ACK, NOTHING);
    assert_int_equal(play(80, 0).facts, FOG_FLOW_HALF_OPEN | FOG_FLOW_EMPTY | FOG_FLOW_BARE);

    talk = start(IPPROTO_UDP, 999);
    udp_ask(&talk, CLOSED, noise(&scene, 10), NOTHING);
    assert_int_equal(play(999, 0).facts, FOG_FLOW_FAILED | FOG_FLOW_REFUSED);

    talk = start(IPPROTO_TCP, 80);
    talk_send(&talk, SERVER, FOG_SYN | FOG_ACK, NOTHING);
    talk_send(&talk, CLIENT, FOG_RST, NOTHING);
    assert_int_equal(play(80, 0).facts, FOG_FLOW_UNSOLICITED);
}

TEST(one_direction_of_a_good_connection_is_no_failure)
{
    for (enum part hidden = BYSTANDER; hidden <= BY_VICTIM; hidden++) {
        struct talk talk = start(IPPROTO_TCP, 80);
        web_fetch(&talk, 0, 200, 3000);
        assert_int_equal(play(80, hidden).facts, FOG_FLOW_FINISHED);
    }
}

TEST(a_probe_from_a_services_port_does_not_make_its_target_the_client)
{
    struct talk talk = start(IPPROTO_TCP, 40000);
    talk.port[CLIENT] = 80;
    talk_send(&talk, CLIENT, FOG_ACK, NOTHING);
    talk_send(&talk, SERVER, FOG_RST, NOTHING);
    assert_int_equal(play(40000, 0).facts, FOG_FLOW_FAILED | FOG_FLOW_REFUSED | FOG_FLOW_EMPTY | FOG_FLOW_STRAY);
}

TEST(a_long_flow_is_reported_while_it_runs)
{
    struct talk talk = start(IPPROTO_TCP, 80);
    tcp_open(&talk);
    for (int second = 1; second <= 100; second++) {
        talk.time = second;
        talk_say(&talk, CLIENT, noise(&scene, 10));
    }
    struct seen seen = play(80, 0);
    assert_in_range(seen.reports, 15, 30);
    assert_int_equal(seen.reported_packets, 103);
    assert_int_equal(seen.facts, FOG_FLOW_HELD | FOG_FLOW_SILENT | FOG_FLOW_WAITING);
}

TEST(a_new_handshake_on_the_same_ports_is_a_new_flow)
{
    struct talk talk = start(IPPROTO_TCP, 80);
    web_fetch(&talk, 0, 200, 300);
    web_fetch(&talk, 0, 200, 300);
    assert_int_equal(play(80, 0).ended, 2);
}

TEST(a_flood_pushes_out_its_own_flows_first)
{
    struct talk talk = start(IPPROTO_TCP, 502);
    talk.delay = 0.9; /* Its handshake spans many times as many flood packets as the table holds. */
    web_fetch(&talk, 0, 200, 300);
    for (int syn = 0; syn < 50000; syn++) {
        struct talk forged = talk_new(&scene, IPPROTO_TCP, wan_host(&scene), lan_host(&scene, 77), 80, syn / 10000.0);
        talk_send(&forged, CLIENT, FOG_SYN, NOTHING);
    }
    struct seen seen = play(502, 0);
    assert_int_equal(seen.ended, 1);
    assert_int_equal(seen.state, FOG_STATE_SF);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(attempts_fail_in_different_ways),
        cmocka_unit_test(one_direction_of_a_good_connection_is_no_failure),
        cmocka_unit_test(a_probe_from_a_services_port_does_not_make_its_target_the_client),
        cmocka_unit_test(a_long_flow_is_reported_while_it_runs),
        cmocka_unit_test(a_new_handshake_on_the_same_ports_is_a_new_flow),
        cmocka_unit_test(a_flood_pushes_out_its_own_flows_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
