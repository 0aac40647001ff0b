/* Tunnels.  A tunnel is opened on trial: unless a packet decodes inside, the outer packet stands as it was.  So
 * keep-alives, and datagrams that only happen to use a tunnel's port, are ordinary traffic. */
#include <linux/if_ether.h>

#include "traffic/decode/walk.h"

enum {
    PROTOCOL_ETHERIP = 97,
    PORT_GTP_USER = 2152,
    PORT_VXLAN = 4789,
    PORT_GENEVE = 6081,
    PORT_VXLAN_LINUX = 8472,
    GRE_PPP = 0x880b,
};

static bool try_inside(struct fog_walk *walk, fog_layer *inside)
{
    if (!fog_walk_deeper(walk)) {
        return false;
    }
    struct fog_walk outer_walk = *walk;
    struct fog_packet *packet = walk->packet, outer = *packet;
    memset(packet->tuple.port, 0, sizeof packet->tuple.port);
    packet->payload = packet->identity = 0;
    if (inside(walk) == FOG_SKIP_NONE) {
        return true;
    }
    outer_walk.depth = walk->depth;
    *walk = outer_walk;
    *packet = outer;
    return false;
}

static enum fog_skip walk_carried(struct fog_walk *walk, uint16_t type)
{
    return type == ETH_P_TEB ? fog_walk_ethernet(walk) : fog_walk_ethertype(walk, type);
}

static enum fog_skip walk_control_word(struct fog_walk *walk)
{
    return fog_cursor_be32(&walk->cur) >> 28 == 0 ? fog_walk_ethernet(walk) : FOG_SKIP_NOT_IP;
}

/* Nothing names what follows the labels: IP, or a pseudowire's Ethernet frame, with or without a control word. */
enum fog_skip fog_walk_mpls(struct fog_walk *walk)
{
    enum { BOTTOM_OF_STACK = 0x100 };
    while (!(fog_cursor_be32(&walk->cur) & BOTTOM_OF_STACK)) {
        if (walk->cur.overrun) {
            return fog_walk_short(walk);
        }
    }
    struct fog_cursor ahead = walk->cur;
    fog_layer *likeliest = fog_cursor_u8(&ahead) >> 4 ? fog_walk_ip : walk_control_word;
    if (try_inside(walk, likeliest) || try_inside(walk, fog_walk_ethernet)) {
        return FOG_SKIP_NONE;
    }
    return walk->uncaptured ? FOG_SKIP_CUT : FOG_SKIP_NOT_IP;
}

static enum fog_skip walk_erspan3(struct fog_walk *walk)
{
    enum { HAS_SUBHEADER = 0x0001, FRAME_TYPE = 0x7c00 };
    fog_cursor_take(&walk->cur, 10);
    uint16_t flags = fog_cursor_be16(&walk->cur);
    fog_cursor_take(&walk->cur, flags & HAS_SUBHEADER ? 8 : 0);
    return flags & FRAME_TYPE ? fog_walk_ip(walk) : fog_walk_ethernet(walk);
}

static enum fog_skip walk_gre(struct fog_walk *walk)
{
    enum {
        HAS_CHECKSUM = 0x8000,
        HAS_ROUTING = 0x4000,
        HAS_KEY = 0x2000,
        HAS_SEQUENCE = 0x1000,
        HAS_ACKNOWLEDGEMENT = 0x0080, /* PPTP */
    };
    struct fog_cursor *cur = &walk->cur;
    uint16_t flags = fog_cursor_be16(cur), type = fog_cursor_be16(cur);
    if (flags & HAS_ROUTING) {
        return FOG_SKIP_NOT_IP;
    }
    fog_cursor_take(cur, flags & HAS_CHECKSUM ? 4 : 0);
    uint32_t key = flags & HAS_KEY ? fog_cursor_be32(cur) : 0;
    fog_cursor_take(cur, (flags & HAS_SEQUENCE ? 4 : 0) + (flags & HAS_ACKNOWLEDGEMENT ? 4 : 0));

