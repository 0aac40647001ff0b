#include "traffic/flow_row.h"

#include <math.h>

#include "base/clock.h"
#include "traffic/flow/outcome.h"
#include "traffic/protocol.h"
#include "traffic/service.h"

/* Where each group of columns starts. */
enum {
    PROTOCOL,
    SERVICE,
    PORT,
    STATE,
    DURATION,
    PACKETS,
    BYTES = PACKETS + 2,
    PAYLOAD = BYTES + 2,
    PACKET_RATE = PAYLOAD + 2,
    BYTE_RATE,
    SIZES,
    GAPS = SIZES + 2 * 4,
    FLAGS = GAPS + 4,
    TURNS = FLAGS + 2 * 6,
    SAME_REPLIES,
    TO_GROUP,
    UNREACHABLE,
    TO_HOST,
    TO_SERVICE,
    FROM_CLIENT,
    END
};

_Static_assert((int)END == FOG_FLOW_FEATURES, "the header counts the columns");

/* clang-format off */
#define NUMBER(name) {name, NULL}
#define BOTH_WAYS(name) NUMBER(name "_toserver"), NUMBER(name "_toclient")
#define SPREAD(name, way) \
    NUMBER(name "_min" way), NUMBER(name "_max" way), NUMBER(name "_mean" way), NUMBER(name "_std" way)

const struct fog_feature_column fog_flow_features[] = {
    [PROTOCOL] = {"proto", fog_protocol_names},
    [SERVICE] = {"service", fog_service_names},
    [PORT] = NUMBER("dest_port"),
    [STATE] = {"conn_state", fog_conn_state_names},
    [DURATION] = NUMBER("duration"),
    [PACKETS] = BOTH_WAYS("pkts"),
    [BYTES] = BOTH_WAYS("bytes"),
    [PAYLOAD] = BOTH_WAYS("payload"),
    [PACKET_RATE] = NUMBER("pkts_per_second"),
    [BYTE_RATE] = NUMBER("bytes_per_second"),
    [SIZES] = SPREAD("size", "_toserver"), SPREAD("size", "_toclient"),
    [GAPS] = SPREAD("gap", ""),
    [FLAGS] = BOTH_WAYS("fin"), BOTH_WAYS("syn"), BOTH_WAYS("rst"), BOTH_WAYS("psh"), BOTH_WAYS("ack"), BOTH_WAYS("urg"),
    [TURNS] = NUMBER("requests"),
    [SAME_REPLIES] = NUMBER("same_size_replies"),
    [TO_GROUP] = NUMBER("to_group"),
    [UNREACHABLE] = NUMBER("unreachable"),
    [TO_HOST] = NUMBER("recent_to_host"),
    [TO_SERVICE] = NUMBER("recent_to_service"),
    [FROM_CLIENT] = NUMBER("recent_from_client"),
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

void fog_flow_row(const struct fog_flow *flow, const struct fog_flow_detail *detail, double row[FOG_FLOW_FEATURES])
{
    uint32_t protocol = flow->tuple.protocol;
    row[PROTOCOL] = fog_protocol_code(protocol);
    row[SERVICE] = flow->service;
    row[PORT] = protocol == FOG_PROTOCOL_ARP ? NAN : (double)flow->tuple.port[FOG_SERVER];
    row[STATE] = fog_flow_conn_state(flow);

    for (int side = FOG_CLIENT; side <= FOG_SERVER; side++) {
        row[PACKETS + side] = (double)flow->packets[side];
        row[BYTES + side] = (double)flow->bytes[side];
        row[PAYLOAD + side] = (double)flow->payload[side];
        fill_spread(&row[SIZES + 4 * side], &detail->sizes[side], row[BYTES + side], flow->packets[side]);
        for (int bit = 0; 1 << bit <= FOG_URG; bit++) {
            row[FLAGS + 2 * bit + side] = protocol == IPPROTO_TCP ? (double)(flow->tcp_flags[side] >> bit & 1) : NAN;
        }
    }

    uint64_t packets = flow->packets[FOG_CLIENT] + flow->packets[FOG_SERVER];
    double duration = row[DURATION] = fog_seconds(flow->last - flow->first);
    bool has_rate = flow->last - flow->first >= FOG_MICROSECOND;
    row[PACKET_RATE] = has_rate ? (double)packets / duration : NAN;
    row[BYTE_RATE] = has_rate ? (row[BYTES + FOG_CLIENT] + row[BYTES + FOG_SERVER]) / duration : NAN;
    fill_spread(&row[GAPS], &detail->gaps, duration, packets - 1);

    row[TURNS] = flow->turns;
    row[SAME_REPLIES] = flow->same_replies;
    row[TO_GROUP] = !!(flow->signs & FOG_SIGN_TO_GROUP);
    row[UNREACHABLE] = !!(flow->signs & FOG_SIGN_UNREACHABLE);
    row[TO_HOST] = detail->to_host;
    row[TO_SERVICE] = detail->to_service;
    row[FROM_CLIENT] = detail->from_client;
}
