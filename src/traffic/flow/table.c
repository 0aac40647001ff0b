#include "traffic/flow/table.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"
#include "traffic/flow/outcome.h"
#include "traffic/flow/record.h"
#include "traffic/tuple_hash.h"

/* In the order in which a full table gives them up. */
enum queue { IDLE_CROWD, CLOSED, NEW_CROWD, IDLE, NEW, IDLE_CONNECTION, BUSY, N_QUEUES };

static const int64_t stay[N_QUEUES] = {
    [NEW] = FOG_SECOND,
    [NEW_CROWD] = 300 * FOG_MILLISECOND, /* A flood has to be blocked within a second. */

    [BUSY] = 4 * FOG_SECOND,
    [IDLE] = FOG_MINUTE,
    [IDLE_CROWD] = FOG_MINUTE,
    [CLOSED] = FOG_MINUTE,
    [IDLE_CONNECTION] = FOG_LONGEST_IDLE,
};

/* Packets older than this are not out of order: the clock was set back, or another capture begins. */
#define CLOCK_STEP FOG_MINUTE

enum {
    CROWD_COUNTERS = 1 << 14,
    CROWD = 128,    /* Unproven flows of one address. */
    TICK = 1 << 23, /* About 8 ms.  Flows fall due together, which is quicker than one at a time. */
    LOOKAHEAD = 16, /* Packets whose lookups overlap. */
    BURST = 400,    /* Packets after which a new flow, which may be a flood by itself, is reported at once. */
    NEWS_LIMIT = UINT32_MAX / 2, /* Bytes after which a report cannot wait. */
};

struct fog_flow_table {
    struct fog_pool pool;
    struct fog_flow_reader reader;
    struct fog_flow_totals totals;
    int64_t now, next_due;
    int64_t due[N_QUEUES];           /* No later than that of each head, which is then seldom read. */
    struct fog_flow_detail *details; /* By slot number; NULL unless the reader wants ended flows. */
    struct fog_recent_flows *recent;
    uint32_t unproven[CROWD_COUNTERS]; /* Flows, by a hash of either address. */
};

struct fog_flow_table *fog_flow_table_new(size_t budget, const struct fog_flow_reader *reader)
{
    struct fog_flow_table *table = fog_alloc(1, sizeof *table);
    fog_pool_init(&table->pool, FOG_CACHE_LINES(sizeof(struct fog_flow)), budget);
    table->reader = *reader;
    if (reader->end) {
        table->details = fog_alloc(table->pool.capacity + 1, sizeof *table->details);
        table->recent = fog_recent_flows_new();
    }
    return table;
}

void fog_flow_table_free(struct fog_flow_table *table)
{
    if (table) {
        fog_pool_free(&table->pool);
        fog_recent_flows_free(table->recent);
        free(table->details);
        free(table);
    }
}

struct fog_flow_totals fog_flow_table_totals(const struct fog_flow_table *table)
{
    struct fog_flow_totals totals = table->totals;
    totals.held = table->pool.count;
    return totals;
}

static inline bool has_tuple(const void *slot, const void *key)
{
    const struct fog_tuple *own = &((const struct fog_flow *)slot)->tuple, *other = key;
    unsigned side = fog_flow_side(slot, other);
    return fog_address_equal(&own->address[side], &other->address[FOG_SOURCE]) &&
           fog_address_equal(&own->address[!side], &other->address[FOG_DESTINATION]) &&
           own->port[side] == other->port[FOG_SOURCE] && own->port[!side] == other->port[FOG_DESTINATION] &&
           memcmp(own->vlan, other->vlan, sizeof own->vlan) == 0 && own->network == other->network &&
           own->protocol == other->protocol;
}

static bool has_news(const struct fog_flow *flow)
{
    return flow->slot.queue == NEW || flow->slot.queue == NEW_CROWD || flow->slot.queue == BUSY;
}

