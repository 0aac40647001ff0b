#include "respond/eve_alert.h"

#include <inttypes.h>

#include "base/hash.h"
#include "detect/devices/describe.h"
#include "detect/evidence/filter.h"
#include "traffic/flow/outcome.h"

static json_t *addresses_of(const struct fog_party *party)
{
    json_t *list = json_array();
    for (size_t i = 0; i < party->busiest.count; i++) {
        char text[FOG_ADDRESS_TEXT];
        json_array_append_new(list, json_string(fog_address_text(&party->busiest.address[i], text)));
    }
    return list;
}

static json_t *id_of(const struct fog_incident *incident, const char *host)
{
    return json_sprintf("%016" PRIx64 "%016" PRIx64, fog_hash(host, strlen(host), 0), incident->id);
}

static json_t *reasons_of(const struct fog_incident *incident)
{
    json_t *reasons = json_array();
    for (size_t i = 0; i < FOG_MOST_REASONS && incident->reasons[i][0]; i++) {
        json_array_append_new(reasons, json_string(incident->reasons[i]));
    }
    struct fog_buffer lines = {0};
    fog_evidence_lines(&incident->evidence, "", &lines);
    for (const char *line = fog_buffer_text(&lines); *line; line = strchr(line, '\n') + 1) {
        json_array_append_new(reasons, json_stringn(line, strcspn(line, "\n")));
    }
    fog_buffer_free(&lines);
    return reasons;
}

static json_t *sample_of(const struct fog_flow_sample *sample)
{
    char client[FOG_ADDRESS_TEXT], server[FOG_ADDRESS_TEXT], protocol[FOG_PROTOCOL_TEXT], start[FOG_TIME_TEXT];
    /* clang-format off */
    return json_pack("{ss si ss si ss ss sI sI ss*}",
        "src_ip", fog_address_text(&sample->address[FOG_CLIENT], client),
        "src_port", sample->port[FOG_CLIENT],
        "dest_ip", fog_address_text(&sample->address[FOG_SERVER], server),
        "dest_port", sample->port[FOG_SERVER],
        "proto", fog_protocol_text(sample->protocol, protocol),
        "start", fog_time_text(sample->first, start),
        "packets", (json_int_t)sample->packets,
        "bytes", (json_int_t)sample->bytes,
        "state", sample->state < 0 ? NULL : fog_conn_state_names[sample->state]);
    /* clang-format on */
}

/* What lets an analyst check the incident, as far as it is known. */
static json_t *with_grounds(json_t *details, const struct fog_incident *incident)
{
    json_t *samples = incident->n_samples ? json_array() : NULL;
    for (size_t i = 0; i < incident->n_samples; i++) {
        json_array_append_new(samples, sample_of(&incident->samples[i]));
    }
    json_t *evidence = fog_evidence_json(&incident->evidence);
    json_object_set_new(evidence, "ranges", fog_ranges_json(&incident->ranges));
    struct fog_buffer filter = {0};
    fog_incident_filter(incident, &filter);
    json_object_update_new(details, json_pack("{so* so* ss}", "evidence", evidence, "samples", samples, "filter",
                                              fog_buffer_text(&filter)));
    fog_buffer_free(&filter);
    return details;
}

static json_t *device_of(const struct fog_device_label *device)
{
    char text[FOG_ADDRESS_TEXT];
    json_t *object = json_pack("{ss}", "ip", fog_address_text(&device->address, text));
    fog_describe_identity(object, &device->mac, device->name);
    return object;
}

static json_t *details_of(const struct fog_incident *incident, const char *host)
{
    char first[FOG_TIME_TEXT], last[FOG_TIME_TEXT], mac[FOG_ADDRESS_TEXT];
    bool by_mac = fog_mac_is_known(&incident->attacker_mac);
    /* clang-format off */
    return json_pack("{so ss ss so sI so sI ss ss sI sI sI sf so so* ss*}",
        "id", id_of(incident, host),
        "state", incident->is_open ? "open" : "closed",
        "kind", incident->kind.name,
        "attackers", by_mac ? json_pack("[s]", fog_mac_text(&incident->attacker_mac, mac)) : addresses_of(&incident->attackers),
        "attacker_count", (json_int_t)(by_mac ? 1 : fog_party_count(&incident->attackers, incident->flows)),
        "victims", addresses_of(&incident->victims),
        "victim_count", (json_int_t)fog_party_count(&incident->victims, incident->flows),
        "first", fog_time_text(incident->first, first),
        "last", fog_time_text(incident->last, last),
        "flows", (json_int_t)incident->flows,
        "packets", (json_int_t)incident->packets,
        "bytes", (json_int_t)incident->bytes,
        "confidence", round(100.0 * incident->confidence) / 100,
        "reasons", reasons_of(incident),
        "device", incident->device.is_known ? device_of(&incident->device) : NULL,
        "vertical", incident->vertical[0] ? incident->vertical : NULL);
    /* clang-format on */
}

json_t *fog_eve_alert(const struct fog_incident *incident, const char *host)
{
    const struct fog_kind *kind = &incident->kind;
    const struct fog_destination *to = &incident->destination;
    char time[FOG_TIME_TEXT], attacker[FOG_ADDRESS_TEXT], victim[FOG_ADDRESS_TEXT], protocol[FOG_PROTOCOL_TEXT];
    /* clang-format off */
    return json_pack("{ss ss ss ss ss so* ss s{ss si sI si so ss si} so}",
        "timestamp", fog_time_text(incident->first, time),
        "event_type", "alert",
        "host", host,
        "src_ip", fog_address_text(incident->attackers.busiest.address, attacker),
        "dest_ip", fog_address_text(incident->victims.busiest.address, victim),
        "dest_port", fog_destination_has_port(to) ? json_integer(to->port) : NULL,
        "proto", fog_protocol_text(to->protocol, protocol),
        "alert",
            "action", "allowed",
            "gid", 1,
            "signature_id", (json_int_t)kind->signature_id,
            "rev", 1,
            "signature", json_sprintf("fogbell: %s", kind->name),
            "category", kind->category,
            "severity", kind->severity,
        "fogbell", with_grounds(details_of(incident, host), incident));
    /* clang-format on */
}
