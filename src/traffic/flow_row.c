#include "traffic/flow_row.h"

#include <math.h>

#include "base/clock.h"
#include "traffic/flow/outcome.h"
#include "traffic/protocol.h"
#include "traffic/service.h"

/* clang-format off */
#define NUMBER(name) {name, NULL}
#define BOTH_WAYS(name) NUMBER(name "_toserver"), NUMBER(name "_toclient")
#define SPREAD(name, way) \
    NUMBER(name "_min" way), NUMBER(name "_max" way), NUMBER(name "_mean" way), NUMBER(name "_std" way)

const struct fog_feature_column fog_flow_features[] = {
    [FOG_FEATURE_PROTOCOL] = {"proto", fog_protocol_names},
    [FOG_FEATURE_SERVICE] = {"service", fog_service_names},
    [FOG_FEATURE_PORT] = NUMBER("dest_port"),
    [FOG_FEATURE_STATE] = {"conn_state", fog_conn_state_names},
    [FOG_FEATURE_DURATION] = NUMBER("duration"),
    [FOG_FEATURE_PACKETS] = BOTH_WAYS("pkts"),
    [FOG_FEATURE_BYTES] = BOTH_WAYS("bytes"),
    [FOG_FEATURE_PAYLOAD] = BOTH_WAYS("payload"),
    [FOG_FEATURE_PACKET_RATE] = NUMBER("pkts_per_second"),
    [FOG_FEATURE_BYTE_RATE] = NUMBER("bytes_per_second"),
    [FOG_FEATURE_SIZES] = SPREAD("size", "_toserver"), SPREAD("size", "_toclient"),
    [FOG_FEATURE_GAPS] = SPREAD("gap", ""),
    [FOG_FEATURE_FLAGS] = BOTH_WAYS("fin"), BOTH_WAYS("syn"), BOTH_WAYS("rst"), BOTH_WAYS("psh"), BOTH_WAYS("ack"), BOTH_WAYS("urg"),
    [FOG_FEATURE_TURNS] = NUMBER("requests"),
    [FOG_FEATURE_SAME_REPLIES] = NUMBER("same_size_replies"),
    [FOG_FEATURE_TO_GROUP] = NUMBER("to_group"),
    [FOG_FEATURE_UNREACHABLE] = NUMBER("unreachable"),
    [FOG_FEATURE_TO_HOST] = NUMBER("recent_to_host"),
    [FOG_FEATURE_TO_SERVICE] = NUMBER("recent_to_service"),
    [FOG_FEATURE_FROM_CLIENT] = NUMBER("recent_from_client"),
};
/* clang-format on */

/* The running mean is only a float, so the mean is taken from the exact 'sum'. */
static void fill_spread(double *columns, const struct fog_spread *spread, double sum, uint64_t count)
{
    columns[0] = count ? spread->least : NAN;
    columns[1] = count ? spread->most : NAN;
    columns[2] = count ? sum / (double)count : NAN;
    columns[3] = count ? sqrt(fmax(spread->squares, 0) / (double)count) : NAN;
}

static void forget(double *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        columns[i] = NAN;
    }
}

/* Means follow from the totals, and the rest of a spread does not. */
static void forget_unseen(const struct fog_flow *flow, double *row)
{
    for (double *spread = &row[FOG_FEATURE_SIZES]; spread <= &row[FOG_FEATURE_GAPS]; spread += 4) {
        spread[0] = spread[1] = spread[3] = NAN;
    }
    row[FOG_FEATURE_TURNS] = row[FOG_FEATURE_SAME_REPLIES] = NAN;
    row[FOG_FEATURE_UNREACHABLE] = row[FOG_FEATURE_UNREACHABLE] ? 1 : NAN;
    if (!fog_flow_has_state(flow)) {
        row[FOG_FEATURE_STATE] = NAN;
        forget(&row[FOG_FEATURE_FLAGS], FOG_FEATURE_TURNS - FOG_FEATURE_FLAGS);
    }
}

