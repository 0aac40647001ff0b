#include "detect/dialect/dialect.h"
#include "detect/evidence/filter.h"
#include "detect/evidence/phrases.h"
#include "support/testing.h"

static void assert_phrased(unsigned witness)
{
    struct fog_feature_column columns[FOG_MOST_FEATURES];
    size_t count = fog_witness_columns(witness, FOG_OWN_DIALECT, columns);
    for (size_t i = 0; i < count; i++) {
        if (!fog_feature_phrase(fog_witness_rows(witness), columns[i].name)) {
            fail_msg("src/detect/evidence/phrases.c lacks '%s'", columns[i].name);
        }
    }
}

TEST(every_feature_has_a_phrase)
{
    for (unsigned scope = 0; scope < FOG_N_SCOPES; scope++) {
        assert_phrased(scope);
    }
    assert_phrased(FOG_WITNESS_FLOW);
}

TEST(values_read_as_people_write_them)
{
    static const struct {
        const char *rows, *feature;
        float value, usual;
        const char *text;
    } cases[] = {
        {"ports", "ports", 1000, 12, "ports tried in 2 s: 1,000 (usually 12)"},
        {"ports", "refused_share", 0.997F, 0, "attempts that were refused: 99.7% (usually 0%)"},
        {"logins", "refused_share", 0.5F, NAN, "logins that were refused: 50% (usually absent)"},
        {"client", "packet_rate", 99.7F, 0.256F, "packets a second: 100 (usually 0.26)"},
        {"flows", "dest_port", 8883, 443, "destination port: 8883 (usually 443)"},
        {"flows", "gap_mean", 0.00002F, 300, "mean gap between packets: 0.02 ms (usually 5 min)"},
        {"flows", "rst_toclient", 1, 0, "a reset from the server: yes (usually no)"},
        {NULL, "ports", -123456.7F, 0.12345F, "ports: -123,457 (usually 0.12345)"},
        {NULL, "size", NAN, 1e30F, "size: unknown (usually 1e+30)"},
    };
    struct fog_buffer text = {0};
    for (size_t i = 0; i < FOG_COUNT(cases); i++, text.size = 0) {
        struct fog_named_driver driver = {cases[i].feature, {cases[i].value, NULL}, {cases[i].usual, NULL}, 1};
        fog_driver_text(&driver, cases[i].rows, 2, &text);
        assert_string_equal(fog_buffer_text(&text), cases[i].text);
    }
    fog_buffer_free(&text);
}

TEST(a_domain_from_the_network_cannot_change_a_filter)
{
    struct fog_incident incident = {
        .destination = {.protocol = IPPROTO_UDP, .port = 53}, .domain = "x\" || ip || \".net", .last = 1};
    struct fog_buffer filter = {0};
    fog_incident_filter(&incident, &filter);
    assert_string_equal(fog_buffer_text(&filter),
                        "udp.port == 53 && frame.time_epoch >= 0.000000 && frame.time_epoch <= 0.000001");
    fog_buffer_free(&filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_feature_has_a_phrase),
        cmocka_unit_test(values_read_as_people_write_them),
        cmocka_unit_test(a_domain_from_the_network_cannot_change_a_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
