#include <stdio.h>

#include "support/testing.h"
#include "traffic/anonymize/anonymizer.h"

/* The key of the sample that comes with Crypto-PAn. */
static const uint8_t key[] = {21,  34,  23,  141, 51,  164, 207, 128, 19, 10, 91, 22, 73, 144, 125, 16,
                              216, 152, 143, 131, 121, 121, 101, 39,  98, 87, 76, 45, 42, 132, 34,  2};

static struct fog_anonymizer *with_sample_key(void)
{
    struct fog_error err;
    struct fog_anonymizer *anonymizer = fog_anonymizer_open(scratch_file(key, sizeof key), &err);
    assert_non_null(anonymizer);
    return anonymizer;
}

static void assert_becomes(const char *text, unsigned names, const char *expected)
{
    struct fog_anonymizer *anonymizer = with_sample_key();
    struct fog_buffer out = {0};
    fog_anonymize_text(anonymizer, text, names, &out);
    assert_string_equal(fog_buffer_text(&out), expected);
    fog_buffer_free(&out);
    fog_anonymizer_free(anonymizer);
}

/* IPv4 from the authors' sample trace, and IPv6 from Yawning Angel's implementation. */
TEST(addresses_match_the_published_vectors)
{
    assert_becomes("128.11.68.132 129.118.74.4 141.223.7.43 192.102.249.13 64.14.118.196", 0,
                   "135.242.180.132 134.136.186.123 141.167.8.160 252.138.62.131 0.255.183.58");
    assert_becomes("::1 2001:db8::1 2001:db8::2", 0,
                   "78ff:f001:9fc0:20df:8380:b1f1:704:ed 4401:2bc:603f:d91d:27f:ff8e:e6f1:dc1e "
                   "4401:2bc:603f:d91d:27f:ff8e:e6f1:dc1c");
}

TEST(addresses_are_found_among_other_words)
{
    assert_becomes("to 128.11.68.132:80, ip.src==129.118.74.4. At:141.223.7.43/32 [2001:db8::1]:53", 0,
                   "to 135.242.180.132:80, ip.src==134.136.186.123. At:141.167.8.160/32 "
                   "[4401:2bc:603f:d91d:27f:ff8e:e6f1:dc1e]:53");
    const char *plain = "1.5 MB, 1,000 ports: at 2026-03-01T10:00:02.120000+0000.";
    assert_becomes(plain, FOG_NAMES_DOTTED | FOG_NAMES_QUOTED, plain);
}

TEST(a_record_gives_away_nothing_even_in_members_that_are_not_known)
{
    json_t *record =
        json_loads("{\"kind\":\"tunnel\",\"id\":\"5ec7e7\",\"device\":{\"name\":\"Secret Cam\","
                   "\"mac\":\"00:1b:5e:c7:e7:01\"},\"novel\":[{\"x\":\"secret\",\"y\":\"128.11.68.132\"}],"
                   "\"reasons\":[\"asked Secret.example. for \\\"a \\\"secret\\\" b\\\"\",\"cut \\\"secret\"],"
                   "\"filter\":\"dns.qry.name contains \\\"secret.example\\\"\",\"flows\":7}",
                   0, NULL);
    struct fog_anonymizer *anonymizer = with_sample_key();
    json_t *result = fog_anonymize_record(anonymizer, record);
    char *text = json_dumps(result, JSON_COMPACT), filter[80];
    assert_null(strcasestr(text, "secret"));
    assert_null(strstr(text, "5ec7e7"));
    assert_null(strstr(text, "5e:c7"));
    assert_non_null(strstr(text, "\"kind\":\"tunnel\""));
    assert_non_null(strstr(text, "\"y\":\"135.242.180.132\""));
    struct fog_token domain = fog_anonymize_name(anonymizer, fog_span_of("SECRET.example"));
    snprintf(filter, sizeof filter, "dns.qry.name contains \"%s\"", domain.text);
    assert_string_equal(json_string_value(json_object_get(result, "filter")), filter);
    assert_non_null(strstr(json_string_value(json_array_get(json_object_get(result, "reasons"), 0)), domain.text));
    free(text);
    json_decref(result);
    fog_anonymizer_free(anonymizer);
}

TEST(a_range_and_an_id_can_be_had_back_with_the_key)
{
    struct fog_anonymizer *anonymizer = with_sample_key();
    char text[FOG_PREFIX_TEXT];
    assert_string_equal(fog_reveal_prefix(anonymizer, "135.242.180.132", text), "128.11.68.132");
    assert_string_equal(fog_reveal_prefix(anonymizer, "135.242.180.0/24", text), "128.11.68.0/24");
    assert_string_equal(fog_reveal_prefix(anonymizer, "4401:2bc:603f:d91d:27f:ff8e:e6f1:dc1e", text), "2001:db8::1");
    const char *id = "0123456789abcdef00000000000000ff";
    struct fog_token hidden = fog_anonymize_id(anonymizer, id);
    assert_string_not_equal(hidden.text, id);
    assert_string_equal(fog_reveal_id(anonymizer, hidden.text).text, id);
    fog_anonymizer_free(anonymizer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_match_the_published_vectors),
        cmocka_unit_test(addresses_are_found_among_other_words),
        cmocka_unit_test(a_record_gives_away_nothing_even_in_members_that_are_not_known),
        cmocka_unit_test(a_range_and_an_id_can_be_had_back_with_the_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
