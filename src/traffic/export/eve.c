/* The record has one fixed shape and is written millions of times, so it is put together without a JSON tree. */
#include "base/clock.h"
#include "base/digits.h"
#include "traffic/export/community_id.h"
#include "traffic/export/record.h"
#include "traffic/export/times.h"
#include "traffic/flow/outcome.h"
#include "traffic/protocol.h"
#include "traffic/service.h"

enum { LONGEST_LINE = 2048 };

/* 'lead' is what goes before the value: punctuation and a name. */
static inline char *write_number(char *to, const char *lead, uint64_t number)
{
    return fog_digits(mempcpy(to, lead, strlen(lead)), number);
}

static inline char *write_text(char *to, const char *lead, const char *text)
{
    to = mempcpy(to, lead, strlen(lead));
    *to = '"';
    to = stpcpy(to + 1, text);
    *to = '"';
    return to + 1;
}

static inline char *write_time(char *to, const char *lead, int64_t time)
{
    to = mempcpy(to, lead, strlen(lead));
    *to = '"';
    to = fog_export_time(to + 1, time);
    *to = '"';
    return to + 1;
}

static char *write_tuple(char *to, const struct fog_tuple *tuple, uint16_t community_seed)
{
    char text[FOG_ADDRESS_TEXT];
    to = stpcpy(to, ",\"vlan\":[");
    for (int i = 0; i < 2 && tuple->vlan[i]; i++) {
        to = write_number(to, i ? "," : "", tuple->vlan[i]);
    }
    to = write_text(to, "],\"src_ip\":", fog_address_text(&tuple->address[FOG_CLIENT], text));
    to = write_number(to, ",\"src_port\":", tuple->port[FOG_CLIENT]);
    to = write_text(to, ",\"dest_ip\":", fog_address_text(&tuple->address[FOG_SERVER], text));
    to = write_number(to, ",\"dest_port\":", tuple->port[FOG_SERVER]);
    to = write_text(to, ",\"proto\":", fog_protocol_text(tuple->protocol, text));
    if (fog_protocol_is_icmp(tuple->protocol)) {
        to = write_number(to, ",\"icmp_type\":", tuple->port[FOG_CLIENT]);
    }
    if (*fog_community_id(tuple, community_seed, text)) {
        to = write_text(to, ",\"community_id\":", text);
    }
    return to;
}

void fog_export_eve(struct fog_buffer *out, const struct fog_flow *flow, uint16_t community_seed)
{
    char *to = fog_buffer_room(out, LONGEST_LINE);
    to = write_time(to, "{\"timestamp\":", flow->last);
    to = write_text(to, ",\"event_type\":", "flow");
    to = write_tuple(to, &flow->tuple, community_seed);

    to = write_number(to, ",\"flow\":{\"pkts_toserver\":", flow->packets[FOG_CLIENT]);
    to = write_number(to, ",\"pkts_toclient\":", flow->packets[FOG_SERVER]);
    to = write_number(to, ",\"bytes_toserver\":", flow->bytes[FOG_CLIENT]);
    to = write_number(to, ",\"bytes_toclient\":", flow->bytes[FOG_SERVER]);
    to = write_time(to, ",\"start\":", flow->first);
    to = write_time(to, ",\"end\":", flow->last);
    to = write_number(to, ",\"age\":", (flow->last - flow->first) / FOG_SECOND);

    to = stpcpy(to, "},\"fogbell\":{");
    if (fog_flow_has_state(flow)) {
        to = stpcpy(write_text(to, "\"conn_state\":", fog_conn_state_names[fog_flow_conn_state(flow)]), ",");
    }
    to = write_text(to, "\"service\":", fog_service_names[flow->service]);
    to = write_number(to, ",\"payload_toserver\":", flow->payload[FOG_CLIENT]);
    to = write_number(to, ",\"payload_toclient\":", flow->payload[FOG_SERVER]);
    if (flow->tuple.network) {
        to = write_number(to, ",\"network\":", flow->tuple.network);
    }
    out->size = (size_t)(stpcpy(to, "}}\n") - out->bytes);
}
