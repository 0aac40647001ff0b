#include "decoding.h"

struct run {
    struct fog_decoder *decoder;
    struct fog_packet packets[512];
    size_t count;
};

static struct run *start(void)
{
    struct run *run = fog_alloc(1, sizeof *run);
    run->decoder = fog_decoder_new();
    return run;
}

static void push(struct run *run, int64_t time, struct bytes ip)
{
    struct fog_link_frame frame = {START + time, ip.data, ip.size, ip.size, LINK_RAW};
    size_t count = fog_decoder_push(run->decoder, &frame, run->packets + run->count);
    assert_in_range(count, 0, FOG_DECODER_BURST);
    run->count += count;
}

static void stop(struct run *run)
{
    fog_decoder_free(run->decoder);
    free(run);
}

/* Tries three fragments in each of their six orders. */
static void assert_one_datagram(const struct bytes fragments[3], uint32_t protocol, const char *from, const char *to,
                                uint32_t payload)
{
    for (int order = 0; order < 6; order++) {
        struct run *run = start();
        for (int i = 0; i < 3; i++) {
            push(run, i, fragments[(order + (order < 3 ? i : 2 * i)) % 3]);
        }
        assert_int_equal(run->count, 3);
        uint32_t sum = 0;
        for (size_t i = 0; i < run->count; i++) {
            assert_tuple(&run->packets[i].tuple, protocol, from, 40000, to, 80);
            sum += run->packets[i].payload;
        }
        assert_int_equal(sum, payload);
        stop(run);
    }
}

static void assert_split_evenly(uint8_t outer, struct bytes datagram, uint32_t inner, uint32_t payload)
{
    struct bytes fragments[3];
    for (size_t i = 0; i < 3; i++) {
        fragments[i] = ipv4_fragment(CLIENT, SERVER, outer, 7, datagram, 1480 * i, 1480);
    }
    assert_one_datagram(fragments, inner, CLIENT, SERVER, payload);
}

TEST(fragments_in_any_order_add_up_to_their_datagram)
{
    assert_split_evenly(IPPROTO_UDP, udp(40000, 80, filler(3000)), IPPROTO_UDP, 3000);
    assert_split_evenly(IPPROTO_TCP, tcp(40000, 80, FOG_ACK, 1, 1, filler(3000)), IPPROTO_TCP, 3000);
}

TEST(ipv6_fragments_too)
{
    struct bytes datagram = join(hex("1100 000000000000"), udp(40000, 80, filler(3000))), fragments[3];
    for (size_t i = 0; i < 3; i++) {
        struct bytes header = join(hex("3c00"), be(1232 * i + (i < 2), 2), hex("12345678"));
        fragments[i] =
            ipv6("2001:db8::1", "2001:db8::2", IPPROTO_FRAGMENT, join(header, slice(datagram, 1232 * i, 1232)));
    }
    assert_one_datagram(fragments, IPPROTO_UDP, "2001:db8::1", "2001:db8::2", 3000);
}

TEST(fragments_of_a_tunnel_belong_to_the_packet_inside)
{
    struct bytes inner = ipv4(CLIENT, SERVER, IPPROTO_TCP, tcp(40000, 80, FOG_ACK, 1, 1, filler(3000)));
    assert_split_evenly(IPPROTO_UDP, udp(2152, 2152, join(hex("30ff 0be0 00000001"), inner)), IPPROTO_TCP, 3000);
    struct bytes with_checksum = join(hex("0000 88be"), ethernet(ETH_P_IP, inner), filler(4));
    assert_split_evenly(IPPROTO_GRE, with_checksum, IPPROTO_TCP, 3000);
}

TEST(a_fragment_may_be_fragmented_again_by_a_tunnel)
{
    struct bytes datagram = udp(40000, 80, filler(2000));
    struct bytes first = ipv4_fragment(CLIENT, SERVER, IPPROTO_UDP, 7, datagram, 0, 1480);
    struct bytes fragments[] = {
        ipv4_fragment("172.16.0.1", "172.16.0.2", IPPROTO_IPIP, 9, first, 0, 1480),
        ipv4_fragment("172.16.0.1", "172.16.0.2", IPPROTO_IPIP, 9, first, 1480, 1480),
        between_routers(IPPROTO_IPIP, ipv4_fragment(CLIENT, SERVER, IPPROTO_UDP, 7, datagram, 1480, 1480)),
    };
    assert_one_datagram(fragments, IPPROTO_UDP, CLIENT, SERVER, 2000);
}

TEST(a_syn_split_into_tiny_fragments_is_still_a_syn)
{
    struct run *run = start();
    struct bytes syn = tcp(40000, 80, FOG_SYN, 1234, 0, filler(0));
    for (size_t offset = 0; offset < syn.size; offset += 8) {
        push(run, 0, ipv4_fragment(CLIENT, SERVER, IPPROTO_TCP, 7, syn, offset, 8));
    }
    assert_int_equal(run->count, 3);
    for (size_t i = 0; i < run->count; i++) {
        assert_tuple(&run->packets[i].tuple, IPPROTO_TCP, CLIENT, 40000, SERVER, 80);
        assert_int_equal(run->packets[i].kind, i == 1 ? FOG_PACKET_TCP : FOG_PACKET_FRAGMENT);
        assert_int_equal(run->packets[i].payload, 0);
    }
    assert_int_equal(run->packets[1].tcp.flags, FOG_SYN);
    assert_int_equal(run->packets[1].tcp.sequence, 1234);
    stop(run);
}

static struct bytes half(uint16_t id, size_t which)
{
    return ipv4_fragment(CLIENT, SERVER, IPPROTO_UDP, id, udp(40000, 80, filler(152)), 80 * which, 80);
}

TEST(a_fragment_without_its_first_is_released_without_ports)
{
    struct run *run = start();
    push(run, 0, half(7, 0));
    push(run, FOG_MINUTE, half(7, 1)); /* The id is in use again. */
    assert_int_equal(run->count, 1);
    push(run, FOG_MINUTE + 2 * FOG_SECOND, request());
    assert_int_equal(run->count, 3);
    assert_tuple(&run->packets[1].tuple, IPPROTO_UDP, CLIENT, 0, SERVER, 0);
    assert_int_equal(run->packets[1].payload, 80);
    assert_int_equal(run->packets[1].time, START + FOG_MINUTE);
    stop(run);
}

TEST(a_flood_of_later_fragments_loses_none)
{
    struct run *run = start();
    for (uint16_t i = 0; i < 300; i++) {
        push(run, 0, half(i < 200 ? i : 999, 1));
    }
    push(run, 0, half(999, 0));
    run->count += fog_decoder_flush(run->decoder, run->packets + run->count);
    assert_int_equal(run->count, 301);
    stop(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fragments_in_any_order_add_up_to_their_datagram),
        cmocka_unit_test(ipv6_fragments_too),
        cmocka_unit_test(fragments_of_a_tunnel_belong_to_the_packet_inside),
        cmocka_unit_test(a_fragment_may_be_fragmented_again_by_a_tunnel),
        cmocka_unit_test(a_syn_split_into_tiny_fragments_is_still_a_syn),
        cmocka_unit_test(a_fragment_without_its_first_is_released_without_ports),
        cmocka_unit_test(a_flood_of_later_fragments_loses_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
