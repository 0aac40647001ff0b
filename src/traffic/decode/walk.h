/* The decoder's one pass over a frame.  Each layer consumes its header, notes what it learns in the packet, and calls
 * the next.  A layer returns FOG_SKIP_NONE once the packet is complete. */
#pragma once

#include "base/cursor.h"
#include "base/memory.h"
#include "traffic/decode/decoder.h"
#include "traffic/decode/fragments.h"

enum { FOG_UNKNOWN_LENGTH = 1 << 30 };

struct fog_walk {
    struct fog_cursor cur; /* What was captured of the current layer. */
    struct fog_packet *packet;
    struct fog_piece *pieces; /* The IP headers so far that belong to fragments, outermost first. */
    uint32_t piece_count;
    uint32_t uncaptured; /* Bytes of the layer that were on the wire after 'cur'. */
    uint32_t beyond;     /* Bytes that its header promises after those, in later fragments; or FOG_UNKNOWN_LENGTH. */
    uint32_t owed;       /* How many of those are still transport header. */
    uint32_t depth;      /* Tunnels and other wrappers tried so far. */
    bool quoted;         /* Inside an ICMP error, where only the tuple matters. */
};

typedef enum fog_skip fog_layer(struct fog_walk *walk);

/* Bytes of the current layer in this frame, captured or not. */
static inline uint32_t fog_walk_length(const struct fog_walk *walk)
{
    return (uint32_t)walk->cur.left + walk->uncaptured;
}

/* Takes a header's word that 'length' bytes follow. */
static inline void fog_walk_narrow(struct fog_walk *walk, uint32_t length)
{
    uint32_t here = FOG_MIN(length, fog_walk_length(walk));
    fog_cursor_limit(&walk->cur, here);
    walk->uncaptured = here - (uint32_t)walk->cur.left;
    walk->beyond = length - here;
}

/* Consumes a header of a fixed size, whose fields then need no checks.  Fails after any earlier overrun too. */
static inline bool fog_walk_header(struct fog_walk *walk, size_t size, struct fog_cursor *header)
{
    *header = fog_cursor_over(fog_cursor_take(&walk->cur, size), size);
    return header->next && !walk->cur.overrun;
}

/* Why the bytes ran out. */
static inline enum fog_skip fog_walk_short(const struct fog_walk *walk)
{
    return walk->uncaptured ? FOG_SKIP_CUT : FOG_SKIP_MALFORMED;
}

/* Every layer that can lead back to itself asks this first, which bounds the time and stack that a frame takes. */
static inline bool fog_walk_deeper(struct fog_walk *walk)
{
    return ++walk->depth <= FOG_MOST_TUNNELS;
}

/* Adds header fields to the packet's identity. */
static inline void fog_walk_identify(struct fog_walk *walk, uint64_t fields)
{
    fields = (fields ^ fields >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    walk->packet->identity = walk->packet->identity * 31 + (uint32_t)(fields >> 32);
}

/* link.c */
enum fog_skip fog_walk_link(struct fog_walk *walk, uint16_t link_type);
enum fog_skip fog_walk_ethertype(struct fog_walk *walk, uint16_t type);
fog_layer fog_walk_ethernet, fog_walk_llc, fog_walk_ppp;

/* wireless.c */
fog_layer fog_walk_wifi, fog_walk_radiotap;

/* ip.c.  The first takes either version. */
fog_layer fog_walk_ip, fog_walk_arp;

/* transport.c, for the protocol in the packet's tuple. */
fog_layer fog_walk_transport;
/* Ends the walk: all but the next 'header_left' bytes are payload. */
void fog_walk_payload(struct fog_walk *walk, uint32_t header_left);
void fog_walk_content(struct fog_walk *walk);
/* Reads a TCP header from its ninth byte on, if 'cur' reaches the flags.  Returns the size of the whole header. */
uint32_t fog_tcp_read_middle(struct fog_packet *packet, struct fog_cursor cur);

/* icmp.c */
fog_layer fog_walk_icmp;

/* tunnel.c.  The last two return whether there was a packet inside; if not, they change nothing. */
fog_layer fog_walk_mpls;
bool fog_walk_ip_tunnel(struct fog_walk *walk);
bool fog_walk_udp_tunnel(struct fog_walk *walk);
