#include "decoding.h"

#define MACS "020000000002 020000000001 "
#define SNAP " aaaa03000000 0800"
#define WIFI_TO_DS "0801 0000 0a0000000009 020000000001 020000000002 0000"

/* Checks that 'frame' holds the request, also as a header-only capture, and that no shorter part is misread. */
static struct fog_packet find_request(uint16_t link_type, struct bytes frame)
{
    struct fog_packet packet;
    for (size_t captured = 0; captured <= frame.size; captured++) {
        enum fog_skip skip = decode_part(link_type, frame, captured, &packet);
        if (captured >= frame.size - 100) {
            assert_int_equal(skip, FOG_SKIP_NONE);
            assert_tuple(&packet.tuple, IPPROTO_TCP, CLIENT, 40000, SERVER, 80);
            assert_int_equal(packet.tcp.flags, FOG_PSH | FOG_ACK);
            assert_int_equal(packet.payload, 100);
            assert_int_equal(packet.on_wire, frame.size);
        }
    }
    return packet;
}

TEST(every_link_layer_leads_to_the_packet)
{
    static const struct {
        uint16_t link_type;
        uint8_t sender; /* The last byte of the MAC address. */
        const char *header;
    } links[] = {
        {0, 0, "02000000"},
        {108, 0, "00000002"},
        {101, 0, ""},
        {228, 0, ""},
        {1, 1, MACS "0800"},
        {1, 1, MACS "0094" SNAP},
        {1, 1, MACS "8926 00000000 0800"},
        {1, 1, MACS "8864 1100 0001 008e 0021"},
        {1, 1, MACS "8847 00010040 00020140"},
        {1, 7, MACS "8847 00020140 00000000 020000000008 020000000007 0800"},
        {1, 7, MACS "8847 00020140 001122334455 020000000007 0800"},
        {1, 7, MACS "8847 00020140 401122334455 020000000007 0800"},
        {9, 0, "ff03 0021"},
        {9, 0, "21"},
        {51, 0, "1100 0001 008e 0021"},
        {104, 0, "0f00 0800"},
        {113, 1, "0000 0001 0006 0200000000010000 0800"},
        {276, 1, "0800 0000 00000002 0001 00 06 0200000000010000"},
        {239, 1, "02000000 0800 0100 08000100 1200 1000" MACS "0800 0000 9000 0900"},
        {239, 0, "02000000 0005 000a 00000000 0090 0009"},
        {105, 1, WIFI_TO_DS SNAP},
        {105, 1, "8882 0000 020000000002 0a0000000009 020000000001 0000 0000 00000000" SNAP},
        {105, 1, "0803 0000 0a0000000008 0a0000000009 020000000002 0000 020000000001" SNAP},
        {105, 1, "8801 0000 0a0000000009 0a0000000008 0a0000000009 0000 8000" MACS "0094" SNAP},
        {127, 1, "0000 0800 00000000" WIFI_TO_DS SNAP},
        {127, 1,
         "0000 1900 03000080 00000000 ffffffff ffffffffffffffff 20"
         "8801 0000 0a0000000009 020000000001 020000000002 0000 0000 ffff" SNAP},
        {192, 1, "0000 0c00 69000000 00000000" WIFI_TO_DS SNAP},
    };
    for (size_t i = 0; i < FOG_COUNT(links); i++) {
        struct fog_packet packet = find_request(links[i].link_type, join(hex(links[i].header), request()));
        assert_int_equal(packet.mac[FOG_SOURCE].bytes[5], links[i].sender);
    }
}

