#include "traffic/decode/fragments.h"

#include "base/clock.h"
#include "base/hash.h"
#include "traffic/decode/walk.h"

#define REMEMBERED (30 * FOG_SECOND) /* As long as Linux waits to reassemble. */
#define HELD FOG_SECOND

enum { TCP_BEFORE_MIDDLE = 8 };

static bool same_datagram(const struct fog_datagram *a, const struct fog_datagram *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

/* The entry for 'datagram' or, failing that, the one to give up for it. */
static struct fog_first_fragment *entry_for(struct fog_fragments *fragments, const struct fog_datagram *datagram)
{
    struct fog_first_fragment *ways = fragments->firsts[fog_hash(datagram, sizeof *datagram, 0) % FOG_FRAGMENT_BUCKETS];
    struct fog_first_fragment *oldest = ways;
    for (size_t i = 0; i < FOG_FRAGMENT_WAYS; i++) {
        if (same_datagram(&ways[i].datagram, datagram)) {
            return &ways[i];
        }
        if (ways[i].expires < oldest->expires) {
            oldest = &ways[i];
        }
    }
    return oldest;
}

static void follow_first(struct fog_packet *packet, const struct fog_piece *piece,
                         const struct fog_first_fragment *first)
{
    uint32_t start = FOG_MAX(piece->offset, first->payload_start);
    uint32_t end = piece->offset + piece->size;
    packet->payload = end > start && !first->payload_counted ? end - start : 0;
    packet->tuple = first->tuple;
    packet->role = first->role;
    memcpy(packet->mac, first->mac, sizeof packet->mac);
}

/* Returns the first fragment, if it is known. */
static const struct fog_first_fragment *place_later(struct fog_fragments *fragments, const struct fog_walk *walk,
                                                    const struct fog_piece *piece)
{
    struct fog_packet *packet = walk->packet;
    struct fog_first_fragment *first = entry_for(fragments, &piece->datagram);
    if (!same_datagram(&first->datagram, &piece->datagram) || packet->time >= first->expires) {
        return NULL;
    }
    if (piece->offset == first->flags_offset) { /* Scanners split the TCP header to slip past filters. */
        packet->tcp.sequence = first->sequence;
        first->payload_start = piece->offset - TCP_BEFORE_MIDDLE + fog_tcp_read_middle(packet, walk->cur);
    }
    follow_first(packet, piece, first);
    return first;
}

/* Remembers a first fragment, and writes the later ones that were held for it to 'out'. */
static size_t place_first(struct fog_fragments *fragments, const struct fog_walk *walk, const struct fog_piece *piece,
                          bool payload_counted, struct fog_packet *out)
{
    const struct fog_packet *packet = walk->packet;
    bool split_header = packet->kind == FOG_PACKET_FRAGMENT && walk->owed && fog_walk_length(walk) == 0;
    struct fog_first_fragment *first = entry_for(fragments, &piece->datagram);
    *first = (struct fog_first_fragment){
        .datagram = piece->datagram,
        .tuple = packet->tuple,
        .mac = {packet->mac[0], packet->mac[1]},
        .payload_start = piece->size - packet->payload + walk->owed,
        .payload_counted = payload_counted,
        .flags_offset = split_header ? piece->size : 0,
        .sequence = split_header ? packet->tcp.sequence : 0,
        .role = packet->role,
        .expires = packet->time + REMEMBERED,
    };

    size_t released = 0, kept = 0;
    for (size_t i = 0; i < fragments->held_count; i++) {
        struct fog_held_fragment *held = &fragments->held[i];
        if (same_datagram(&held->piece.datagram, &piece->datagram)) {
            follow_first(&held->packet, &held->piece, first);
            out[released++] = held->packet;
        } else if (kept++ != i) {
            fragments->held[kept - 1] = *held;
        }
    }
    fragments->held_count = kept;
    return released;
}

size_t fog_fragments_place(struct fog_fragments *fragments, const struct fog_walk *walk)
{
    size_t firsts = walk->piece_count;
    const struct fog_piece *innermost = &walk->pieces[firsts - 1];
    bool payload_counted = walk->beyond != FOG_UNKNOWN_LENGTH;
    if (innermost->offset) {
        firsts--;
        const struct fog_first_fragment *first = place_later(fragments, walk, innermost);
        payload_counted = first && first->payload_counted;
        /* One that is also the first of a tunnel's datagram cannot wait, for that datagram's others follow it. */
        if (!first && firsts == 0) {
            fragments->held[fragments->held_count++] = (struct fog_held_fragment){*innermost, *walk->packet};
            return 0;
        }
    } else if (payload_counted && walk->beyond > walk->owed) {
        walk->packet->payload += walk->beyond - walk->owed;
    }
    size_t count = 1;
    for (size_t i = 0; i < firsts; i++) {
        count += place_first(fragments, walk, &walk->pieces[i], payload_counted, walk->packet + count);
    }
    return count;
}

static size_t give_up_oldest(struct fog_fragments *fragments, size_t count, struct fog_packet *out)
{
    for (size_t i = 0; i < count; i++) {
        out[i] = fragments->held[i].packet;
    }
    fragments->held_count -= count;
    if (count) {
        memmove(fragments->held, fragments->held + count, fragments->held_count * sizeof *fragments->held);
    }
    return count;
}

size_t fog_fragments_expire(struct fog_fragments *fragments, int64_t now, struct fog_packet *out)
{
    size_t count = fragments->held_count == FOG_MOST_HELD ? FOG_MOST_HELD / 4 : 0;
    while (count < fragments->held_count && llabs(now - fragments->held[count].packet.time) > HELD) {
        count++;
    }
    return give_up_oldest(fragments, count, out);
}

size_t fog_fragments_flush(struct fog_fragments *fragments, struct fog_packet *out)
{
    return give_up_oldest(fragments, fragments->held_count, out);
}
