#include "respond/eve.h"

#include "base/clock.h"
#include "respond/eve_alert.h"

enum { TEST_SIGNATURE = 9000000 };

json_t *fog_test_alert(const char *host)
{
    int64_t now = fog_clock_wall();
    struct fog_incident incident = {
        .id = (uint64_t)now,
        .kind = {"test", TEST_SIGNATURE, "Not Suspicious Traffic", .severity = 3},
        .destination = {.protocol = IPPROTO_TCP, .port = 9 /* Discard. */},
        .first = now,
        .last = now,
        .flows = 1,
        .packets = 1,
        .bytes = 60,
        .confidence = 1,
        .reasons = {"the operator asked for a test alert; nothing is wrong"},
    };
    struct fog_address attacker = fog_address_v4(0xc0000201), victim = fog_address_v4(0xc0000202); /* RFC 5737 */
    fog_party_add(&incident.attackers, &attacker, 1);
    fog_party_add(&incident.victims, &victim, 1);
    return fog_eve_alert(&incident, host);
}

json_t *fog_eve_health(json_t *metrics, const char *host)
{
    char time[FOG_TIME_TEXT];
    return json_pack("{ss ss ss s{ss sO}}", "timestamp", fog_time_text(fog_clock_wall(), time), "event_type", "health",
                     "host", host, "fogbell", "version", FOG_VERSION, "metrics", metrics);
}

char *fog_eve_text(const json_t *record)
{
    return json_dumps(record, JSON_COMPACT | JSON_REAL_PRECISION(12));
}

void fog_eve_add_line(struct fog_buffer *out, const json_t *record)
{
    char *text = fog_eve_text(record);
    fog_buffer_printf(out, "%s\n", text);
    free(text);
}

const char *fog_eve_type(const json_t *record)
{
    return json_object_get(record, "alert") ? "alert" : "health";
}

static json_int_t alert_number(const json_t *record, const char *name)
{
    return json_integer_value(json_object_get(json_object_get(record, "alert"), name));
}

unsigned fog_eve_severity(const json_t *record)
{
    return (unsigned)alert_number(record, "severity");
}

bool fog_eve_is_test(const json_t *record)
{
    return alert_number(record, "signature_id") == TEST_SIGNATURE;
}

uint64_t fog_eve_incident_id(const char *id)
{
    return strlen(id) == 32 ? strtoull(id + 16, NULL, 16) : 0;
}

void fog_eve_interrupt(json_t *alert)
{
    json_t *details = json_object_get(alert, "fogbell");
    json_object_set_new(details, "state", json_string("closed"));
    json_object_set_new(details, "interrupted", json_true());
}
