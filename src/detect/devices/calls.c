#include "detect/devices/calls.h"

#include "detect/devices/suspicion.h"
#include "traffic/activity/subject.h"
#include "traffic/flow/outcome.h"
#include "traffic/keyed_hash.h"

#define TOGETHER FOG_SECOND
#define PAUSE (4500 * FOG_MILLISECOND) /* Longer than from one report of a busy flow to the next. */
#define FORGOTTEN FOG_DAY

/* Most servers are called once, so those make room first. */
enum { ONCE, AGAIN };
/* The steadier the gaps, the fewer it takes to rule out chance. */
enum { GAPS_IF_STEADY = 6 };

void fog_calls_init(struct fog_pool *pool, size_t budget)
{
    fog_pool_init(pool, sizeof(struct fog_calls), budget);
}

static bool has_key(const void *slot, const void *key)
{
    return ((const struct fog_calls *)slot)->key == *(const uint64_t *)key;
}

static struct fog_calls *begin(struct fog_pool *pool, uint64_t key, int64_t time)
{
    if (fog_pool_is_full(pool)) {
        struct fog_slot *oldest = fog_pool_oldest(pool, pool->queues[ONCE].count > pool->capacity / 4 ? ONCE : AGAIN);
        fog_pool_prefetch_after(pool, oldest);
        fog_pool_remove(pool, oldest);
    }
    struct fog_calls *calls = fog_pool_add(pool, (uint32_t)key, ONCE);
    calls->key = key;
    calls->first = time;
    return calls;
}

static bool starts_a_call(const struct fog_calls *calls, const struct fog_flow *flow)
{
    if (flow->previous) {
        /* The slices of a long record are evenly spaced whatever its packets were. */
        return flow->news.payload[FOG_CLIENT] && !(flow->lacks & FOG_LACKS_PACKETS) &&
               flow->news.first - calls->heard > PAUSE;
    }
    bool is_retry = flow->tuple.protocol == IPPROTO_TCP && flow->facts & FOG_FLOW_FAILED &&
                    flow->tuple.port[FOG_CLIENT] == calls->client_port && flow->first - calls->heard < FOG_MINUTE &&
                    !(flow->facts & FOG_FLOW_REFUSED);
    return !is_retry && flow->first - calls->began > TOGETHER;
}

static void start_call(struct fog_calls *calls, const struct fog_flow *flow, int64_t time)
{
    if (calls->count) {
        calls->gaps[(calls->count - 1) % FOG_CALLS_KEPT] = (float)fog_seconds(time - calls->began);
        calls->seconds += ((float)fog_seconds(calls->heard - calls->began) - calls->seconds) / 4;
    }
    calls->payload[FOG_CLIENT][calls->count % (FOG_CALLS_KEPT + 1)] = 0;
    calls->payload[FOG_SERVER][calls->count % (FOG_CALLS_KEPT + 1)] = 0;
    calls->count++;
    calls->began = calls->heard = time;
    calls->client_port = flow->tuple.port[FOG_CLIENT];
    calls->connected =
        (uint16_t)(calls->connected << 1 | (!flow->previous && fog_flow_shows(flow, FOG_SIGN_SYN, FOG_CLIENT)));
}

static uint64_t key_of(const struct fog_tuple *tuple)
{
    return fog_pair_hash(tuple->address, tuple->protocol << 16 | tuple->port[FOG_SERVER]);
}

void fog_calls_expect(const struct fog_pool *pool, const struct fog_flow *flow, enum fog_notice notice)
{
    fog_pool_prefetch(pool, (uint32_t)key_of(&flow->tuple), notice);
}

