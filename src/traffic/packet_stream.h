/* The packets of capture files, in batches.  Given threads enough, one of them reads and decodes ahead of the
 * caller.  The packets and their order are the same either way; only where a batch ends can differ. */
#pragma once

#include "traffic/capture/timeline.h"
#include "traffic/decode/decoder.h"

struct fog_packet_totals {
    struct fog_decoder_totals decoded;
    uint64_t restamped; /* Frames whose stray time was repaired. */
};

struct fog_packet_stream;

/* As fog_timeline_open(). */
struct fog_packet_stream *fog_packet_stream_open(const char *const *paths, size_t count,
                                                 const struct fog_other_reader *other, size_t threads,
                                                 struct fog_error *err);
void fog_packet_stream_close(struct fog_packet_stream *stream);
/* Whether it leaves one of its threads to the caller.  Then no input is a pipe. */
bool fog_packet_stream_spares_a_thread(const struct fog_packet_stream *stream);

/* Yields packets that are valid until the next call, and a count of 0 at the end.  It fails only after it has yielded
 * every packet before the fault.  What a pipe has delivered is yielded without waiting for more. */
bool fog_packet_stream_next(struct fog_packet_stream *stream, const struct fog_packet **packets, size_t *count,
                            struct fog_error *err);

/* As of the last batch yielded. */
const struct fog_packet_totals *fog_packet_stream_totals(const struct fog_packet_stream *stream);