TEST(the_two_outer_tags_of_the_innermost_frame_are_kept)
{
    struct bytes tagged = join(hex(MACS "8100 e000 88a8 2064 8100 00c8 9100 012c 0800"), request());
    struct fog_packet packet = find_request(LINK_ETHERNET, tagged);
    assert_int_equal(packet.tuple.vlan[0], 100);
    assert_int_equal(packet.tuple.vlan[1], 200);

    struct bytes bridged = between_routers(IPPROTO_GRE, join(hex("0000 6558" MACS "0800"), request()));
    assert_int_equal(find_request(LINK_ETHERNET, join(hex(MACS "8100 0007 0800"), bridged)).tuple.vlan[0], 0);
}

TEST(every_tunnel_leads_to_the_packet)
{
    static const struct {
        uint8_t protocol;
        uint16_t port;
        uint32_t network;
        const char *header;
    } tunnels[] = {
        {IPPROTO_IPIP, 0, 0, ""},
        {IPPROTO_AH, 0, 0, "04 04 0000 00000001 00000001 000000000000000000000000"},
        {IPPROTO_MPLS, 0, 0, "00020140"},
        {97, 0, 0, "3000" MACS "0800"},
        {IPPROTO_GRE, 0, 0, "0000 0800"},
        {IPPROTO_GRE, 0, 0, "b000 0800 00000000 12345678 00000001"},
        {IPPROTO_GRE, 0, 0, "3081 880b 008e 0001 00000001 00000001 0021"},
        {IPPROTO_GRE, 0, 0x123456, "2000 6558 12345678" MACS "0800"},
        {IPPROTO_GRE, 0, 0, "0000 88be" MACS "0800"},
        {IPPROTO_GRE, 0, 0, "1000 88be 00000001 1000000100000000" MACS "0800"},
        {IPPROTO_GRE, 0, 0, "1000 22eb 00000001 20000001 00000000 0000 0001 0000000000000000" MACS "0800"},
        {IPPROTO_UDP, 4789, 123, "08000000 00007b00" MACS "0800"},
        {IPPROTO_UDP, 8472, 123, "88000001 00007b00" MACS "0800"},
        {IPPROTO_UDP, 6081, 9, "0200 6558 00000900 0000000100000000" MACS "0800"},
        {IPPROTO_UDP, 2152, 0, "30ff 008c 00000001"},
        {IPPROTO_UDP, 2152, 0, "34ff 0094 00000001 0000 00 85 01 1009 00"},
    };
    for (size_t i = 0; i < FOG_COUNT(tunnels); i++) {
        struct bytes inside = join(hex(tunnels[i].header), request());
        inside = tunnels[i].port ? udp(50000, tunnels[i].port, inside) : inside;
        struct bytes outers[] = {between_routers(tunnels[i].protocol, inside),
                                 ipv6("2001:db8::1", "2001:db8::2", tunnels[i].protocol, inside)};
        for (size_t k = 0; k < FOG_COUNT(outers); k++) {
            assert_int_equal(find_request(LINK_RAW, outers[k]).tuple.network, tunnels[i].network);
        }
    }
}

TEST(a_datagram_that_only_uses_a_tunnels_port_stays_udp)
{
    static const uint16_t ports[] = {2152, 4789, 6081, 8472};
    static const char *const starts[] = {"", "08000000 00007b00", "0000 6558 00000900", "30ff 0028 00000001"};
    for (size_t i = 0; i < FOG_COUNT(ports) * FOG_COUNT(starts); i++) {
        struct bytes payload = join(hex(starts[i / FOG_COUNT(ports)]), filler(40));
        uint16_t port = ports[i % FOG_COUNT(ports)];
        struct fog_packet packet = decode(LINK_RAW, ipv4(CLIENT, SERVER, IPPROTO_UDP, udp(50000, port, payload)));
        assert_tuple(&packet.tuple, IPPROTO_UDP, CLIENT, 50000, SERVER, port);
        assert_int_equal(packet.tuple.network, 0);
        assert_int_equal(packet.payload, payload.size);
        assert_false(fog_mac_is_known(&packet.mac[FOG_SOURCE]));
    }
}