    switch (type) {
    case ETH_P_ERSPAN: /* Type II has sequence numbers and a header of its own; type I has neither. */
        fog_cursor_take(cur, flags & HAS_SEQUENCE ? 8 : 0);
        return fog_walk_ethernet(walk);
    case ETH_P_ERSPAN2:
        return walk_erspan3(walk);
    case GRE_PPP:
        return fog_walk_ppp(walk);
    default:
        if (type == ETH_P_TEB && key) { /* NVGRE.  The key's last byte differs from flow to flow. */
            walk->packet->tuple.network = key >> 8;
        }
        return walk_carried(walk, type);
    }
}

static enum fog_skip walk_etherip(struct fog_walk *walk)
{
    return fog_cursor_be16(&walk->cur) >> 12 == 3 ? fog_walk_ethernet(walk) : FOG_SKIP_MALFORMED;
}

static enum fog_skip walk_vxlan(struct fog_walk *walk)
{
    enum { HAS_NETWORK = 0x08, HAS_GROUP_POLICY = 0x80 };
    uint64_t header = fog_cursor_be64(&walk->cur);
    if ((header >> 56 & ~HAS_GROUP_POLICY) != HAS_NETWORK) {
        return FOG_SKIP_MALFORMED;
    }
    walk->packet->tuple.network = (uint32_t)header >> 8;
    return fog_walk_ethernet(walk);
}

static enum fog_skip walk_geneve(struct fog_walk *walk)
{
    uint64_t header = fog_cursor_be64(&walk->cur);
    if (header >> 62 != 0) {
        return FOG_SKIP_MALFORMED;
    }
    fog_cursor_take(&walk->cur, (header >> 56) * 4);
    walk->packet->tuple.network = (uint32_t)header >> 8;
    return walk_carried(walk, (uint16_t)(header >> 32));
}

/* The tunnel's id differs per direction, so it is no part of the tuple. */
static enum fog_skip walk_gtp(struct fog_walk *walk)
{
    enum { VERSION_1 = 0x3, HAS_OPTIONS = 0x07, HAS_EXTENSION = 0x04, USER_DATA = 0xff };
    struct fog_cursor *cur = &walk->cur;
    uint8_t flags = fog_cursor_u8(cur);
    if (flags >> 4 != VERSION_1 || fog_cursor_u8(cur) != USER_DATA) {
        return FOG_SKIP_NOT_IP;
    }
    fog_cursor_take(cur, 6);
    uint8_t extension = flags & HAS_OPTIONS ? (uint8_t)fog_cursor_be32(cur) : 0;
    while (flags & HAS_EXTENSION && extension) {
        fog_cursor_take(cur, (size_t)fog_cursor_u8(cur) * 4 - 2);
        extension = fog_cursor_u8(cur);
    }
    return fog_walk_ip(walk);
}

/* Unlike labels, which only a link's own hosts can add, an IP tunnel can come from anywhere. */
static bool try_tunnel(struct fog_walk *walk, fog_layer *inside)
{
    bool is_open = try_inside(walk, inside);
    walk->packet->is_tunnelled |= is_open;
    return is_open;
}

bool fog_walk_ip_tunnel(struct fog_walk *walk)
{
    switch (walk->packet->tuple.protocol) {
    case IPPROTO_IPIP:
    case IPPROTO_IPV6:
        return try_tunnel(walk, fog_walk_ip);
    case IPPROTO_GRE:
        return try_tunnel(walk, walk_gre);
    case PROTOCOL_ETHERIP:
        return try_tunnel(walk, walk_etherip);
    case IPPROTO_MPLS:
        return try_tunnel(walk, fog_walk_mpls);
    case IPPROTO_ETHERNET:
        return try_tunnel(walk, fog_walk_ethernet);
    default:
        return false;
    }
}

bool fog_walk_udp_tunnel(struct fog_walk *walk)
{
    const uint16_t *port = walk->packet->tuple.port;
    switch (port[FOG_DESTINATION]) {
    case PORT_VXLAN:
    case PORT_VXLAN_LINUX:
        return try_tunnel(walk, walk_vxlan);
    case PORT_GENEVE:
        return try_tunnel(walk, walk_geneve);
    case PORT_GTP_USER:
        return try_tunnel(walk, walk_gtp);
    default:
        return port[FOG_SOURCE] == PORT_GTP_USER && try_tunnel(walk, walk_gtp);
    }
}
