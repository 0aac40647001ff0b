/* Turns frames, from a file, a link or memory, into packets for the flow table.  Every frame ends as exactly one
 * packet or one counted skip.  A fragment that comes before the first of its datagram is held for a while, so one call
 * may yield no packet and a later one several. */
#pragma once

#include <stddef.h>

#include "traffic/packet.h"

enum {
    FOG_DECODER_BURST = 65, /* The most packets that one call yields. */
    FOG_MOST_TUNNELS = 8,   /* What lies deeper counts as the payload of the last one opened. */
};

enum fog_skip {
    FOG_SKIP_NONE,
    FOG_SKIP_NOT_IP,
    FOG_SKIP_MALFORMED,
    FOG_SKIP_CUT,
    FOG_SKIP_ENCRYPTED,
    FOG_SKIP_LINK_TYPE,
    FOG_SKIP_CAUSES
};

struct fog_decoder_totals {
    uint64_t frames;
    uint64_t bytes; /* On the wire. */
    uint64_t skipped[FOG_SKIP_CAUSES];
};

struct fog_decoder;

struct fog_decoder *fog_decoder_new(void);
void fog_decoder_free(struct fog_decoder *decoder);

/* Both return how many packets they wrote to 'out', which has room for FOG_DECODER_BURST.  No pointer into 'frame' is
 * kept.  Flush when the frames end or a link falls silent. */
size_t fog_decoder_push(struct fog_decoder *decoder, const struct fog_link_frame *frame, struct fog_packet *out);
size_t fog_decoder_flush(struct fog_decoder *decoder, struct fog_packet *out);

const struct fog_decoder_totals *fog_decoder_totals(const struct fog_decoder *decoder);

/* Plain words that follow a count: "3 not IP or ARP". */
const char *fog_skip_label(enum fog_skip cause);
bool fog_link_is_supported(uint16_t link_type);
