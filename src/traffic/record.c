#include "traffic/record.h"

#include "base/memory.h"
#include "traffic/decode/icmp.h"
#include "traffic/flow/flow.h"
#include "traffic/service.h"

enum {
    ETHERNET_HEADER = 14,
    IPV4_HEADER = 20,
    IPV6_HEADER = 40,
    SHORT_HEADER = 8,       /* Of UDP and ICMP. */
    PADDED_TCP_HEADER = 26, /* In the shortest Ethernet frame. */
    USUAL_TCP_HEADER = 32,  /* With timestamps. */
    LONGEST_TCP_HEADER = 60,
    USUAL_LARGE_PACKET = 1400,
};

void fog_record_set_icmp(struct fog_record *record, uint8_t type, uint8_t code)
{
    struct fog_tuple *tuple = &record->tuple;
    tuple->port[FOG_SOURCE] = type;
    tuple->port[FOG_DESTINATION] = code;
    fog_icmp_role(tuple->protocol, type, &tuple->port[FOG_DESTINATION]);
}

void fog_record_set_ports(struct fog_record *record, uint16_t source, uint16_t destination)
{
    if (fog_protocol_is_icmp(record->tuple.protocol)) {
        /* Some put the type in one port and the code in the other. */
        uint16_t both =
            source && source <= UINT8_MAX && destination <= UINT8_MAX ? source << 8 | destination : destination;
        fog_record_set_icmp(record, both >> 8, both & UINT8_MAX);
    } else if (fog_protocol_has_ports(record->tuple.protocol)) {
        record->tuple.port[FOG_SOURCE] = source;
        record->tuple.port[FOG_DESTINATION] = destination;
    }
}

static uint64_t outer_headers(const struct fog_record *record)
{
    return (record->counts_frames ? ETHERNET_HEADER : 0) +
           (fog_address_is_v4(record->tuple.address) ? IPV4_HEADER : IPV6_HEADER);
}

bool fog_record_is_bare(const struct fog_record *record, unsigned side)
{
    return record->bytes[side] &&
           record->bytes[side] <=
               record->packets[side] * (outer_headers(record) + PADDED_TCP_HEADER) + record->payload[side];
}

/* TCP options vary in length, so a connection's small payloads show only by their PSH flag. */
static uint64_t estimate_payload(const struct fog_record *record, unsigned side)
{
    uint32_t protocol = record->tuple.protocol;
    uint64_t packets = record->packets[side], bytes = record->bytes[side];
    uint64_t header = outer_headers(record);
    if (protocol == IPPROTO_TCP) {
        bool pushed = (record->tcp_flags[side] & (FOG_PSH | FOG_ACK)) == (FOG_PSH | FOG_ACK);
        if (!pushed && bytes <= packets * (header + (packets > 4 ? USUAL_TCP_HEADER + 8 : LONGEST_TCP_HEADER))) {
            return 0;
        }
        header += USUAL_TCP_HEADER;
        return bytes > packets * header ? bytes - packets * header : packets;
    }
    header += protocol == IPPROTO_UDP || fog_protocol_is_icmp(protocol) ? SHORT_HEADER : 0;
    return bytes - FOG_MIN(bytes, packets * header);
}

void fog_record_complete(struct fog_record *record)
{
    record->last = FOG_MAX(FOG_MAX(record->last, record->first), 1);
    record->first = FOG_MAX(record->first, FOG_MAX(record->last - FOG_LONGEST_RECORD, 1));
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        uint64_t bytes = record->bytes[side] = FOG_MIN(record->bytes[side], FOG_MOST_COUNTED);
        uint64_t packets = FOG_MIN(record->packets[side], FOG_MOST_COUNTED >> 4);
        record->packets[side] = packets ? packets : (bytes + USUAL_LARGE_PACKET - 1) / USUAL_LARGE_PACKET;
        record->payload[side] =
            record->has_payload ? FOG_MIN(record->payload[side], FOG_MOST_COUNTED) : estimate_payload(record, side);
    }
    if (!record->packets[FOG_SOURCE] && !record->packets[FOG_DESTINATION]) {
        record->packets[FOG_SOURCE] = 1;
    }
    /* Some exporters send the field and never fill it.  Only a lone probe can really have no flags. */
    bool is_blank = !(record->tcp_flags[FOG_SOURCE] | record->tcp_flags[FOG_DESTINATION]);
    if (is_blank &&
        (record->packets[FOG_SOURCE] > 2 || record->packets[FOG_DESTINATION] || record->payload[FOG_SOURCE])) {
        record->has_tcp_flags = false;
    }
}

void fog_record_reverse(struct fog_record *record)
{
    FOG_SWAP_PAIR(record->tuple.address);
    FOG_SWAP_PAIR(record->tuple.port);
    FOG_SWAP_PAIR(record->packets);
    FOG_SWAP_PAIR(record->bytes);
    FOG_SWAP_PAIR(record->payload);
    FOG_SWAP_PAIR(record->tcp_flags);
}

/* A record unites the flags of many packets, so both ends of a finished handshake show SYN and ACK. */
static bool tcp_is_from_server(const struct fog_record *record)
{
    const uint8_t *flags = record->tcp_flags;
    bool is_two_way = record->packets[FOG_SOURCE] && record->packets[FOG_DESTINATION];
    for (int side = FOG_SOURCE; record->has_tcp_flags && side <= FOG_DESTINATION; side++) {
        bool opens = (flags[side] & (FOG_SYN | FOG_ACK)) == FOG_SYN;
        bool probes = record->packets[side] && !(flags[side] & (FOG_ACK | FOG_RST));
        bool is_refused = is_two_way && fog_record_only_resets(record, !side) && !record->payload[side] &&
                          !(flags[side] & (FOG_SYN | FOG_RST));
        if (opens || probes || is_refused) {
            return side == FOG_DESTINATION;
        }
    }
    const uint16_t *port = record->tuple.port;
    int source = fog_port_rank(port[FOG_SOURCE]), destination = fog_port_rank(port[FOG_DESTINATION]);
    if (source != destination) {
        return source > destination;
    }
    return !is_two_way && (fog_record_only_resets(record, FOG_SOURCE) || flags[FOG_SOURCE] == (FOG_SYN | FOG_ACK));
}

bool fog_record_is_from_server(const struct fog_record *record)
{
    const struct fog_tuple *tuple = &record->tuple;
    if (record->is_whole || fog_address_is_group(&tuple->address[FOG_DESTINATION])) {
        return false;
    }
    if (tuple->protocol == IPPROTO_TCP) {
        return tcp_is_from_server(record);
    }
    if (fog_protocol_is_icmp(tuple->protocol)) {
        uint16_t partner;
        return fog_icmp_role(tuple->protocol, tuple->port[FOG_SOURCE], &partner) == FOG_ROLE_ANSWERS;
    }
    return record->payload[FOG_SOURCE] && tuple->port[FOG_SOURCE] && fog_port_is_service(tuple->port[FOG_SOURCE]) &&
           !fog_port_is_service(tuple->port[FOG_DESTINATION]);
}

int fog_record_compare(const void *left, const void *right)
{
    const struct fog_record *a = left, *b = right;
    if (a->first != b->first) {
        return a->first < b->first ? -1 : 1;
    }
    return memcmp(left, right, offsetof(struct fog_record, service));
}