TEST(tunnels_nest_to_the_stated_depth)
{
    struct bytes nested = request();
    for (int i = 0; i < FOG_MOST_TUNNELS; i++) {
        nested = between_routers(IPPROTO_IPIP, nested);
    }
    find_request(LINK_RAW, nested);
    struct fog_packet packet = decode(LINK_RAW, between_routers(IPPROTO_IPIP, nested));
    assert_tuple(&packet.tuple, IPPROTO_IPIP, "172.16.0.1", 0, "172.16.0.2", 0);
    assert_int_equal(packet.payload, request().size);
}

TEST(skipped_frames_have_their_cause)
{
    struct fog_packet packet;
    assert_int_equal(skip_of(LINK_ETHERNET, ethernet(ETH_P_LLDP, filler(50))), FOG_SKIP_NOT_IP);
    assert_int_equal(skip_of(LINK_ETHERNET, ethernet(38, join(hex("424203"), filler(35)))), FOG_SKIP_NOT_IP);
    assert_int_equal(skip_of(105, join(hex("8000"), filler(50))), FOG_SKIP_NOT_IP);
    assert_int_equal(skip_of(105, join(hex("0841"), filler(50))), FOG_SKIP_ENCRYPTED);
    assert_int_equal(skip_of(195, filler(50)), FOG_SKIP_LINK_TYPE);
    assert_int_equal(skip_of(127, join(hex("0000 0900 02000000 40" WIFI_TO_DS SNAP), request())), FOG_SKIP_MALFORMED);
    assert_int_equal(skip_of(LINK_RAW, join(hex("44"), slice(request(), 1, 999))), FOG_SKIP_MALFORMED);
    assert_int_equal(skip_of(LINK_RAW, ipv4(CLIENT, SERVER, IPPROTO_TCP, filler(3))), FOG_SKIP_MALFORMED);
    assert_int_equal(skip_of(LINK_RAW, ipv4(CLIENT, SERVER, IPPROTO_TCP, filler(20))), FOG_SKIP_MALFORMED);
    assert_int_equal(decode_part(LINK_RAW, request(), 19, &packet), FOG_SKIP_CUT);
    assert_int_equal(decode_part(LINK_RAW, request(), 23, &packet), FOG_SKIP_CUT);
    assert_int_equal(decode_part(LINK_RAW, request(), 24, &packet), FOG_SKIP_NONE);
}

TEST(offloaded_segments_take_their_length_from_the_frame)
{
    struct bytes unset = request();
    unset.data[2] = unset.data[3] = 0;
    find_request(LINK_RAW, unset);

    struct bytes big = tcp(40000, 80, FOG_ACK, 1, 1, filler(70000));
    assert_int_equal(decode(LINK_RAW, ipv4(CLIENT, SERVER, IPPROTO_TCP, big)).payload, 70000);
    struct bytes jumbogram = ipv6("2001:db8::1", "2001:db8::2", IPPROTO_HOPOPTS, join(hex("0600 c204 0001118c"), big));
    jumbogram.data[4] = jumbogram.data[5] = 0;
    assert_int_equal(decode(LINK_RAW, jumbogram).payload, 70000);
}

TEST(ipv6_extension_headers_are_passed)
{
    struct bytes headers = hex("2b00 000000000000  3c02 0400 00000000 00000000000000000000000000000000"
                               "2c00 000000000000  1100 0000 00000001");
    struct bytes inner = ipv6("2001:db8::1", "2001:db8::2", IPPROTO_HOPOPTS, join(headers, udp(7, 9, filler(30))));
    struct fog_packet packet = decode(LINK_RAW, between_routers(IPPROTO_IPV6, inner));
    assert_tuple(&packet.tuple, IPPROTO_UDP, "2001:db8::1", 7, "2001:db8::2", 9);
    assert_int_equal(packet.payload, 30);
    assert_int_equal(packet.kind, FOG_PACKET_PLAIN);
}

