#include "base/memory.h"
#include "base/random.h"
#include "support/testing.h"
#include "traffic/content/content.h"
#include "traffic/service.h"

static struct fog_packet read_payload(int protocol, int from, int to, const void *bytes, size_t size)
{
    struct fog_packet packet = {
        .tuple = {.port = {from, to}, .protocol = protocol},
        .payload = size,
        .kind = protocol == IPPROTO_TCP   ? FOG_PACKET_TCP
                : protocol == IPPROTO_UDP ? FOG_PACKET_PLAIN
                                          : FOG_PACKET_ECHO,
    };
    fog_content_read(&packet, (const uint8_t *)bytes, size);
    return packet;
}

#define SENT(port, text) read_payload(IPPROTO_TCP, 40000, port, text, sizeof(text) - 1).content
#define REPLIED(port, text) read_payload(IPPROTO_TCP, port, 40000, text, sizeof(text) - 1).content
#define QUERY(name)                                                                                                    \
    read_payload(IPPROTO_UDP, 40000, 53, "id\1\0\0\1\0\0\0\0\0\0" name "\0\0\x10\0\1", sizeof(name) + 16)

TEST(the_same_password_has_the_same_digest_whatever_surrounds_it)
{
    uint32_t form = SENT(80, "POST /in HTTP/1.1\r\n\r\ntoken=1&user=ann&password=one").password;
    assert_int_not_equal(form, 0);
    assert_int_equal(SENT(80, "POST /in HTTP/1.1\r\n\r\ntoken=2&user=ann&password=one").password, form);
    assert_int_equal(SENT(80, "user=ann&password=one").password, form);
    assert_int_not_equal(SENT(80, "POST /in HTTP/1.1\r\n\r\ntoken=1&user=ann&password=two").password, form);
    assert_int_not_equal(SENT(80, "POST /in HTTP/1.1\r\n\r\ntoken=1&user=bob&password=one").password, form);

    uint32_t mqtt = SENT(1883, "\x10\x15\0\4MQTT\4\xc2\0\x3c\0\1a\0\1u\0\3one").password;
    assert_int_not_equal(mqtt, 0);
    assert_int_equal(SENT(1883, "\x10\x15\0\4MQTT\4\xc2\0\x3c\0\1b\0\1u\0\3one").password, mqtt);
    assert_int_not_equal(SENT(1883, "\x10\x15\0\4MQTT\4\xc2\0\x3c\0\1a\0\1u\0\3two").password, mqtt);
}

TEST(only_credentials_are_offers)
{
    assert_int_not_equal(SENT(81, "GET / HTTP/1.1\r\nauthorization: Basic YTpi\r\n\r\n").password, 0);
    assert_int_not_equal(SENT(21, "PASS secret\r\n").password, 0);
    assert_int_equal(SENT(80, "GET /password.html?bypass=1&user=ann HTTP/1.1\r\n\r\n").password, 0);
    assert_int_equal(SENT(80, "GET / HTTP/1.1\r\nAuthorization: Bearer abc\r\n\r\n").password, 0);
    assert_int_equal(SENT(1883, "\x10\x0d\0\4MQTT\4\2\0\x3c\0\1a").password, 0);
}

TEST(refusals_and_acceptances)
{
    assert_int_equal(REPLIED(21, "530 Login incorrect.\r\n").marks, FOG_MARK_REFUSAL);
    assert_int_equal(REPLIED(23, "\r\nLogin incorrect\r\nlogin: ").marks, FOG_MARK_REFUSAL);
    assert_int_equal(REPLIED(554, "RTSP/1.0 401 Unauthorized\r\n").marks, FOG_MARK_REFUSAL);
    assert_int_equal(REPLIED(1883, "\x20\2\0\5").marks, FOG_MARK_REFUSAL);
    assert_int_equal(REPLIED(1883, "\x20\2\0\0").marks, FOG_MARK_ACCEPTANCE);
    assert_int_equal(REPLIED(80, "HTTP/1.1 200 OK\r\n\r\nincorrect").marks, FOG_MARK_ACCEPTANCE);
    assert_int_equal(REPLIED(80, "HTTP/1.1 404 Not Found\r\n").marks, 0);
}

TEST(a_service_is_known_on_any_port)
{
    assert_int_equal(REPLIED(902, "SSH-2.0-OpenSSH\r\n").service, FOG_SERVICE_SSH);
    assert_int_equal(SENT(9999, "GET / HTTP/1.1\r\n\r\n").service, FOG_SERVICE_HTTP);
    assert_int_equal(SENT(9999, "hello").service, FOG_SERVICE_OTHER);
}

