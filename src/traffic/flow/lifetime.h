/* The inside of the flow table.  table.c finds the flow of each packet or record, and lifetime.c decides when flows are
 * reported, when they end, and which make room. */
#pragma once

#include "traffic/flow/table.h"

/* In the order in which a full table gives them up. */
enum fog_flow_queue {
    FOG_QUEUE_IDLE_CROWD,
    FOG_QUEUE_CLOSED,
    FOG_QUEUE_NEW_CROWD,
    FOG_QUEUE_IDLE,
    FOG_QUEUE_NEW,
    FOG_QUEUE_IDLE_CONNECTION,
    FOG_QUEUE_BUSY,
    FOG_N_QUEUES,
};

enum { FOG_CROWD_COUNTERS = 1 << 14, FOG_QUEUE_AHEAD = 8 };

struct fog_flow_table {
    struct fog_pool pool;
    struct fog_flow_reader reader;
    struct fog_flow_totals totals;
    int64_t now, next_due;
    int64_t due[FOG_N_QUEUES]; /* No later than that of each head, which is then seldom read. */
    struct fog_joiners {
        uint32_t slots[FOG_QUEUE_AHEAD], count;
    } joiners[FOG_N_QUEUES];         /* The latest of each queue. */
    struct fog_flow_detail *details; /* By slot number; NULL unless the reader wants ended flows. */
    struct fog_recent_flows *recent;
    uint32_t unproven[FOG_CROWD_COUNTERS]; /* Flows, by a hash of either address. */
};

static inline bool fog_lifetime_has_news(const struct fog_flow *flow)
{
    return 1U << flow->slot.queue & (1U << FOG_QUEUE_NEW | 1U << FOG_QUEUE_NEW_CROWD | 1U << FOG_QUEUE_BUSY);
}

FOG_PREFETCHER fog_lifetime_prefetch(const struct fog_flow_table *table, uint32_t slot)
{
    fog_prefetch(fog_pool_slot(&table->pool, slot), sizeof(struct fog_flow));
    if (table->details) {
        fog_prefetch(&table->details[slot], 2 * sizeof *table->details); /* It may straddle two lines. */
    }
}

/* Returns a flow that is zeroed but for its place in the table. */
struct fog_flow *fog_lifetime_admit(struct fog_flow_table *table, const struct fog_tuple *tuple, uint32_t hash);
/* For a flow that has just become proven, and so leaves its crowd. */
void fog_lifetime_prove(struct fog_flow_table *table, struct fog_flow *flow);
void fog_lifetime_move(struct fog_flow_table *table, struct fog_flow *flow, enum fog_flow_queue queue);
void fog_lifetime_report(struct fog_flow_table *table, struct fog_flow *flow, unsigned facts);
/* Moves a flow that was reported to the queue in which it waits for more. */
void fog_lifetime_rest(struct fog_flow_table *table, struct fog_flow *flow);
void fog_lifetime_report_and_rest(struct fog_flow_table *table, struct fog_flow *flow);
void fog_lifetime_end(struct fog_flow_table *table, struct fog_flow *flow);