struct fog_calls *fog_calls_add(struct fog_pool *pool, const struct fog_flow *flow, bool *is_new_call)
{
    uint64_t key = key_of(&flow->tuple);
    int64_t time = flow->previous ? flow->news.first : flow->first;
    struct fog_calls *calls = fog_pool_find(pool, (uint32_t)key, has_key, &key);
    if (calls && llabs(flow->last - calls->heard) > FORGOTTEN) {
        fog_pool_remove(pool, &calls->slot);
        calls = NULL;
    }
    if (!calls && flow->previous && !flow->news.payload[FOG_CLIENT]) {
        return NULL;
    }
    calls = calls ? calls : begin(pool, key, time);
    *is_new_call = !calls->count || starts_a_call(calls, flow);
    if (*is_new_call) {
        start_call(calls, flow, time);
        if (calls->count > 1) {
            fog_pool_move(pool, &calls->slot, AGAIN);
        }
    }
    if (!flow->previous || flow->news.payload[FOG_CLIENT] || flow->news.payload[FOG_SERVER]) {
        calls->heard = FOG_MAX(calls->heard, flow->last);
    }
    for (int side = FOG_CLIENT; side <= FOG_SERVER; side++) {
        uint16_t *size = &calls->payload[side][(calls->count - 1) % (FOG_CALLS_KEPT + 1)];
        *size = (uint16_t)FOG_MIN((uint64_t)*size + flow->news.payload[side], FOG_BULK);
    }
    calls->was_answered |= !(flow->facts & FOG_FLOW_FAILED);
    struct fog_tally tally = fog_tally_of(flow, false);
    fog_tally_add(&calls->tally, &tally);
    return calls;
}

/* For a dozen values, to compare every pair without a branch is quickest. */
static void sort(float *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        for (size_t at = i; at; at--) {
            float left = values[at - 1], right = values[at];
            values[at - 1] = FOG_MIN(left, right);
            values[at] = FOG_MAX(right, left);
        }
    }
}

static size_t count_within(const float *values, size_t count, float least, float most)
{
    size_t within = 0;
    for (size_t i = 0; i < count; i++) {
        within += values[i] >= least && values[i] <= most;
    }
    return within;
}

/* Sorts the sizes of the finished calls into 'sizes', and returns the median. */
static float median_size(const struct fog_calls *calls, int side, float *sizes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sizes[i] = calls->payload[side][(calls->count - 2 - i) % (FOG_CALLS_KEPT + 1)];
    }
    sort(sizes, count);
    return sizes[count / 2];
}

/* A timer gives one gap, or a few where it is rounded to a tick.  A random delay gives a different one each time. */
static bool is_jittered(const float *gaps, float call_seconds)
{
    float period = gaps[FOG_CALLS_KEPT / 2], spread = gaps[FOG_CALLS_KEPT - 3] - gaps[2];
    size_t distinct = 1;
    for (size_t i = 1; i < FOG_CALLS_KEPT; i++) {
        distinct += gaps[i] - gaps[i - 1] > spread / 50;
    }
    return spread > FOG_MAX(period / 10, 1 + 2 * call_seconds) && distinct > FOG_CALLS_KEPT / 2;
}

struct fog_rhythm fog_calls_rhythm(const struct fog_calls *calls)
{
    size_t count = FOG_MIN(calls->count - 1, FOG_CALLS_KEPT);
    if (count < GAPS_IF_STEADY) {
        return (struct fog_rhythm){0};
    }
    float gaps[FOG_CALLS_KEPT], sizes[FOG_CALLS_KEPT];
    memcpy(gaps, calls->gaps, sizeof gaps);
    sort(gaps, count);
    float period = gaps[count / 2];
    bool is_steady = count_within(gaps, count, 0.8F * period, 1.25F * period) >= count - count / 9;
    bool is_loose = count_within(gaps, count, 0.4F * period, 1.8F * period) >= FOG_CALLS_KEPT - 1;
    /* Calls that are faster than can be told apart only seem to have a rhythm. */
    if ((!is_steady && !is_loose) || period < 1.6 * fog_seconds(TOGETHER)) {
        return (struct fog_rhythm){0};
    }
    struct fog_rhythm rhythm = {
        .is_regular = true,
        .is_jittered = count == FOG_CALLS_KEPT && is_jittered(gaps, calls->seconds),
        .reconnects = (size_t)__builtin_popcount(calls->connected & ((1U << count) - 1)) >= count - 1,
        .period = period,
        .shortest = gaps[count / 9],
        .longest = gaps[count - 1 - count / 9],
    };
    rhythm.payload[FOG_SERVER] = (uint32_t)median_size(calls, FOG_SERVER, sizes, count);
    float request = median_size(calls, FOG_CLIENT, sizes, count);
    rhythm.payload[FOG_CLIENT] = (uint32_t)request;
    rhythm.is_identical =
        request > 0 && count_within(sizes, count, 0.99F * request, 1.01F * request) >= count - count / 6;
    return rhythm;
}
