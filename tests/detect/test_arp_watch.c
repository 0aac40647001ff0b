#include "detect/arp_watch.h"
#include "support/testing.h"

/* Host N has 10.0.0.N and a MAC address that ends in N. */
enum { GATEWAY = 1, BACKUP = 2, VICTIM = 9, FORGER = 66, ALL = 255 };

static struct fog_incidents *incidents;
static struct fog_arp_watch *watch;
static struct fog_incident last;
static size_t raised;
static const struct fog_home home;

static struct fog_mac mac_of(int host)
{
    return host == ALL ? (struct fog_mac){{255, 255, 255, 255, 255, 255}} : (struct fog_mac){{2, 0, 0, 0, 0, host}};
}

static struct fog_packet frame(double time, int from, int to, uint32_t source, uint32_t destination)
{
    return (struct fog_packet){
        .time = (int64_t)((1e9 + time) * FOG_SECOND),
        .tuple.address = {fog_address_v4(source), fog_address_v4(destination)},
        .mac = {mac_of(from), mac_of(to)},
        .on_wire = 60,
    };
}

/* 'from' sends to 'to' a message in which it has the address of 'claimed'. */
static void arp(double time, enum fog_role role, int from, int to, int claimed, int target)
{
    struct fog_packet packet = frame(time, from, to, 0x0a000000 + claimed, 0x0a000000 + target);
    packet.kind = FOG_PACKET_ARP;
    packet.role = role;
    packet.arp.sender = mac_of(from);
    fog_arp_watch_packet(watch, &packet);
}

static void resolve(double time, int asker, int address, int answerer)
{
    arp(time, FOG_ROLE_ASKS, asker, ALL, asker, address);
    arp(time, FOG_ROLE_ANSWERS, answerer, asker, address, asker);
}

static void push(double start, int times, int from, int claimed, int told)
{
    for (int i = 0; i < times; i++) {
        arp(start + 2 * i, FOG_ROLE_ANSWERS, from, told, claimed, told == ALL ? claimed : told);
    }
}

static void browse_through(double time, int router)
{
    struct fog_packet packet = frame(time, VICTIM, router, 0x0a000000 + VICTIM, 0xc0000210);
    fog_arp_watch_packet(watch, &packet);
}

static void keep(void *context, const struct fog_incident *incident)
{
    (void)context;
    last = *incident;
    raised++;
}

static int set_up(void **state)
{
    (void)state;
    incidents = fog_incidents_new(&(struct fog_incident_reader){.closed = keep});
    watch = fog_arp_watch_new(incidents, &home, 2 << 20);
    raised = 0;
    return 0;
}

/* 'blamed' is 0 for nobody. */
static void expect(int blamed)
{
    fog_incidents_advance(incidents, INT64_MAX);
    fog_arp_watch_free(watch);
    fog_incidents_free(incidents);
    assert_int_equal(raised, blamed != 0);
    if (blamed) {
        assert_int_equal(last.attacker_mac.bytes[5], blamed);
    }
}

TEST(unasked_replies_for_the_gateways_address_and_then_the_repair)
{
    resolve(0, VICTIM, GATEWAY, GATEWAY);
    resolve(1, FORGER, VICTIM, VICTIM);
    push(2, 3, FORGER, GATEWAY, VICTIM);
    push(10, 5, GATEWAY, GATEWAY, VICTIM);
    expect(FORGER);
    assert_int_equal(fog_address_low(last.attackers.busiest.address), 0x0a000000 + FORGER);
    assert_string_equal(last.reasons[0], "claimed to be 10.0.0.1, which is at 02:00:00:00:00:01");
}

TEST(a_man_in_the_middle_with_no_true_binding_in_sight)
{
    push(0, 4, FORGER, GATEWAY, VICTIM);
    push(0, 4, FORGER, VICTIM, GATEWAY);
    expect(FORGER);
}

TEST(one_forgery_that_diverts_the_victims_traffic)
{
    browse_through(0, GATEWAY);
    push(1, 1, FORGER, GATEWAY, VICTIM);
    browse_through(2, FORGER);
    expect(FORGER);
}

TEST(endless_announcements_of_an_address_in_use)
{
    resolve(0, VICTIM, GATEWAY, GATEWAY);
    push(1, 10, FORGER, GATEWAY, ALL);
    expect(FORGER);
}

TEST(failover_is_no_forgery)
{
    resolve(0, VICTIM, GATEWAY, GATEWAY);
    resolve(0, VICTIM, BACKUP, BACKUP);
    browse_through(1, GATEWAY);
    push(5, 5, BACKUP, GATEWAY, ALL);
    browse_through(20, BACKUP);
    resolve(60, VICTIM, GATEWAY, BACKUP);
    expect(0);
}

TEST(proxy_arp_and_two_interfaces_are_no_forgery)
{
    for (int round = 0; round < 20; round++) {
        resolve(round, VICTIM, 100 + round, GATEWAY);
        resolve(round, VICTIM, 50, 50);
        resolve(round, VICTIM, 50, 51);
    }
    expect(0);
}

TEST(replies_whose_questions_were_not_captured_are_no_forgery)
{
    push(0, 20, GATEWAY, GATEWAY, VICTIM);
    push(0, 20, GATEWAY, BACKUP, VICTIM);
    expect(0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(unasked_replies_for_the_gateways_address_and_then_the_repair, set_up),
        cmocka_unit_test_setup(a_man_in_the_middle_with_no_true_binding_in_sight, set_up),
        cmocka_unit_test_setup(one_forgery_that_diverts_the_victims_traffic, set_up),
        cmocka_unit_test_setup(endless_announcements_of_an_address_in_use, set_up),
        cmocka_unit_test_setup(failover_is_no_forgery, set_up),
        cmocka_unit_test_setup(proxy_arp_and_two_interfaces_are_no_forgery, set_up),
        cmocka_unit_test_setup(replies_whose_questions_were_not_captured_are_no_forgery, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
