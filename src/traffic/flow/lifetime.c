#include "traffic/flow/lifetime.h"

#include "base/hash.h"
#include "traffic/flow/outcome.h"

static const int64_t stay[FOG_N_QUEUES] = {
    [FOG_QUEUE_NEW] = FOG_SECOND,
    [FOG_QUEUE_NEW_CROWD] = 300 * FOG_MILLISECOND, /* A flood has to be blocked within a second. */

    [FOG_QUEUE_BUSY] = 4 * FOG_SECOND,
    [FOG_QUEUE_IDLE] = FOG_MINUTE,
    [FOG_QUEUE_IDLE_CROWD] = FOG_MINUTE,
    [FOG_QUEUE_CLOSED] = FOG_MINUTE,
    [FOG_QUEUE_IDLE_CONNECTION] = FOG_LONGEST_IDLE,
};

enum {
    CROWD = 128,    /* Unproven flows of one address. */
    TICK = 1 << 23, /* About 8 ms.  Flows fall due together, which is quicker than one at a time. */
};

/* To walk a queue by its links is to wait for memory at every step.  So each flow points some way ahead too. */
static void point_ahead(struct fog_flow_table *table, const struct fog_flow *flow)
{
    struct fog_joiners *joiners = &table->joiners[flow->slot.queue];
    uint32_t *earlier = &joiners->slots[joiners->count++ % FOG_QUEUE_AHEAD];
    ((struct fog_flow *)fog_pool_slot(&table->pool, *earlier))->ahead = flow->slot.number;
    *earlier = flow->slot.number;
}

FOG_PREFETCHER prefetch_after(const struct fog_flow_table *table, const struct fog_flow *head)
{
    fog_lifetime_prefetch(table, head->slot.next); /* In case the flow that should have pointed to it has moved. */
    uint32_t ahead = head->ahead;
    if (!fog_lifetime_has_news(head)) { /* Flows that end also leave the index, which takes one more step. */
        const struct fog_flow *soon = fog_pool_slot(&table->pool, ahead);
        fog_pool_prefetch_index(&table->pool, soon->slot.hash);
        ahead = soon->ahead;
    }
    fog_lifetime_prefetch(table, ahead);
}

static void schedule(struct fog_flow_table *table, struct fog_flow *flow)
{
    point_ahead(table, flow);
    int64_t *queue_due = &table->due[flow->slot.queue];
    flow->due = ((table->now + stay[flow->slot.queue]) | (TICK - 1)) + 1;
    *queue_due = FOG_MIN(*queue_due, flow->due);
    table->next_due = FOG_MIN(table->next_due, flow->due);
}

void fog_lifetime_move(struct fog_flow_table *table, struct fog_flow *flow, enum fog_flow_queue queue)
{
    fog_pool_move(&table->pool, &flow->slot, queue);
    schedule(table, flow);
}

void fog_lifetime_report(struct fog_flow_table *table, struct fog_flow *flow, unsigned facts)
{
    for (int side = FOG_CLIENT; side <= FOG_SERVER; side++) {
        flow->packets[side] += flow->news.packets[side];
        flow->bytes[side] += flow->news.bytes[side];
        flow->payload[side] += flow->news.payload[side];
    }
    flow->previous = flow->facts;
    flow->facts = facts;
    if (table->reader.report) {
        table->reader.report(table->reader.context, flow);
    }
    flow->news = (struct fog_flow_news){0};
}

void fog_lifetime_rest(struct fog_flow_table *table, struct fog_flow *flow)
{
    if (flow->signs & FOG_SIGN_CROWDED) {
        fog_lifetime_move(table, flow, FOG_QUEUE_IDLE_CROWD);
    } else if (fog_flow_is_closed(flow)) {
        fog_lifetime_move(table, flow, FOG_QUEUE_CLOSED);
    } else {
        fog_lifetime_move(table, flow, flow->facts & FOG_FLOW_HELD ? FOG_QUEUE_IDLE_CONNECTION : FOG_QUEUE_IDLE);
    }
}

void fog_lifetime_report_and_rest(struct fog_flow_table *table, struct fog_flow *flow)
{
    fog_lifetime_report(table, flow, fog_flow_facts(flow));
    fog_lifetime_rest(table, flow);
}

static void count_unproven(struct fog_flow_table *table, const struct fog_flow *flow, int change)
{
    table->unproven[flow->crowd[FOG_CLIENT]] += change;
    table->unproven[flow->crowd[FOG_SERVER]] += change;
}

void fog_lifetime_end(struct fog_flow_table *table, struct fog_flow *flow)
{
    unsigned held = FOG_FLOW_HELD | FOG_FLOW_SILENT | FOG_FLOW_WAITING | FOG_FLOW_STALLED;
    if (fog_lifetime_has_news(flow) || flow->facts & held) {
        fog_lifetime_report(table, flow, fog_flow_facts(flow) & ~held);
    }
    if (table->reader.end) {
        table->reader.end(table->reader.context, flow, &table->details[flow->slot.number]);
    }
    if (!fog_flow_is_proven(flow)) {
        count_unproven(table, flow, -1);
    }
    fog_pool_remove(&table->pool, &flow->slot);
}

static unsigned first_due(const struct fog_flow_table *table)
{
    unsigned first = 0;
    for (unsigned queue = 1; queue < FOG_N_QUEUES; queue++) {
        first = table->due[queue] < table->due[first] ? queue : first;
    }
    return first;
}

