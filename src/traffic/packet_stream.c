#include "traffic/packet_stream.h"

#include "base/conveyor.h"
#include "base/memory.h"

enum {
    BATCH_PACKETS = 256,
    RING_BATCHES = 32,
    WRITE_AHEAD = 12,
    PATIENCE = 100, /* Milliseconds between looks at whether to stop, while a pipe is silent. */
};

struct batch {
    enum fog_read ending; /* Why it holds no more. */
    struct fog_packet_totals totals;
    size_t count;
    struct fog_packet packets[BATCH_PACKETS + FOG_DECODER_BURST];
};

struct fog_packet_stream {
    /* The reading side's. */
    struct fog_timeline *timeline;
    struct fog_decoder *decoder;
    struct fog_error failure;

    /* The caller's. */
    struct batch *current;
    struct fog_conveyor *conveyor; /* NULL without a thread that reads ahead. */
    bool spares_a_thread;
    struct batch own;
};

static bool is_last(const struct batch *batch)
{
    return batch->ending == FOG_READ_END || batch->ending == FOG_READ_FAILED;
}

static void fill(struct fog_packet_stream *stream, struct batch *batch)
{
    size_t count = 0;
    enum fog_read read = FOG_READ_FRAME;
    while (count < BATCH_PACKETS && read == FOG_READ_FRAME) {
        struct fog_link_frame frame;
        read = fog_timeline_next_within(stream->timeline, count ? 0 : PATIENCE, &frame, &stream->failure);
        if (read == FOG_READ_FRAME) {
            /* The other core read these last, and winning their memory back takes long. */
            fog_prefetch_to_write(batch->packets + count + WRITE_AHEAD, sizeof *batch->packets);
            count += fog_decoder_push(stream->decoder, &frame, batch->packets + count);
        } else if (read != FOG_READ_LATER) {
            count += fog_decoder_flush(stream->decoder, batch->packets + count);
        }
    }
    batch->ending = read;
    batch->count = count;
    batch->totals.decoded = *fog_decoder_totals(stream->decoder);
    batch->totals.restamped = fog_timeline_restamped(stream->timeline);
}

static void read_ahead(void *stream, struct fog_conveyor *conveyor)
{
    for (bool goes_on = true; goes_on;) {
        struct batch *batch = fog_conveyor_batch(conveyor);
        fill(stream, batch);
        goes_on = !is_last(batch);
        goes_on &= fog_conveyor_put(conveyor, batch->ending != FOG_READ_FRAME);
    }
}

/* Gives back the current batch and takes the next. */
static void advance(struct fog_packet_stream *stream)
{
    if (stream->conveyor) {
        stream->current = fog_conveyor_take(stream->conveyor);
    } else {
        fill(stream, stream->current = &stream->own);
    }
}

struct fog_packet_stream *fog_packet_stream_open(const char *const *paths, size_t count,
                                                 const struct fog_other_reader *other, size_t threads,
                                                 struct fog_error *err)
{
    struct fog_timeline *timeline = fog_timeline_open(paths, count, other, err);
    if (!timeline) {
        return NULL;
    }
    struct fog_packet_stream *stream = fog_alloc(1, sizeof *stream);
    stream->timeline = timeline;
    stream->decoder = fog_decoder_new();
    /* Unpacking is half of all the work by itself.  Plain files are not, so there a second thread can do more. */
    struct fog_timeline_traits traits = fog_timeline_traits(timeline);
    stream->spares_a_thread = !traits.has_pipe && threads > (traits.has_packed ? 2 : 1);
    if (threads > 1U + stream->spares_a_thread) {
        stream->conveyor = fog_conveyor_start(sizeof(struct batch), RING_BATCHES, read_ahead, stream);
    }
    return stream;
}

bool fog_packet_stream_spares_a_thread(const struct fog_packet_stream *stream)
{
    return stream->spares_a_thread;
}

void fog_packet_stream_close(struct fog_packet_stream *stream)
{
    if (!stream) {
        return;
    }
    fog_conveyor_stop(stream->conveyor);
    fog_decoder_free(stream->decoder);
    fog_timeline_close(stream->timeline);
    free(stream);
}

bool fog_packet_stream_next(struct fog_packet_stream *stream, const struct fog_packet **packets, size_t *count,
                            struct fog_error *err)
{
    *count = 0;
    while (*count == 0 && !(stream->current && is_last(stream->current))) {
        advance(stream);
        *count = stream->current->count;
    }
    *packets = stream->current->packets;
    if (*count == 0 && stream->current->ending == FOG_READ_FAILED) {
        *err = stream->failure;
        return false;
    }
    return true;
}

const struct fog_packet_totals *fog_packet_stream_totals(const struct fog_packet_stream *stream)
{
    static const struct fog_packet_totals none;
    return stream->current ? &stream->current->totals : &none;
}
