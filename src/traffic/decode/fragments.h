/* Gives each later fragment the tuple that its datagram's first fragment revealed, through any tunnels.  Nothing is
 * reassembled.
 *
 *     datagram   | UDP GTP IP TCP | payload                        |
 *     fragments  | first                     | later     | later   |
 *                                 ^ payload_start
 *
 * Where a header in the first fragment gives the payload's length, that fragment counts all of it, so a lost one
 * changes nothing.  Otherwise each counts what it carries past 'payload_start'.
 *
 * A later fragment that comes early is held until its first one does, or until it has waited too long.  The hash has a
 * fixed seed, and a bucket forgets its oldest datagram, so crafted traffic can cost later fragments their ports but
 * cannot slow the table. */
#pragma once

#include "traffic/decode/decoder.h"

enum {
    FOG_FRAGMENT_BUCKETS = 1024,
    FOG_FRAGMENT_WAYS = 4,
    FOG_MOST_HELD = FOG_DECODER_BURST - 1,
};

/* No padding, so it hashes as bytes. */
struct fog_datagram {
    struct fog_tuple tuple; /* Without ports. */
    uint32_t id;
};

/* What one IP header says of its fragment. */
struct fog_piece {
    struct fog_datagram datagram;
    uint32_t offset, size;
};

struct fog_first_fragment {
    struct fog_datagram datagram;
    struct fog_tuple tuple;
    struct fog_mac mac[2];
    uint32_t payload_start;
    bool payload_counted;
    uint32_t flags_offset; /* Of the fragment with the TCP flags, when the first one stopped short of them; or 0. */
    uint32_t sequence;
    uint8_t role;
    int64_t expires;
};

struct fog_held_fragment {
    struct fog_piece piece;
    struct fog_packet packet;
};

/* Starts from zeros. */
struct fog_fragments {
    size_t held_count;
    struct fog_held_fragment held[FOG_MOST_HELD]; /* In order of arrival. */
    struct fog_first_fragment firsts[FOG_FRAGMENT_BUCKETS][FOG_FRAGMENT_WAYS];
};

struct fog_walk;

/* Each returns how many packets it wrote.  This one takes a finished walk that met fragments, and writes from its
 * packet on: none if it holds that one, more if it releases others. */
size_t fog_fragments_place(struct fog_fragments *fragments, const struct fog_walk *walk);
/* These give up on held fragments, which then have no ports.  The first leaves room to hold another. */
size_t fog_fragments_expire(struct fog_fragments *fragments, int64_t now, struct fog_packet *out);
size_t fog_fragments_flush(struct fog_fragments *fragments, struct fog_packet *out);
