/* The network layer: IPv4, IPv6 with its extension headers, and ARP. */
#include <net/ethernet.h>
#include <net/if_arp.h>
#include <netinet/ip.h>

#include "traffic/decode/walk.h"

enum {
    IPV4_HEADER = 20,
    IPV6_HEADER = 40,
    ARP_MESSAGE = 28,
};

/* Notes that the rest of the layer is one piece of a datagram, 'offset' bytes into it.  Returns whether it is a later
 * piece, which has no more headers to read. */
static bool note_fragment(struct fog_walk *walk, uint32_t id, uint32_t offset)
{
    struct fog_packet *packet = walk->packet;
    if (!walk->quoted) {
        walk->pieces[walk->piece_count++] = (struct fog_piece){
            .datagram = {.tuple = packet->tuple, .id = id},
            .offset = offset,
            .size = fog_walk_length(walk),
        };
    }
    if (offset) {
        packet->kind = FOG_PACKET_FRAGMENT;
        packet->payload = fog_walk_length(walk);
    } else {
        walk->beyond = FOG_UNKNOWN_LENGTH;
    }
    return offset;
}

/* A host that leaves segmenting to its network card captures packets whose length is 0, or too big for the field. */
static void narrow_to_packet(struct fog_walk *walk, uint32_t stated, bool unset)
{
    uint32_t length = fog_walk_length(walk);
    fog_walk_narrow(walk, unset || length > UINT16_MAX + ETHER_CRC_LEN ? length : stated);
}

/* Consumes an authentication header or, with other units, an IPv6 extension header. */
static void skip_extension(struct fog_walk *walk)
{
    uint32_t *protocol = &walk->packet->tuple.protocol;
    size_t unit = *protocol == IPPROTO_AH ? 4 : 8;
    *protocol = fog_cursor_u8(&walk->cur);
    fog_cursor_take(&walk->cur, fog_cursor_u8(&walk->cur) * unit + 6);
}

static enum fog_skip walk_ipv4(struct fog_walk *walk)
{
    struct fog_tuple *tuple = &walk->packet->tuple;
    struct fog_cursor header;
    if (!fog_walk_header(walk, IPV4_HEADER, &header)) {
        return fog_walk_short(walk);
    }
    uint64_t fields = fog_cursor_be64(&header);
    uint32_t header_size = (fields >> 56 & 0xf) * 4;
    uint32_t length = (uint16_t)(fields >> 32);
    uint16_t id = (uint16_t)(fields >> 16), fragment = (uint16_t)fields;
    tuple->protocol = fog_cursor_be32(&header) >> 16 & 0xff;
    tuple->address[FOG_SOURCE] = fog_address_v4(fog_cursor_be32(&header));
    tuple->address[FOG_DESTINATION] = fog_address_v4(fog_cursor_be32(&header));
    if (header_size < IPV4_HEADER || (length && length < header_size)) {
        return FOG_SKIP_MALFORMED;
    }
    if (!fog_cursor_take(&walk->cur, header_size - IPV4_HEADER)) {
        return fog_walk_short(walk);
    }
    narrow_to_packet(walk, length - header_size, length == 0);
    fog_walk_identify(walk, fields << 16); /* Less the type of service, which routers rewrite. */

    if (fragment & (IP_MF | IP_OFFMASK) && note_fragment(walk, id, (fragment & IP_OFFMASK) * 8)) {
        return FOG_SKIP_NONE;
    }
    if (tuple->protocol == IPPROTO_AH) {
        skip_extension(walk);
    }
    return fog_walk_transport(walk);
}

static enum fog_skip walk_ipv6(struct fog_walk *walk)
{
    struct fog_tuple *tuple = &walk->packet->tuple;
    struct fog_cursor header;
    if (!fog_walk_header(walk, IPV6_HEADER, &header)) {
        return fog_walk_short(walk);
    }
    uint64_t fields = fog_cursor_be64(&header);
    uint32_t length = (uint16_t)(fields >> 16);
    tuple->protocol = fields >> 8 & 0xff;
    fog_cursor_copy(&header, tuple->address, sizeof tuple->address);
    narrow_to_packet(walk, length, length == 0 && tuple->protocol != IPPROTO_NONE); /* Jumbograms say 0 too. */
    fog_walk_identify(walk, fields >> 8 << 20);                                     /* Less class and hop limit. */

    for (bool fragmented = false; !walk->cur.overrun;) {
        switch (tuple->protocol) {
        case IPPROTO_HOPOPTS:
        case IPPROTO_ROUTING:
        case IPPROTO_DSTOPTS:
        case IPPROTO_AH:
            skip_extension(walk);
            break;
        case IPPROTO_FRAGMENT:
            if (fragmented) {
                return FOG_SKIP_MALFORMED;
            }
            fragmented = true;
            fields = fog_cursor_be64(&walk->cur);
            tuple->protocol = fields >> 56;
            fog_walk_identify(walk, fields);
            if (fields >> 32 & 0xfff9 && note_fragment(walk, (uint32_t)fields, fields >> 32 & 0xfff8)) {
                return FOG_SKIP_NONE;
            }
            break;
        default:
            return fog_walk_transport(walk);
        }
    }
    return fog_walk_short(walk);
}

enum fog_skip fog_walk_ip(struct fog_walk *walk)
{
    struct fog_cursor ahead = walk->cur;
    switch (fog_cursor_u8(&ahead) >> 4) {
    case 4:
        return walk_ipv4(walk);
    case 6:
        return walk_ipv6(walk);
    default:
        return ahead.overrun ? fog_walk_short(walk) : FOG_SKIP_MALFORMED;
    }
}

enum fog_skip fog_walk_arp(struct fog_walk *walk)
{
    struct fog_packet *packet = walk->packet;
    struct fog_cursor message;
    if (!fog_walk_header(walk, ARP_MESSAGE, &message)) {
        return fog_walk_short(walk);
    }
    uint64_t fields = fog_cursor_be64(&message);
    if ((uint32_t)(fields >> 16) != (ETHERTYPE_IP << 16 | ETHER_ADDR_LEN << 8 | sizeof(struct in_addr))) {
        return FOG_SKIP_MALFORMED;
    }
    uint16_t operation = (uint16_t)fields;
    struct fog_cursor sender = message;
    fog_walk_identify(walk, fog_cursor_be64(&sender) + operation);

    fog_cursor_copy(&message, &packet->arp.sender, ETHER_ADDR_LEN);
    packet->tuple.address[FOG_SOURCE] = fog_address_v4(fog_cursor_be32(&message));
    fog_cursor_take(&message, ETHER_ADDR_LEN);
    packet->tuple.address[FOG_DESTINATION] = fog_address_v4(fog_cursor_be32(&message));
    packet->tuple.protocol = FOG_PROTOCOL_ARP;
    packet->kind = FOG_PACKET_ARP;
    if (operation == ARPOP_REQUEST || operation == ARPOP_REPLY) {
        packet->role = operation == ARPOP_REQUEST ? FOG_ROLE_ASKS : FOG_ROLE_ANSWERS;
    }
    return FOG_SKIP_NONE;
}