TEST(icmp_pairs_its_types_and_errors_name_their_cause)
{
    struct fog_packet reply = decode(LINK_RAW, ipv4(SERVER, CLIENT, IPPROTO_ICMP, hex("0000 0000 00010001 616263")));
    assert_tuple(&reply.tuple, IPPROTO_ICMP, SERVER, 0, CLIENT, 8);
    assert_int_equal(reply.kind, FOG_PACKET_ECHO);
    assert_int_equal(reply.role, FOG_ROLE_ANSWERS);
    assert_int_equal(reply.payload, 3);
    assert_int_equal(reply.content.lead, 'a');

    struct bytes refusal = ipv4(SERVER, CLIENT, IPPROTO_ICMP, join(hex("030d 0000 00000000"), slice(request(), 0, 28)));
    struct fog_packet error = decode(LINK_ETHERNET, join(hex(MACS "8100 0007 0800"), refusal));
    assert_tuple(&error.tuple, IPPROTO_ICMP, SERVER, 3, CLIENT, 13);
    assert_tuple(&error.error.quoted, IPPROTO_TCP, CLIENT, 40000, SERVER, 80);
    assert_int_equal(error.error.quoted.vlan[0], 7);
    assert_true(error.error.unreachable);

    error =
        decode(LINK_RAW, ipv4(SERVER, CLIENT, IPPROTO_ICMP, join(hex("0304 0000 000005dc"), slice(request(), 0, 22))));
    assert_false(error.error.unreachable);
    assert_int_equal(error.error.quoted.protocol, 0);
}

TEST(arp_gives_the_claimed_address)
{
    struct bytes reply = hex("0001 0800 0604 0002 020000000066 0a000001 020000000002 0a000005");
    struct fog_packet packet = decode(LINK_ETHERNET, ethernet(ETH_P_ARP, join(reply, filler(18))));
    assert_tuple(&packet.tuple, FOG_PROTOCOL_ARP, "10.0.0.1", 0, CLIENT, 0);
    assert_int_equal(packet.arp.sender.bytes[5], 0x66);
    assert_int_equal(packet.role, FOG_ROLE_ANSWERS);
    assert_int_equal(packet.payload, 0);
}

TEST(identity_survives_a_router_but_not_a_new_packet)
{
    struct bytes routed = request(), next = request();
    routed.data[8]--;
    next.data[5]++;
    uint32_t identity = decode(LINK_RAW, request()).identity;
    assert_int_equal(decode(LINK_ETHERNET, ethernet(ETH_P_IP, routed)).identity, identity);
    assert_int_not_equal(decode(LINK_RAW, next).identity, identity);
}

TEST(a_packet_out_of_a_tunnel_says_so)
{
    assert_true(decode(LINK_RAW, between_routers(IPPROTO_IPIP, request())).is_tunnelled);
    assert_false(decode(LINK_ETHERNET, ethernet(ETH_P_MPLS_UC, join(hex("00001140"), request()))).is_tunnelled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_packet_out_of_a_tunnel_says_so),
        cmocka_unit_test(every_link_layer_leads_to_the_packet),
        cmocka_unit_test(the_two_outer_tags_of_the_innermost_frame_are_kept),
        cmocka_unit_test(every_tunnel_leads_to_the_packet),
        cmocka_unit_test(a_datagram_that_only_uses_a_tunnels_port_stays_udp),
        cmocka_unit_test(tunnels_nest_to_the_stated_depth),
        cmocka_unit_test(skipped_frames_have_their_cause),
        cmocka_unit_test(offloaded_segments_take_their_length_from_the_frame),
        cmocka_unit_test(ipv6_extension_headers_are_passed),
        cmocka_unit_test(icmp_pairs_its_types_and_errors_name_their_cause),
        cmocka_unit_test(arp_gives_the_claimed_address),
        cmocka_unit_test(identity_survives_a_router_but_not_a_new_packet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