static void set_clock(struct fog_flow_table *table, int64_t now)
{
    table->now = now;
    if (table->reader.advance) {
        table->reader.advance(table->reader.context, now);
    }
}

/* Takes what is due in order of time, so that a gap in the packets changes nothing for the reader. */
static void advance(struct fog_flow_table *table, int64_t now)
{
    unsigned queue;
    while (table->due[queue = first_due(table)] <= now) {
        struct fog_flow *flow = fog_pool_oldest(&table->pool, queue);
        if (!flow || flow->due > table->due[queue]) {
            table->due[queue] = flow ? flow->due : INT64_MAX;
            continue;
        }
        prefetch_after(table, flow);
        set_clock(table, FOG_MAX(table->now, flow->due));
        if (fog_lifetime_has_news(flow)) {
            fog_lifetime_report_and_rest(table, flow);
        } else {
            fog_lifetime_end(table, flow);
        }
    }
    table->next_due = FOG_MIN(table->due[queue], now + stay[FOG_QUEUE_NEW]);
    set_clock(table, now);
}

void fog_flow_table_advance(struct fog_flow_table *table, int64_t now)
{
    if (now >= table->next_due) {
        advance(table, now);
    }
    table->now = FOG_MAX(table->now, now);
}

static void make_room(struct fog_flow_table *table)
{
    const struct fog_pool *pool = &table->pool;
    for (unsigned queue = 0; fog_pool_is_full(pool); queue++) {
        /* New flows keep a share of the table, or none would live to see its answer. */
        uint32_t kept = queue == FOG_QUEUE_NEW || queue == FOG_QUEUE_NEW_CROWD ? pool->capacity / 8 : 0;
        if (pool->queues[queue].count > kept) {
            struct fog_flow *flow = fog_pool_oldest(pool, queue);
            prefetch_after(table, flow);
            table->totals.evicted += queue != FOG_QUEUE_CLOSED;
            fog_lifetime_end(table, flow);
        }
    }
}

struct fog_flow *fog_lifetime_admit(struct fog_flow_table *table, const struct fog_tuple *tuple, uint32_t hash)
{
    make_room(table);
    uint16_t crowd[2];
    bool crowded = false;
    for (int end = FOG_SOURCE; end <= FOG_DESTINATION; end++) {
        crowd[end] = fog_hash(&tuple->address[end], sizeof(struct fog_address), 0) % FOG_CROWD_COUNTERS;
        crowded |= table->unproven[crowd[end]] >= CROWD;
    }

    struct fog_flow *flow = fog_pool_add(&table->pool, hash, crowded ? FOG_QUEUE_NEW_CROWD : FOG_QUEUE_NEW);
    memcpy(flow->crowd, crowd, sizeof crowd);
    flow->signs =
        (crowded ? FOG_SIGN_CROWDED : 0) | (table->unproven[crowd[FOG_SOURCE]] >= CROWD ? FOG_SIGN_CROWD_OF_ONE : 0);
    count_unproven(table, flow, 1);
    schedule(table, flow);
    table->totals.flows++;
    return flow;
}

void fog_lifetime_prove(struct fog_flow_table *table, struct fog_flow *flow)
{
    count_unproven(table, flow, -1);
    flow->signs &= ~FOG_SIGN_CROWDED;
}

struct start {
    int64_t time;
    uint32_t number;
};

static int by_time(const void *a, const void *b)
{
    const struct start *x = a, *y = b;
    return x->time != y->time ? (x->time > y->time ? 1 : -1) : (x->number > y->number ? 1 : -1);
}

static void end_in_order(struct fog_flow_table *table)
{
    struct fog_pool *pool = &table->pool;
    enum { AHEAD = 4 };
    struct start *starts = fog_alloc(pool->count, sizeof *starts);
    size_t count = 0;
    for (unsigned queue = 0; queue < FOG_N_QUEUES; queue++) {
        for (uint32_t number = pool->queues[queue].head; number;) {
            struct fog_flow *flow = fog_pool_slot(pool, number);
            flow->facts = 0; /* The reader has let go of them. */
            starts[count++] = (struct start){flow->first, number};
            number = flow->slot.next;
        }
    }
    qsort(starts, count, sizeof *starts, by_time);
    for (size_t i = 0; i < count; i++) {
        fog_lifetime_prefetch(table, starts[FOG_MIN(i + AHEAD, count - 1)].number);
        fog_lifetime_end(table, fog_pool_slot(pool, starts[i].number));
    }
    free(starts);
}

void fog_flow_table_finish(struct fog_flow_table *table)
{
    struct fog_pool *pool = &table->pool;
    for (unsigned queue = 0; queue < FOG_N_QUEUES; queue++) {
        for (struct fog_flow *flow; (flow = fog_pool_oldest(pool, queue)) && fog_lifetime_has_news(flow);) {
            fog_lifetime_report_and_rest(table, flow);
        }
    }
    if (table->reader.restart) {
        table->reader.restart(table->reader.context);
    }
    if (table->reader.end) {
        end_in_order(table);
    } else {
        fog_pool_clear(pool);
        memset(table->unproven, 0, sizeof table->unproven);
    }
    table->now = table->next_due = 0;
    memset(table->due, 0, sizeof table->due);
}
