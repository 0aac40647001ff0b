/* sFlow v5.  Each sampled packet becomes a record, and not a packet: anyone can forge a datagram, so its handshakes and
 * hardware addresses must prove nothing. */
#include "traffic/collect/message.h"

enum {
    AGENT_IPV4 = 1,
    AGENT_IPV6 = 2,
    FLOW_SAMPLE = 1,
    EXPANDED_FLOW_SAMPLE = 3,
    RAW_HEADER = 1,
    IPV4_DATA = 3,
    IPV6_DATA = 4,
    HEADER_ETHERNET = 1,
    HEADER_IPV4 = 11,
    HEADER_IPV6 = 12,
    LINKTYPE_ETHERNET = 1,
    LINKTYPE_RAW = 101,
};

static bool read_raw_header(const struct fog_message *message, struct fog_cursor in, struct fog_record *record)
{
    uint32_t protocol = fog_cursor_be32(&in), on_wire = fog_cursor_be32(&in), stripped = fog_cursor_be32(&in);
    struct fog_cursor header = fog_cursor_part(&in, fog_cursor_be32(&in));
    if (in.overrun || (protocol != HEADER_ETHERNET && protocol != HEADER_IPV4 && protocol != HEADER_IPV6)) {
        return false;
    }
    struct fog_link_frame frame = {message->arrival, header.next, header.left, on_wire - FOG_MIN(stripped, on_wire),
                                   protocol == HEADER_ETHERNET ? LINKTYPE_ETHERNET : LINKTYPE_RAW};
    struct fog_packet packets[FOG_DECODER_BURST];
    struct fog_decoder *decoder = message->decoder->frames;
    if ((!fog_decoder_push(decoder, &frame, packets) && !fog_decoder_flush(decoder, packets)) ||
        packets->kind == FOG_PACKET_ARP) {
        return false;
    }
    record->tuple = packets->tuple;
    record->bytes[FOG_SOURCE] = packets->on_wire;
    record->payload[FOG_SOURCE] = packets->payload;
    record->tcp_flags[FOG_SOURCE] = packets->kind == FOG_PACKET_TCP ? packets->tcp.flags : 0;
    record->has_payload = true;
    record->counts_frames = protocol == HEADER_ETHERNET;
    record->to_group = fog_mac_is_group(&packets->mac[FOG_DESTINATION]);
    return true;
}

static bool read_ip_data(struct fog_cursor in, bool is_v4, struct fog_record *record)
{
    record->bytes[FOG_SOURCE] = fog_cursor_be32(&in);
    record->tuple.protocol = (uint8_t)fog_cursor_be32(&in);
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        if (is_v4) {
            record->tuple.address[side] = fog_address_v4(fog_cursor_be32(&in));
        } else {
            fog_cursor_copy(&in, &record->tuple.address[side], sizeof(struct fog_address));
        }
    }
    uint16_t source_port = fog_cursor_be32(&in), destination_port = fog_cursor_be32(&in);
    record->tcp_flags[FOG_SOURCE] = fog_cursor_be32(&in);
    fog_record_set_ports(record, source_port, destination_port);
    return !in.overrun;
}

static void read_flow_sample(const struct fog_message *message, struct fog_cursor in, bool is_expanded)
{
    fog_cursor_take(&in, is_expanded ? 12 : 8); /* The sequence number and the source. */
    uint32_t rate = fog_cursor_be32(&in);
    fog_cursor_take(&in, is_expanded ? 24 : 16); /* The pool, the drops and the interfaces. */
    const struct fog_record blank = {
        .first = message->arrival, .last = message->arrival, .packets = {1}, .sampling = rate, .has_tcp_flags = true};
    struct fog_record best = blank;
    bool is_found = false;
    for (uint32_t count = fog_cursor_be32(&in); count && !in.overrun && !best.has_payload; count--) {
        uint32_t format = fog_cursor_be32(&in);
        struct fog_cursor body = fog_cursor_part(&in, fog_cursor_be32(&in));
        struct fog_record record = blank;
        if (format == RAW_HEADER
                ? read_raw_header(message, body, &record)
                : (format == IPV4_DATA || format == IPV6_DATA) && read_ip_data(body, format == IPV4_DATA, &record)) {
            best = record;
            is_found = true;
        }
    }
    if (is_found) {
        fog_message_yield(message, &best);
    } else {
        message->decoder->totals->skipped++;
    }
}

void fog_sflow_read(struct fog_message *message, struct fog_cursor *in)
{
    uint32_t agent = fog_cursor_be32(in);
    fog_cursor_take(in, agent == AGENT_IPV4 ? 4 : agent == AGENT_IPV6 ? 16 : 0);
    fog_cursor_take(in, 12); /* The sub-agent, the sequence number and the uptime. */
    for (uint32_t count = fog_cursor_be32(in); count && !in->overrun; count--) {
        uint32_t format = fog_cursor_be32(in);
        struct fog_cursor sample = fog_cursor_part(in, fog_cursor_be32(in));
        if (!in->overrun && (format == FLOW_SAMPLE || format == EXPANDED_FLOW_SAMPLE)) {
            read_flow_sample(message, sample, format == EXPANDED_FLOW_SAMPLE);
        }
    }
    in->left = 0;
}
