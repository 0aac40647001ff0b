#include "traffic/decode/decoder.h"

#include "traffic/decode/walk.h"

struct fog_decoder {
    struct fog_decoder_totals totals;
    struct fog_fragments fragments;
};

struct fog_decoder *fog_decoder_new(void)
{
    return fog_alloc(1, sizeof(struct fog_decoder));
}

void fog_decoder_free(struct fog_decoder *decoder)
{
    free(decoder);
}

size_t fog_decoder_push(struct fog_decoder *decoder, const struct fog_link_frame *frame, struct fog_packet *out)
{
    static const struct fog_packet blank; /* Copying it is quicker than the `rep stos` that zeroing compiles to. */
    size_t count = decoder->fragments.held_count ? fog_fragments_expire(&decoder->fragments, frame->time, out) : 0;

    struct fog_packet *packet = &out[count];
    memcpy(packet, &blank, sizeof blank);
    packet->time = frame->time;
    packet->on_wire = FOG_MAX(frame->on_wire, frame->captured);
    decoder->totals.frames++;
    decoder->totals.bytes += packet->on_wire;

    struct fog_piece pieces[FOG_MOST_TUNNELS + 1];
    struct fog_walk walk = {
        .cur = fog_cursor_over(frame->bytes, frame->captured),
        .packet = packet,
        .pieces = pieces,
        .uncaptured = packet->on_wire - frame->captured,
    };
    enum fog_skip skip = fog_walk_link(&walk, frame->link_type);
    if (skip) {
        decoder->totals.skipped[skip]++;
        return count;
    }
    return count + (walk.piece_count ? fog_fragments_place(&decoder->fragments, &walk) : 1);
}

size_t fog_decoder_flush(struct fog_decoder *decoder, struct fog_packet *out)
{
    return fog_fragments_flush(&decoder->fragments, out);
}

const struct fog_decoder_totals *fog_decoder_totals(const struct fog_decoder *decoder)
{
    return &decoder->totals;
}

const char *fog_skip_label(enum fog_skip cause)
{
    static const char *const labels[FOG_SKIP_CAUSES] = {
        [FOG_SKIP_NOT_IP] = "not IP or ARP",
        [FOG_SKIP_MALFORMED] = "malformed",
        [FOG_SKIP_CUT] = "cut before the addresses or ports",
        [FOG_SKIP_ENCRYPTED] = "encrypted 802.11",
        [FOG_SKIP_LINK_TYPE] = "of an unsupported link type",
    };
    return labels[cause];
}