static void schedule(struct fog_flow_table *table, struct fog_flow *flow)
{
    int64_t *queue_due = &table->due[flow->slot.queue];
    flow->due = ((table->now + stay[flow->slot.queue]) | (TICK - 1)) + 1;
    *queue_due = FOG_MIN(*queue_due, flow->due);
    table->next_due = FOG_MIN(table->next_due, flow->due);
}

static void move(struct fog_flow_table *table, struct fog_flow *flow, enum queue queue)
{
    fog_pool_move(&table->pool, &flow->slot, queue);
    schedule(table, flow);
}

static void report(struct fog_flow_table *table, struct fog_flow *flow, unsigned facts)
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

static void rest(struct fog_flow_table *table, struct fog_flow *flow)
{
    if (flow->signs & FOG_SIGN_CROWDED) {
        move(table, flow, IDLE_CROWD);
    } else if (fog_flow_is_closed(flow)) {
        move(table, flow, CLOSED);
    } else {
        move(table, flow, flow->facts & FOG_FLOW_HELD ? IDLE_CONNECTION : IDLE);
    }
}

static void report_and_rest(struct fog_flow_table *table, struct fog_flow *flow)
{
    report(table, flow, fog_flow_facts(flow));
    rest(table, flow);
}

static void count_unproven(struct fog_flow_table *table, const struct fog_flow *flow, int change)
{
    table->unproven[flow->crowd[FOG_CLIENT]] += change;
    table->unproven[flow->crowd[FOG_SERVER]] += change;
}

static void end(struct fog_flow_table *table, struct fog_flow *flow)
{
    unsigned held = FOG_FLOW_HELD | FOG_FLOW_SILENT | FOG_FLOW_WAITING | FOG_FLOW_STALLED;
    if (has_news(flow) || flow->facts & held) {
        report(table, flow, fog_flow_facts(flow) & ~held);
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
    for (unsigned queue = 1; queue < N_QUEUES; queue++) {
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
        fog_pool_prefetch_after(&table->pool, &flow->slot);
        set_clock(table, FOG_MAX(table->now, flow->due));
        if (has_news(flow)) {
            report_and_rest(table, flow);
        } else {
            end(table, flow);
        }
    }
    table->next_due = FOG_MIN(table->due[queue], now + stay[NEW]);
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
        uint32_t kept = queue == NEW || queue == NEW_CROWD ? pool->capacity / 8 : 0;
        if (pool->queues[queue].count > kept) {
            struct fog_flow *flow = fog_pool_oldest(pool, queue);
            fog_pool_prefetch_after(pool, &flow->slot);
            table->totals.evicted += queue != CLOSED;
            end(table, flow);
        }
    }
}

/* The flow is zeroed but for its place in the table. */
static struct fog_flow *admit(struct fog_flow_table *table, const struct fog_tuple *tuple, uint32_t hash)
{
    make_room(table);
    uint16_t crowd[2];
    bool crowded = false;
    for (int end = FOG_SOURCE; end <= FOG_DESTINATION; end++) {
        crowd[end] = fog_hash(&tuple->address[end], sizeof(struct fog_address), 0) % CROWD_COUNTERS;
        crowded |= table->unproven[crowd[end]] >= CROWD;
    }

    struct fog_flow *flow = fog_pool_add(&table->pool, hash, crowded ? NEW_CROWD : NEW);
    memcpy(flow->crowd, crowd, sizeof crowd);
    flow->signs =
        (crowded ? FOG_SIGN_CROWDED : 0) | (table->unproven[crowd[FOG_SOURCE]] >= CROWD ? FOG_SIGN_CROWD_OF_ONE : 0);
    count_unproven(table, flow, 1);
    schedule(table, flow);
    table->totals.flows++;
    return flow;
}

static void begin_detail(struct fog_flow_table *table, const struct fog_flow *flow, int64_t time)
{
    if (table->details) {
        fog_flow_detail_begin(&table->details[flow->slot.number], flow, time, table->recent);
    }
}

