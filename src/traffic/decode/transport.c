/* The transport layer, where a walk ends.  Once the ports are known the packet counts, however little else was
 * captured. */
#include "traffic/content/content.h"
#include "traffic/decode/walk.h"

enum {
    TCP_HEADER = 20,
    UDP_HEADER = 8,
    SCTP_HEADER = 12,
};

void fog_walk_payload(struct fog_walk *walk, uint32_t header_left)
{
    uint32_t length = fog_walk_length(walk);
    uint32_t header_here = FOG_MIN(header_left, length);
    walk->packet->payload = length - header_here;
    walk->owed = header_left - header_here;
    fog_cursor_take(&walk->cur, header_left);
}

void fog_walk_content(struct fog_walk *walk)
{
    if (walk->cur.left && !walk->quoted) {
        fog_content_read(walk->packet, walk->cur.next, walk->cur.left);
    }
}

/* Leaves 'ahead' after the ports, and the walk before them. */
static inline bool read_ports(struct fog_walk *walk, struct fog_cursor *ahead)
{
    *ahead = fog_cursor_over(walk->cur.next, walk->cur.left);
    uint32_t ports = fog_cursor_be32(ahead);
    walk->packet->tuple.port[FOG_SOURCE] = ports >> 16;
    walk->packet->tuple.port[FOG_DESTINATION] = (uint16_t)ports;
    return !ahead->overrun;
}

static inline uint32_t read_tcp_middle(struct fog_packet *packet, struct fog_cursor *cur)
{
    uint32_t acknowledged = fog_cursor_be32(cur);
    uint16_t control = fog_cursor_be16(cur);
    if (cur->overrun) {
        return TCP_HEADER;
    }
    uint32_t header_size = (control >> 12) * 4;
    packet->kind = FOG_PACKET_TCP;
    packet->tcp.acknowledged = acknowledged;
    packet->tcp.flags = (uint8_t)control;
    packet->tcp.has_options = header_size > TCP_HEADER;
    packet->tcp.window = fog_cursor_be16(cur);
    return header_size;
}

uint32_t fog_tcp_read_middle(struct fog_packet *packet, struct fog_cursor cur)
{
    return read_tcp_middle(packet, &cur);
}

static enum fog_skip walk_tcp(struct fog_walk *walk)
{
    struct fog_packet *packet = walk->packet;
    struct fog_cursor ahead;
    if (!read_ports(walk, &ahead)) {
        return fog_walk_short(walk);
    }
    packet->tcp.sequence = fog_cursor_be32(&ahead);
    uint32_t header_size = read_tcp_middle(packet, &ahead);
    uint64_t checksum = fog_cursor_be16(&ahead);
    fog_walk_identify(walk, (uint64_t)packet->tcp.sequence << 32 | packet->tcp.acknowledged);
    fog_walk_identify(walk, checksum << 32 | (uint32_t)packet->tcp.window << 8 | packet->tcp.flags);

    fog_walk_payload(walk, header_size);
    if (header_size < TCP_HEADER || walk->owed > walk->beyond) {
        return walk->quoted ? FOG_SKIP_NONE : FOG_SKIP_MALFORMED;
    }
    if (packet->kind != FOG_PACKET_TCP && walk->piece_count) {
        packet->kind = FOG_PACKET_FRAGMENT; /* The flags are in the next one. */
    }
    fog_walk_content(walk);
    return FOG_SKIP_NONE;
}

static enum fog_skip walk_udp(struct fog_walk *walk)
{
    struct fog_cursor ahead;
    if (!read_ports(walk, &ahead) || fog_walk_length(walk) < UDP_HEADER) {
        return fog_walk_short(walk);
    }
    uint32_t length_and_checksum = fog_cursor_be32(&ahead);
    uint32_t length = length_and_checksum >> 16;
    if (length >= UDP_HEADER && fog_walk_length(walk) <= UINT16_MAX) { /* A jumbogram says 0. */
        fog_walk_narrow(walk, length);
    }
    fog_walk_identify(walk, length_and_checksum);
    fog_walk_payload(walk, UDP_HEADER);
    if (!fog_walk_udp_tunnel(walk)) {
        fog_walk_content(walk);
    }
    return FOG_SKIP_NONE;
}

static enum fog_skip walk_sctp(struct fog_walk *walk)
{
    struct fog_cursor ahead;
    if (!read_ports(walk, &ahead)) {
        return fog_walk_short(walk);
    }
    fog_walk_identify(walk, fog_cursor_be64(&ahead));
    fog_walk_payload(walk, SCTP_HEADER);
    return FOG_SKIP_NONE;
}

enum fog_skip fog_walk_transport(struct fog_walk *walk)
{
    if (walk->cur.overrun) {
        return fog_walk_short(walk);
    }
    switch (walk->packet->tuple.protocol) {
    case IPPROTO_TCP:
        return walk_tcp(walk);
    case IPPROTO_UDP:
        return walk_udp(walk);
    case IPPROTO_ICMP:
    case IPPROTO_ICMPV6:
        return fog_walk_icmp(walk);
    case IPPROTO_SCTP:
        return walk_sctp(walk);
    default:
        if (!fog_walk_ip_tunnel(walk)) {
            struct fog_cursor ahead = walk->cur;
            fog_walk_identify(walk, fog_cursor_be64(&ahead)); /* ESP's sequence number, for one. */
            fog_walk_payload(walk, 0);
        }
        return FOG_SKIP_NONE;
    }
}