TEST(a_name_splits_at_its_registered_domain)
{
    struct fog_packet packet = QUERY("\4a1B2\3www\7Example\2co\2uk");
    assert_int_equal(packet.role, FOG_ROLE_ASKS);
    assert_string_equal(packet.dns.domain, "example.co.uk");
    assert_int_equal(packet.dns.type, 16);
    assert_int_equal(packet.dns.length, 7);
    assert_int_equal(packet.dns.digits, 2);
    assert_int_equal(QUERY("\4A1b2\3www\7example\2co\2uk").dns.name_digest, packet.dns.name_digest);
    assert_int_equal(QUERY("\2\xe0\xf1\7example\2co\2uk").dns.domain_digest, packet.dns.domain_digest);
    assert_string_equal(QUERY("\1a\3\x1b[m\3com").dns.domain, "?[m.com");
    assert_string_equal(QUERY("\4tool\x14"
                              "0123456789abcdef0123")
                            .dns.domain,
                        "");
}

TEST(answers_tell_the_networks_of_a_domain)
{
    static const char answer[] = "id\x81\x80\0\1\0\3\0\0\0\0\1a\3com\0\0\1\0\1"
                                 "\xc0\x0c\0\5\0\1ttl.\0\4\1b\xc0\x0e"
                                 "\xc0\x23\0\1\0\1ttl.\0\4\x0b\1\2\3"
                                 "\1b\3com\0\0\1\0\1ttl.\0\4\x0c\1\2\3";
    struct fog_packet packet = read_payload(IPPROTO_UDP, 53, 40000, answer, sizeof answer - 1);
    struct fog_address beside_first = fog_address_v4(0x0b010299), second = fog_address_v4(0x0c010203);
    assert_int_equal(packet.dns.networks[0], fog_network_digest(&beside_first));
    assert_int_equal(packet.dns.networks[1], fog_network_digest(&second));
    assert_int_equal(packet.dns.networks[2], 0);
    assert_int_equal(read_payload(IPPROTO_UDP, 53, 40000, answer, sizeof answer - 2).dns.networks[1], 0);
}

TEST(a_host_is_named_by_the_mdns_record_of_its_own_address)
{
    static const char records[] = "\0\0\x84\0\0\0\0\3\0\0\0\0"
                                  "\5other\5local\0\0\1\x80\1ttl.\0\4\x0a\0\0\7"
                                  "\5la\x1bmp\xc0\x12\0\x10\x80\1ttl.\0\1\0"
                                  "\xc0\x27\0\1\x80\1ttl.\0\4\x0a\0\0\5";
    struct fog_packet packet = {.tuple = {{fog_address_v4(0x0a000005)}, {5353, 5353}, .protocol = IPPROTO_UDP}};
    fog_content_read(&packet, (const uint8_t *)records, sizeof records - 1);
    assert_int_equal(packet.kind, FOG_PACKET_NAMING);
    assert_string_equal(packet.naming.name, "la?mp");
}

TEST(filler_is_told_from_data)
{
    const char windows[] = "abcdefghijklmnopqrstuvwabcdefghi", data[] = "0123456789abcdefGET /secret/file.txt HTTP/1.1";
    assert_int_equal(read_payload(IPPROTO_ICMP, 8, 0, windows, sizeof windows - 1).content.marks, FOG_MARK_FILLER);
    assert_int_equal(read_payload(IPPROTO_ICMP, 8, 0, data, sizeof data - 1).content.marks, 0);
}

/* The sanitizers do the checking here: each payload ends exactly where its memory does. */
TEST(no_cut_or_damaged_payload_is_read_past_its_end)
{
    static const char samples[][48] = {
        "GET /?user=a&pwd=b HTTP/1.1\r\nAuthorization: Dig",
        "\x10\x2e\0\4MQTT\5\xc6\0\x3c\1\0\0\1a\0\0\1t\0\1w\0\1u\0\1p",
        "\x30\x81\x26\2\1\1\4\6public\xa0",
        "id\1\0\0\1\0\0\0\0\0\0\3abc\7example\3com\0\0\1\0\1",
        "\0\0\0\x49\xfeSMB",
    };
    static const int ports[] = {80, 1883, 161, 53, 445};
    struct fog_random random = fog_random_start(1, 0);
    for (int round = 0; round < 50000; round++) {
        size_t which = round % 5, size = 1 + fog_random_below(&random, sizeof samples[0]);
        uint8_t *bytes = memcpy(fog_alloc(size, 1), samples[which], size);
        bytes[fog_random_below(&random, size)] = (uint8_t)fog_random_bits(&random);
        int protocol = ports[which] == 161 || ports[which] == 53 ? IPPROTO_UDP : IPPROTO_TCP;
        assert_int_not_equal(read_payload(protocol, ports[which], ports[which], bytes, size).content.digest, 0);
        free(bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_password_has_the_same_digest_whatever_surrounds_it),
        cmocka_unit_test(only_credentials_are_offers),
        cmocka_unit_test(refusals_and_acceptances),
        cmocka_unit_test(a_service_is_known_on_any_port),
        cmocka_unit_test(a_name_splits_at_its_registered_domain),
        cmocka_unit_test(answers_tell_the_networks_of_a_domain),
        cmocka_unit_test(a_host_is_named_by_the_mdns_record_of_its_own_address),
        cmocka_unit_test(filler_is_told_from_data),
        cmocka_unit_test(no_cut_or_damaged_payload_is_read_past_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