static struct fog_flow *begin(struct fog_flow_table *table, const struct fog_packet *packet, uint32_t hash)
{
    struct fog_flow *flow = admit(table, &packet->tuple, hash);
    fog_flow_begin(flow, packet);
    begin_detail(table, flow, table->now);
    return flow;
}

/* An ICMP error is a flow of its own, and also the fate of the flow that it quotes. */
static void apply_error(struct fog_flow_table *table, struct fog_flow *flow, const struct fog_packet *packet)
{
    const struct fog_tuple *quoted = &packet->error.quoted;
    struct fog_flow *cause = fog_pool_find(&table->pool, fog_tuple_hash(quoted), has_tuple, quoted);
    if (cause && cause != flow) {
        flow->signs |= FOG_SIGN_REACTION;
        cause->signs |= packet->error.unreachable ? FOG_SIGN_UNREACHABLE : 0;
    }
}

/* Likewise a neighbour's advertisement answers the solicitation that went to its group (RFC 4291, section 2.7.1). */
static void apply_advertisement(struct fog_flow_table *table, const struct fog_packet *packet)
{
    struct fog_tuple asked = packet->tuple;
    FOG_SWAP_PAIR(asked.address);
    FOG_SWAP_PAIR(asked.port);
    memcpy(asked.address[FOG_SERVER].bytes, (uint8_t[13]){0xff, 2, [11] = 1, 0xff}, 13);
    struct fog_flow *cause = fog_pool_find(&table->pool, fog_tuple_hash(&asked), has_tuple, &asked);
    if (cause) {
        cause->signs |= FOG_SIGN_SENT << FOG_SERVER;
    }
}

static struct fog_flow *flow_for(struct fog_flow_table *table, const struct fog_packet *packet, uint32_t hash)
{
    struct fog_flow *flow = fog_pool_find(&table->pool, hash, has_tuple, &packet->tuple);
    if (!flow) {
        return begin(table, packet, hash);
    }
    if (fog_flow_is_replaced_by(flow, packet)) {
        end(table, flow);
        return begin(table, packet, hash);
    }
    if (!has_news(flow)) {
        move(table, flow, BUSY);
    } else if (fog_flow_is_backwards(flow, packet)) {
        fog_flow_swap_sides(flow);
        if (table->details) {
            fog_flow_detail_swap_sides(&table->details[flow->slot.number]);
        }
    }
    return flow;
}

static void add_packet(struct fog_flow_table *table, const struct fog_packet *packet, uint32_t hash)
{
    if (packet->time < table->now - CLOCK_STEP) {
        fog_flow_table_finish(table);
    }
    fog_flow_table_advance(table, packet->time);

    struct fog_flow *flow = flow_for(table, packet, hash);
    unsigned side = fog_flow_side(flow, &packet->tuple);
    bool was_proven = fog_flow_is_proven(flow);
    bool is_first = !flow->packets[side] && !flow->news.packets[side];
    if (table->details) {
        fog_flow_detail_add(&table->details[flow->slot.number], flow, packet, side);
    }
    if (fog_flow_add(flow, packet, side) && table->reader.packet && (is_first || fog_packet_is_notable(packet))) {
        table->reader.packet(table->reader.context, flow, packet, side);
    }
    if (packet->kind == FOG_PACKET_ERROR) {
        apply_error(table, flow, packet);
    } else if (packet->tuple.protocol == IPPROTO_ICMPV6 && packet->tuple.port[FOG_SOURCE] == FOG_ADVERTISEMENT) {
        apply_advertisement(table, packet);
    }
    if (!was_proven && fog_flow_is_proven(flow)) {
        count_unproven(table, flow, -1);
        flow->signs &= ~FOG_SIGN_CROWDED;
        if (flow->slot.queue == NEW_CROWD) {
            move(table, flow, NEW);
        }
    }
    if (flow->news.bytes[side] > NEWS_LIMIT ||
        (flow->news.packets[side] >= BURST && flow->packets[side] < 2 * (uint64_t)BURST)) {
        report_and_rest(table, flow);
    }
}

