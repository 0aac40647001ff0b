#include "traffic/packet_stream.h"

#include <pthread.h>

#include "base/host.h"
#include "base/memory.h"
#include "traffic/tuple_hash.h"

enum {
    BATCH_PACKETS = 1024,
    RING_BATCHES = 16,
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
    struct fog_host *host;

    /* The caller's. */
    struct batch *current;
    bool threaded;
    pthread_t reader;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t filled, released; /* Batches, from the start. */
    bool stopping;
    struct batch ring[];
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

static void *read_ahead(void *argument)
{
    struct fog_packet_stream *stream = argument;
    fog_host = stream->host;
    for (bool done = false; !done;) {
        struct batch *batch = &stream->ring[stream->filled % RING_BATCHES];
        fill(stream, batch);
        for (size_t i = 0; i < batch->count; i++) { /* This thread has less to do than the one that it feeds. */
            batch->packets[i].hash = fog_tuple_hash(&batch->packets[i].tuple);
        }

        pthread_mutex_lock(&stream->lock);
        stream->filled++;
        pthread_cond_signal(&stream->changed);
        while (stream->filled - stream->released == RING_BATCHES && !stream->stopping) {
            pthread_cond_wait(&stream->changed, &stream->lock);
        }
        done = stream->stopping || is_last(batch);
        pthread_mutex_unlock(&stream->lock);
    }
    return NULL;
}

/* Gives back the current batch and takes the next. */
static void advance(struct fog_packet_stream *stream)
{
    if (!stream->threaded) {
        fill(stream, stream->current = stream->ring);
        return;
    }
    pthread_mutex_lock(&stream->lock);
    stream->released += stream->current != NULL;
    if (stream->filled - stream->released <= RING_BATCHES / 2) { /* Waking the reader for each batch costs more. */
        pthread_cond_signal(&stream->changed);
    }
    while (stream->filled == stream->released) {
        pthread_cond_wait(&stream->changed, &stream->lock);
    }
    stream->current = &stream->ring[stream->released % RING_BATCHES];
    pthread_mutex_unlock(&stream->lock);
}

struct fog_packet_stream *fog_packet_stream_open(const char *const *paths, size_t count,
                                                 const struct fog_other_reader *other, size_t threads,
                                                 struct fog_error *err)
{
    struct fog_timeline *timeline = fog_timeline_open(paths, count, other, err);
    if (!timeline) {
        return NULL;
    }
    struct fog_packet_stream *stream = fog_alloc(1, sizeof *stream + RING_BATCHES * sizeof *stream->ring);
    stream->timeline = timeline;
    stream->host = fog_host;
    stream->decoder = fog_decoder_new();
    pthread_mutex_init(&stream->lock, NULL);
    pthread_cond_init(&stream->changed, NULL);
    stream->threaded = threads > 1 && pthread_create(&stream->reader, NULL, read_ahead, stream) == 0;
    return stream;
}

void fog_packet_stream_close(struct fog_packet_stream *stream)
{
    if (!stream) {
        return;
    }
    if (stream->threaded) {
        pthread_mutex_lock(&stream->lock);
        stream->stopping = true;
        pthread_cond_signal(&stream->changed);
        pthread_mutex_unlock(&stream->lock);
        pthread_join(stream->reader, NULL);
    }
    pthread_cond_destroy(&stream->changed);
    pthread_mutex_destroy(&stream->lock);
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
