/* Link layers, from the start of a frame to its IP or ARP header. */
#include <linux/if_ether.h>

#include "traffic/decode/walk.h"

enum { ETHERTYPE_VNTAG = 0x8926 };

enum fog_skip fog_walk_ethertype(struct fog_walk *walk, uint16_t type)
{
    struct fog_cursor *cur = &walk->cur;
    uint16_t *vlan = walk->packet->tuple.vlan;
    while (!cur->overrun) {
        switch (type) {
        case ETH_P_IP:
        case ETH_P_IPV6:
            return fog_walk_ip(walk);
        case ETH_P_ARP:
            return fog_walk_arp(walk);
        case ETH_P_MPLS_UC:
        case ETH_P_MPLS_MC:
            return fog_walk_mpls(walk);
        case ETH_P_PPP_SES:
            fog_cursor_take(cur, 6);
            return fog_walk_ppp(walk);
        case ETH_P_8021Q:
        case ETH_P_8021AD:
        case ETH_P_QINQ1:
        case ETH_P_QINQ2: {
            uint16_t tag = fog_cursor_be16(cur) & 0xfff;
            if (!vlan[1]) {
                vlan[vlan[0] != 0] = tag;
            }
            break;
        }
        case ETHERTYPE_VNTAG:
            fog_cursor_take(cur, 4);
            break;
        default:
            /* A small number is an 802.3 length. */
            return type <= ETH_DATA_LEN ? fog_walk_llc(walk) : FOG_SKIP_NOT_IP;
        }
        type = fog_cursor_be16(cur);
    }
    return fog_walk_short(walk);
}

enum fog_skip fog_walk_ethernet(struct fog_walk *walk)
{
    struct fog_packet *packet = walk->packet;
    struct fog_cursor header;
    if (!fog_walk_header(walk, ETH_HLEN, &header)) {
        return fog_walk_short(walk);
    }
    fog_cursor_copy(&header, &packet->mac[FOG_DESTINATION], ETH_ALEN);
    fog_cursor_copy(&header, &packet->mac[FOG_SOURCE], ETH_ALEN);
    packet->tuple.vlan[0] = packet->tuple.vlan[1] = 0;
    return fog_walk_ethertype(walk, fog_cursor_be16(&header));
}

/* 802.2 with a SNAP header that holds an ethertype: RFC 1042 or 802.1H. */
enum fog_skip fog_walk_llc(struct fog_walk *walk)
{
    uint64_t header = fog_cursor_be64(&walk->cur);
    uint64_t snap = header >> 16;
    if ((snap != 0xaaaa03000000 && snap != 0xaaaa030000f8) || !fog_walk_deeper(walk)) {
        return FOG_SKIP_NOT_IP;
    }
    return fog_walk_ethertype(walk, (uint16_t)header);
}

/* With or without HDLC's address and control bytes, and with a protocol of one byte or two. */
enum fog_skip fog_walk_ppp(struct fog_walk *walk)
{
    struct fog_cursor *cur = &walk->cur;
    unsigned protocol = fog_cursor_u8(cur);
    if (protocol == 0x0f || protocol == 0x8f) { /* Cisco's HDLC */
        fog_cursor_take(cur, 1);
        uint16_t type = fog_cursor_be16(cur);
        return fog_walk_deeper(walk) ? fog_walk_ethertype(walk, type) : FOG_SKIP_NOT_IP;
    }
    if (protocol == 0xff) {
        fog_cursor_take(cur, 1);
        protocol = fog_cursor_u8(cur);
    }
    if (protocol % 2 == 0) {
        protocol = protocol << 8 | fog_cursor_u8(cur);
    }
    switch (protocol) {
    case 0x21:
    case 0x57:
        return fog_walk_ip(walk);
    case 0x281:
    case 0x283:
        return fog_walk_mpls(walk);
    default:
        return cur->overrun ? fog_walk_short(walk) : FOG_SKIP_NOT_IP;
    }
}

static enum fog_skip walk_pppoe(struct fog_walk *walk)
{
    return fog_walk_ethertype(walk, ETH_P_PPP_SES);
}

/* The address family is in the byte order and numbering of the host that wrote it, so IP's version says more. */
static enum fog_skip walk_loopback(struct fog_walk *walk)
{
    fog_cursor_take(&walk->cur, 4);
    struct fog_cursor ahead = walk->cur;
    unsigned version = fog_cursor_u8(&ahead) >> 4;
    return version == 4 || version == 6 || ahead.overrun ? fog_walk_ip(walk) : FOG_SKIP_NOT_IP;
}