const char *fog_flow_feature_doubt(size_t column, unsigned lacks)
{
    bool is_size = column >= FOG_FEATURE_SIZES && column < FOG_FEATURE_GAPS,
         is_payload = column == FOG_FEATURE_PAYLOAD || column == FOG_FEATURE_PAYLOAD + 1;
    bool is_bytes =
        is_size || column == FOG_FEATURE_BYTES || column == FOG_FEATURE_BYTES + 1 || column == FOG_FEATURE_BYTE_RATE;
    bool is_of_flags = column == FOG_FEATURE_STATE || (column >= FOG_FEATURE_FLAGS && column < FOG_FEATURE_TURNS);
    if (lacks & FOG_LACKS_PACKETS && column >= FOG_FEATURE_SIZES && !is_of_flags && column != FOG_FEATURE_TO_GROUP &&
        column < FOG_FEATURE_TO_HOST && (column >= FOG_FEATURE_FLAGS || (column - FOG_FEATURE_SIZES) % 4 != 2)) {
        return "is missing, since records do not show single packets";
    }
    if (lacks & (FOG_LACKS_FLAGS | FOG_LACKS_UNSAMPLED) && is_of_flags) {
        return "is missing where records do not show all of TCP's flags";
    }
    if (lacks & FOG_LACKS_UNSAMPLED && column >= FOG_FEATURE_DURATION && column != FOG_FEATURE_TO_GROUP) {
        return "is approximated from a sample of the packets";
    }
    if (lacks & FOG_LACKS_PAYLOAD && is_payload) {
        return "is approximated as the record's bytes less the usual headers";
    }
    if (lacks & (FOG_LACKS_PAYLOAD | FOG_LACKS_FRAMES) &&
        (column == FOG_FEATURE_DURATION || column >= FOG_FEATURE_TO_HOST)) {
        return "is approximated, since the source cuts flows by timeouts of its own";
    }
    return lacks & FOG_LACKS_FRAMES && is_bytes ? "is approximated without the link layer's headers" : NULL;
}

void fog_flow_row(const struct fog_flow *flow, const struct fog_flow_detail *detail, double row[FOG_FLOW_FEATURES])
{
    uint32_t protocol = flow->tuple.protocol;
    row[FOG_FEATURE_PROTOCOL] = fog_protocol_code(protocol);
    row[FOG_FEATURE_SERVICE] = flow->service;
    row[FOG_FEATURE_PORT] = protocol == FOG_PROTOCOL_ARP ? NAN : (double)flow->tuple.port[FOG_SERVER];
    row[FOG_FEATURE_STATE] = fog_flow_conn_state(flow);

    for (int side = FOG_CLIENT; side <= FOG_SERVER; side++) {
        row[FOG_FEATURE_PACKETS + side] = (double)flow->packets[side];
        row[FOG_FEATURE_BYTES + side] = (double)flow->bytes[side];
        row[FOG_FEATURE_PAYLOAD + side] = (double)flow->payload[side];
        fill_spread(&row[FOG_FEATURE_SIZES + 4 * side], &detail->sizes[side], row[FOG_FEATURE_BYTES + side],
                    flow->packets[side]);
        for (int bit = 0; 1 << bit <= FOG_URG; bit++) {
            row[FOG_FEATURE_FLAGS + 2 * bit + side] =
                protocol == IPPROTO_TCP ? (double)(flow->tcp_flags[side] >> bit & 1) : NAN;
        }
    }

    uint64_t packets = flow->packets[FOG_CLIENT] + flow->packets[FOG_SERVER];
    double duration = row[FOG_FEATURE_DURATION] = fog_seconds(flow->last - flow->first);
    bool has_rate = flow->last - flow->first >= FOG_MICROSECOND;
    row[FOG_FEATURE_PACKET_RATE] = has_rate ? (double)packets / duration : NAN;
    row[FOG_FEATURE_BYTE_RATE] =
        has_rate ? (row[FOG_FEATURE_BYTES + FOG_CLIENT] + row[FOG_FEATURE_BYTES + FOG_SERVER]) / duration : NAN;
    fill_spread(&row[FOG_FEATURE_GAPS], &detail->gaps, duration, packets - 1);

    row[FOG_FEATURE_TURNS] = flow->turns;
    row[FOG_FEATURE_SAME_REPLIES] = flow->same_replies;
    row[FOG_FEATURE_TO_GROUP] = !!(flow->signs & FOG_SIGN_TO_GROUP);
    row[FOG_FEATURE_UNREACHABLE] = !!(flow->signs & FOG_SIGN_UNREACHABLE);
    row[FOG_FEATURE_TO_HOST] = detail->to_host;
    row[FOG_FEATURE_TO_SERVICE] = detail->to_service;
    row[FOG_FEATURE_FROM_CLIENT] = detail->from_client;
    if (flow->lacks) {
        forget_unseen(flow, row);
    }
}
