#include "base/conveyor.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/memory.h"

/* A thread that has gone to sleep takes longer to come back than a batch takes to fill. */
#define VIGIL (200 * FOG_MICROSECOND)

struct fog_conveyor {
    fog_filler *filler;
    void *context;
    struct fog_host *host;
    pthread_t thread;
    char *memory, *ring;
    size_t batch_size, n_batches;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_size_t filled, released; /* Batches, from the start. */
    size_t taken;
    bool is_stopping, has_ended;
};

static void *batch_at(const struct fog_conveyor *conveyor, size_t number)
{
    return conveyor->ring + number % conveyor->n_batches * conveyor->batch_size;
}

static void raise_flag(struct fog_conveyor *conveyor, bool *flag)
{
    pthread_mutex_lock(&conveyor->lock);
    *flag = true;
    pthread_cond_signal(&conveyor->changed);
    pthread_mutex_unlock(&conveyor->lock);
}

static void *run_filler(void *argument)
{
    struct fog_conveyor *conveyor = argument;
    fog_host = conveyor->host;
    conveyor->filler(conveyor->context, conveyor);
    raise_flag(conveyor, &conveyor->has_ended);
    return NULL;
}

static void release(struct fog_conveyor *conveyor)
{
    pthread_cond_destroy(&conveyor->changed);
    pthread_mutex_destroy(&conveyor->lock);
    free(conveyor->memory);
    free(conveyor);
}

struct fog_conveyor *fog_conveyor_start(size_t batch_size, size_t n_batches, fog_filler *filler, void *context)
{
    struct fog_conveyor *conveyor = fog_alloc(1, sizeof *conveyor);
    *conveyor = (struct fog_conveyor){.filler = filler,
                                      .context = context,
                                      .host = fog_host,
                                      .batch_size = FOG_CACHE_LINES(batch_size),
                                      .n_batches = n_batches,
                                      .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                                      .changed = PTHREAD_COND_INITIALIZER};
    conveyor->memory = fog_alloc(n_batches + 1, conveyor->batch_size);
    conveyor->ring = conveyor->memory + -(uintptr_t)conveyor->memory % FOG_CACHE_LINE;
    if (pthread_create(&conveyor->thread, NULL, run_filler, conveyor) != 0) {
        release(conveyor);
        return NULL;
    }
    return conveyor;
}

void fog_conveyor_stop(struct fog_conveyor *conveyor)
{
    if (conveyor) {
        raise_flag(conveyor, &conveyor->is_stopping);
        pthread_join(conveyor->thread, NULL);
        release(conveyor);
    }
}

void *fog_conveyor_batch(const struct fog_conveyor *conveyor)
{
    return batch_at(conveyor, conveyor->filled);
}

/* Stays awake for a moment, in case the other thread is about to move 'count' on from 'value'. */
static void keep_vigil(const atomic_size_t *count, size_t value)
{
    for (int64_t end = fog_clock_steady() + VIGIL; *count == value && fog_clock_steady() < end;) {
    }
}

/* To wake the other thread for each batch would cost more than the batch, so both sides let a few gather. */
bool fog_conveyor_put(struct fog_conveyor *conveyor, bool is_urgent)
{
    pthread_mutex_lock(&conveyor->lock);
    conveyor->filled++;
    if (is_urgent || conveyor->filled - conveyor->released >= conveyor->n_batches / 4) {
        pthread_cond_signal(&conveyor->changed);
    }
    pthread_mutex_unlock(&conveyor->lock);

    keep_vigil(&conveyor->released, conveyor->filled - conveyor->n_batches);
    pthread_mutex_lock(&conveyor->lock);
    while (conveyor->filled - conveyor->released == conveyor->n_batches && !conveyor->is_stopping) {
        pthread_cond_wait(&conveyor->changed, &conveyor->lock);
    }
    bool goes_on = !conveyor->is_stopping;
    pthread_mutex_unlock(&conveyor->lock);
    return goes_on;
}

void *fog_conveyor_take(struct fog_conveyor *conveyor)
{
    pthread_mutex_lock(&conveyor->lock);
    conveyor->released = conveyor->taken;
    if (conveyor->filled - conveyor->released <= conveyor->n_batches * 3 / 4) {
        pthread_cond_signal(&conveyor->changed);
    }
    pthread_mutex_unlock(&conveyor->lock);

    keep_vigil(&conveyor->filled, conveyor->taken);
    pthread_mutex_lock(&conveyor->lock);
    while (conveyor->filled == conveyor->taken && !conveyor->has_ended) {
        pthread_cond_wait(&conveyor->changed, &conveyor->lock);
    }
    void *batch = conveyor->filled == conveyor->taken ? NULL : batch_at(conveyor, conveyor->taken++);
    pthread_mutex_unlock(&conveyor->lock);
    return batch;
}