/* Linux's cooked headers end with the sender's address, in a field of 8 bytes. */
static void read_cooked_sender(struct fog_walk *walk, unsigned size)
{
    const uint8_t *address = fog_cursor_take(&walk->cur, 8);
    if (address && size == ETH_ALEN) {
        memcpy(&walk->packet->mac[FOG_SOURCE], address, ETH_ALEN);
    }
}

static enum fog_skip walk_cooked(struct fog_walk *walk)
{
    fog_cursor_take(&walk->cur, 4);
    read_cooked_sender(walk, fog_cursor_be16(&walk->cur));
    return fog_walk_ethertype(walk, fog_cursor_be16(&walk->cur));
}

static enum fog_skip walk_cooked2(struct fog_walk *walk)
{
    uint16_t type = fog_cursor_be16(&walk->cur);
    fog_cursor_take(&walk->cur, 2);
    walk->packet->interface = (uint8_t)fog_cursor_be32(&walk->cur);
    fog_cursor_take(&walk->cur, 3);
    read_cooked_sender(walk, fog_cursor_u8(&walk->cur));
    return fog_walk_ethertype(walk, type);
}

static enum fog_skip walk_nflog(struct fog_walk *walk)
{
    enum { FAMILY_ARP = 3, PAYLOAD = 9, LINK_HEADER = 16 };
    struct fog_cursor *cur = &walk->cur;
    uint32_t family = fog_cursor_be32(cur) >> 24;
    while (!cur->overrun) {
        uint16_t size = fog_cursor_le16(cur);
        uint16_t type = fog_cursor_le16(cur);
        if (type > UINT8_MAX) { /* Types are small, so a big-endian host wrote this. */
            size = __builtin_bswap16(size);
            type = __builtin_bswap16(type);
        }
        if (type == PAYLOAD) {
            return family == FAMILY_ARP ? fog_walk_arp(walk) : fog_walk_ip(walk);
        }
        if (size < 4) {
            break;
        }
        struct fog_cursor value;
        if (fog_walk_header(walk, (size - 1u) & ~3u, &value) && type == LINK_HEADER && size == 4 + ETH_HLEN) {
            fog_cursor_copy(&value, &walk->packet->mac[FOG_DESTINATION], ETH_ALEN);
            fog_cursor_copy(&value, &walk->packet->mac[FOG_SOURCE], ETH_ALEN);
        }
    }
    return fog_walk_short(walk);
}

/* Per-packet information: a header that names the real link type. */
static enum fog_skip walk_ppi(struct fog_walk *walk)
{
    fog_cursor_take(&walk->cur, 2);
    size_t size = fog_cursor_le16(&walk->cur);
    uint16_t link_type = (uint16_t)fog_cursor_le32(&walk->cur);
    if (!fog_cursor_take(&walk->cur, size - 8) || !fog_walk_deeper(walk)) {
        return fog_walk_short(walk);
    }
    return fog_walk_link(walk, link_type);
}

/* By LINKTYPE_ number. */
static fog_layer *const links[] = {
    [0] = walk_loopback,       /* NULL */
    [1] = fog_walk_ethernet,   /* ETHERNET */
    [9] = fog_walk_ppp,        /* PPP */
    [12] = fog_walk_ip,        /* RAW, as most systems once wrote it */
    [14] = fog_walk_ip,        /* RAW, as OpenBSD did */
    [50] = fog_walk_ppp,       /* PPP_HDLC */
    [51] = walk_pppoe,         /* PPP_ETHER */
    [101] = fog_walk_ip,       /* RAW */
    [104] = fog_walk_ppp,      /* C_HDLC */
    [105] = fog_walk_wifi,     /* IEEE802_11 */
    [108] = walk_loopback,     /* LOOP */
    [113] = walk_cooked,       /* LINUX_SLL */
    [127] = fog_walk_radiotap, /* IEEE802_11_RADIOTAP */
    [192] = walk_ppi,          /* PPI */
    [228] = fog_walk_ip,       /* IPV4 */
    [229] = fog_walk_ip,       /* IPV6 */
    [239] = walk_nflog,        /* NFLOG */
    [276] = walk_cooked2,      /* LINUX_SLL2 */
};

bool fog_link_is_supported(uint16_t link_type)
{
    return link_type < FOG_COUNT(links) && links[link_type];
}

enum fog_skip fog_walk_link(struct fog_walk *walk, uint16_t link_type)
{
    return fog_link_is_supported(link_type) ? links[link_type](walk) : FOG_SKIP_LINK_TYPE;
}