/* Each packet is hashed some way ahead, and its flow fetched halfway, so that memory works while the processor does. */
void fog_flow_table_add(struct fog_flow_table *table, const struct fog_packet *packets, size_t count)
{
    uint32_t hashes[LOOKAHEAD] = {0};
    table->totals.packets += count;
    for (size_t ahead = 0; ahead < count + LOOKAHEAD; ahead++) {
        if (ahead >= LOOKAHEAD) {
            add_packet(table, &packets[ahead - LOOKAHEAD], hashes[ahead % LOOKAHEAD]);
        }
        if (ahead - LOOKAHEAD / 2 < count) {
            fog_pool_prefetch_match(&table->pool, hashes[(ahead - LOOKAHEAD / 2) % LOOKAHEAD]);
        }
        if (ahead < count) {
            fog_prefetch(&packets[FOG_MIN(ahead + LOOKAHEAD, count - 1)], sizeof *packets);
            const struct fog_packet *packet = &packets[ahead];
            hashes[ahead % LOOKAHEAD] = packet->hash ? packet->hash : fog_tuple_hash(&packet->tuple);
            fog_pool_prefetch_index(&table->pool, hashes[ahead % LOOKAHEAD]);
        }
    }
}

void fog_flow_table_add_record(struct fog_flow_table *table, const struct fog_record *record)
{
    uint32_t hash = fog_tuple_hash(&record->tuple);
    struct fog_flow *flow = fog_pool_find(&table->pool, hash, has_tuple, &record->tuple);
    if (flow && fog_flow_is_replaced_by_record(flow, record)) {
        end(table, flow);
        flow = NULL;
    }
    if (!flow) {
        flow = admit(table, &record->tuple, hash);
        fog_flow_begin_record(flow, record);
        begin_detail(table, flow, record->first);
    }
    bool was_proven = fog_flow_is_proven(flow);
    unsigned facts = fog_flow_add_record(flow, record);
    if (!was_proven && fog_flow_is_proven(flow)) {
        count_unproven(table, flow, -1);
        flow->signs &= ~FOG_SIGN_CROWDED;
    }
    report(table, flow, facts);
    if (record->continues) {
        move(table, flow, IDLE_CONNECTION);
    } else {
        rest(table, flow);
    }
}

void fog_flow_table_add_slices(struct fog_flow_table *table, const struct fog_record *slices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fog_flow_table_advance(table, slices[i].first);
        fog_flow_table_add_record(table, &slices[i]);
    }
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

void fog_flow_table_finish(struct fog_flow_table *table)
{
    struct fog_pool *pool = &table->pool;
    for (unsigned queue = 0; queue < N_QUEUES; queue++) {
        for (struct fog_flow *flow; (flow = fog_pool_oldest(pool, queue)) && has_news(flow);) {
            report_and_rest(table, flow);
        }
    }
    if (table->reader.restart) {
        table->reader.restart(table->reader.context);
    }

    struct start *starts = fog_alloc(pool->count, sizeof *starts);
    size_t count = 0;
    for (unsigned queue = 0; queue < N_QUEUES; queue++) {
        for (uint32_t number = pool->queues[queue].head; number;) {
            struct fog_flow *flow = fog_pool_slot(pool, number);
            flow->facts = 0; /* The reader has let go of them. */
            starts[count++] = (struct start){flow->first, number};
            number = flow->slot.next;
        }
    }
    if (table->reader.end) {
        qsort(starts, count, sizeof *starts, by_time);
    }
    for (size_t i = 0; i < count; i++) {
        end(table, fog_pool_slot(pool, starts[i].number));
    }
    free(starts);
    table->now = table->next_due = 0;
    memset(table->due, 0, sizeof table->due);
}
