/* Frames, through the decoder and the readers of DNS, logins and other content. */
#include "fuzz.h"
#include "traffic/decode/decoder.h"

void fuzz(struct fog_cursor input)
{
    struct fog_decoder *decoder = fog_decoder_new();
    struct fog_packet packets[FOG_DECODER_BURST];
    uint64_t counted = 0;
    int64_t time = START;
    for (struct fog_cursor piece; next_piece(&input, &piece); time += FOG_SECOND / 4) {
        struct fog_link_frame frame = frame_of(piece, time);
        size_t count = fog_decoder_push(decoder, &frame, packets);
        checking_sink.packets(NULL, packets, count);
        counted += count;
    }
    counted += fog_decoder_flush(decoder, packets);
    const struct fog_decoder_totals *totals = fog_decoder_totals(decoder);
    for (size_t cause = 0; cause < FOG_SKIP_CAUSES; cause++) {
        counted += totals->skipped[cause];
    }
    REQUIRE(counted == totals->frames);
    fog_decoder_free(decoder);
}
