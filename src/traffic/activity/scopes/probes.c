#include "traffic/activity/scopes/probes.h"

#include "base/phrase.h"

enum { NEXT_DOOR = 4 }; /* Scanners skip the places that have already answered. */

static bool is_icmp_request(const struct fog_tuple *tuple)
{
    enum { TIMESTAMP = 13, MASK = 17 };
    return fog_tuple_is_echo(tuple) || fog_tuple_is_solicitation(tuple) || tuple->port[FOG_CLIENT] == TIMESTAMP ||
           tuple->port[FOG_CLIENT] == MASK;
}

enum fog_concern fog_probes_concern(const struct fog_event *event)
{
    const struct fog_flow *flow = event->flow;
    bool was_probe = (flow->facts | flow->previous) & FOG_FLOW_WASTED;
    /* Every device checks from 0.0.0.0 that its new address is free, and all at once after a power cut. */
    bool is_from_nobody = (flow->tuple.protocol == FOG_PROTOCOL_ARP || fog_tuple_is_solicitation(&flow->tuple)) &&
                          !fog_address_low(&flow->tuple.address[FOG_CLIENT]);
    if (event->actor != FOG_CLIENT || is_from_nobody || !(event->is_new || was_probe) ||
        (fog_protocol_is_icmp(flow->tuple.protocol) && !is_icmp_request(&flow->tuple))) {
        return FOG_IGNORE;
    }
    return fog_event_is_new_probe(event) ? FOG_CREATE : FOG_UPDATE;
}

enum fog_standing fog_probes_add(const struct fog_window *window, const struct fog_event *event, uint32_t place)
{
    const struct fog_flow *flow = event->flow;
    float *sum = window->sum;
    sum[FOG_PROBES_FAILED] += fog_event_change(event, FOG_FLOW_FAILED);
    sum[FOG_PROBES_REFUSED] += fog_event_change(event, FOG_FLOW_REFUSED);
    sum[FOG_PROBES_STRAY] += fog_event_change(event, FOG_FLOW_STRAY);
    if (!(flow->facts & FOG_FLOW_WASTED)) {
        sum[FOG_OTHER_FLOWS]++;
        return FOG_UNCOUNTED;
    }
    sum[FOG_PROBE_PACKETS] += (float)flow->news.packets[FOG_CLIENT];
    sum[FOG_PROBE_PAYLOAD] += (float)flow->news.payload[FOG_CLIENT];
    if (event->is_new) {
        struct fog_probe_memory *last = window->memory;
        uint32_t size = flow->news.payload[FOG_CLIENT] / FOG_MAX(flow->news.packets[FOG_CLIENT], 1);
        sum[FOG_PROBES]++;
        sum[FOG_PROBES_BARE] += fog_event_change(event, FOG_FLOW_BARE);
        sum[FOG_PROBES_FAMILIAR] += event->familiar;
        sum[FOG_PROBES_IN_ORDER] += place != last->place && place - last->place + NEXT_DOOR <= 2 * NEXT_DOOR;
        sum[FOG_PROBES_SAME_SIZE] += size == last->size;
        *last = (struct fog_probe_memory){place, size};
    }
    return FOG_SUSPECT;
}

void fog_probes_describe(const struct fog_window *window, struct fog_features *row)
{
    const float *sum = window->sum;
    float probes = sum[FOG_PROBES];
    fog_feature(row, "span", window->span);
    fog_feature(row, "probes", probes);
    fog_feature(row, "probe_share", fog_share(probes, probes + sum[FOG_OTHER_FLOWS]));
    fog_feature(row, "failed_share",
                fog_unless(window, FOG_LACKS_UNSAMPLED, fog_share(sum[FOG_PROBES_FAILED], probes)));
    fog_feature(row, "refused_share",
                fog_unless(window, FOG_LACKS_OUTCOME, fog_share(sum[FOG_PROBES_REFUSED], probes)));
    fog_feature(row, "stray_share", fog_unless(window, FOG_LACKS_OUTCOME, fog_share(sum[FOG_PROBES_STRAY], probes)));
    fog_feature(row, "bare_share", fog_share(sum[FOG_PROBES_BARE], probes));
    fog_feature(row, "familiar_share", fog_share(sum[FOG_PROBES_FAMILIAR], probes));
    fog_feature(row, "in_order_share", fog_share(sum[FOG_PROBES_IN_ORDER], probes));
    fog_feature(row, "same_size_share", fog_share(sum[FOG_PROBES_SAME_SIZE], probes));
    fog_feature(row, "packets_per_probe",
                fog_unless(window, FOG_LACKS_UNSAMPLED, fog_per(sum[FOG_PROBE_PACKETS], probes)));
    fog_feature(row, "payload_per_packet", fog_per(sum[FOG_PROBE_PAYLOAD], sum[FOG_PROBE_PACKETS]));
}

void fog_probes_explain(const struct fog_window *window, struct fog_buffer *lines)
{
    const float *sum = window->sum;
    if (window->sight.lacks & FOG_LACKS_UNSAMPLED) {
        fog_buffer_printf(lines, "judged from one packet in %u\n", window->sight.sampling);
        return;
    }
    float probes = sum[FOG_PROBES], refused = sum[FOG_PROBES_REFUSED];
    float unanswered = sum[FOG_PROBES_FAILED] - refused, accepted = probes - sum[FOG_PROBES_FAILED];
    float most = FOG_MAX(refused, FOG_MAX(unanswered, accepted));
    fog_buffer_printf(lines, "%s of %s attempts %s\n", fog_phrase_count(FOG_MIN(most, probes)).text,
                      fog_phrase_count(probes).text,
                      most == refused      ? "were refused"
                      : most == unanswered ? "got no answer"
                                           : "were accepted and then not used");
}
