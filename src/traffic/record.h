/* What a flow export, a switch or a log says of a flow: one direction of it or both, for all of its life or a part.
 * Start from zeros, and set what the source knows.  What it leaves unset is estimated or treated as unknown. */
#pragma once

#include "base/clock.h"
#include "traffic/packet.h"

#define FOG_LONGEST_RECORD (366 * FOG_DAY)
/* Of packets or bytes.  Sums of such counts cannot overflow. */
#define FOG_MOST_COUNTED (UINT64_C(1) << 48)

struct fog_record {
    struct fog_tuple tuple; /* For ICMP, see fog_record_set_icmp(). */
    int64_t first, last;
    /* Sent by the tuple's source and by its destination, scaled up where the exporter samples. */
    uint64_t packets[2];
    uint64_t bytes[2];   /* From the IP header on, unless 'counts_frames' is set. */
    uint64_t payload[2]; /* Above the transport header, if 'has_payload' is set. */
    uint32_t sampling;   /* One packet in so many was seen; 0 or 1 for all. */
    uint8_t tcp_flags[2];
    uint8_t service; /* enum fog_service, where the source recognised one. */
    bool has_tcp_flags, has_payload, counts_frames;
    bool is_whole;              /* It is the flow's only record, and its source is the client. */
    bool to_group, unreachable; /* As in enum fog_sign. */
    bool resumes, continues;    /* For a slice of a long record: whether others come before it, and after it. */
};

/* For both, the tuple's protocol must be set.  Exporters give ICMP's type and code in place of a port. */
void fog_record_set_icmp(struct fog_record *record, uint8_t type, uint8_t code);
void fog_record_set_ports(struct fog_record *record, uint16_t source, uint16_t destination);

/* Brings times and counts into range, and estimates the packets and payload that the source left out. */
void fog_record_complete(struct fog_record *record);
/* Makes the destination the source. */
void fog_record_reverse(struct fog_record *record);
/* Whether a complete record's source is the server, as far as its flags and ports tell. */
bool fog_record_is_from_server(const struct fog_record *record);
/* Whether a side's TCP packets had room for one option at most.  Padding hides the difference from none. */
bool fog_record_is_bare(const struct fog_record *record, unsigned side);
/* By start, in an order that does not depend on how they came.  For qsort(). */
int fog_record_compare(const void *left, const void *right);

/* Whether all that a side sent was resets. */
static inline bool fog_record_only_resets(const struct fog_record *record, unsigned side)
{
    return (record->tcp_flags[side] & (FOG_FIN | FOG_SYN | FOG_RST | FOG_PSH)) == FOG_RST && !record->payload[side];
}
