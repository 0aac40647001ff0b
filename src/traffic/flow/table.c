#include "traffic/flow/table.h"

#include "base/simd.h"
#include "traffic/flow/lifetime.h"
#include "traffic/flow/outcome.h"
#include "traffic/flow/record.h"
#include "traffic/keyed_hash.h"

/* Packets older than this are not out of order: the clock was set back, or another capture begins. */
#define CLOCK_STEP FOG_MINUTE

enum {
    LOOKAHEAD = 16, /* Packets whose lookups overlap. */
    BURST = 400,    /* Packets after which a new flow, which may be a flood by itself, is reported at once. */
    NEWS_LIMIT = UINT32_MAX / 2, /* Bytes after which a report cannot wait. */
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

struct fog_flow_reader fog_flow_table_reader(const struct fog_flow_table *table)
{
    return table->reader;
}

void fog_flow_table_set_reader(struct fog_flow_table *table, const struct fog_flow_reader *reader)
{
    table->reader = *reader;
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

static void begin_detail(struct fog_flow_table *table, const struct fog_flow *flow, int64_t time)
{
    if (table->details) {
        fog_flow_detail_begin(&table->details[flow->slot.number], flow, time, table->recent);
    }
}

static struct fog_flow *begin(struct fog_flow_table *table, const struct fog_packet *packet, uint32_t hash)
{
    struct fog_flow *flow = fog_lifetime_admit(table, &packet->tuple, hash);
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
        fog_lifetime_end(table, flow);
        return begin(table, packet, hash);
    }
    if (!fog_lifetime_has_news(flow)) {
        fog_lifetime_move(table, flow, FOG_QUEUE_BUSY);
    } else if (fog_flow_is_backwards(flow, packet)) {
        fog_flow_swap_sides(flow);
        if (table->details) {
            fog_flow_detail_swap_sides(&table->details[flow->slot.number]);
        }
    }
    return flow;
}

static void add_packet(struct fog_flow_table *table, const void *item, uint32_t hash)
{
    const struct fog_packet *packet = item;
    if (packet->time < table->now - CLOCK_STEP) {
        fog_flow_table_finish(table);
    }
    fog_flow_table_advance(table, packet->time);

    struct fog_flow *flow = flow_for(table, packet, hash);
    unsigned side = fog_flow_side(flow, &packet->tuple);
    bool was_proven = fog_flow_is_proven(flow);
    if (table->details) {
        fog_flow_detail_add(&table->details[flow->slot.number], flow, packet, side);
    }
    bool is_original = fog_flow_add(flow, packet, side);
    bool is_first = fog_flow_has_first_packet(flow, side), is_notable = fog_packet_is_notable(packet);
    if (is_original && table->reader.packet && is_first | is_notable) {
        table->reader.packet(table->reader.context, flow, packet, side);
    }
    if (packet->kind == FOG_PACKET_ERROR) {
        apply_error(table, flow, packet);
    } else if (packet->tuple.protocol == IPPROTO_ICMPV6 && packet->tuple.port[FOG_SOURCE] == FOG_ADVERTISEMENT) {
        apply_advertisement(table, packet);
    }
    if (fog_flow_is_proven(flow) > was_proven) {
        fog_lifetime_prove(table, flow);
        if (flow->slot.queue == FOG_QUEUE_NEW_CROWD) {
            fog_lifetime_move(table, flow, FOG_QUEUE_NEW);
        }
    }
    if (flow->news.bytes[side] > NEWS_LIMIT ||
        (flow->news.packets[side] >= BURST && flow->packets[side] < 2 * (uint64_t)BURST)) {
        fog_lifetime_report_and_rest(table, flow);
    }
}

static void add_record(struct fog_flow_table *table, const void *item, uint32_t hash)
{
    const struct fog_record *record = item;
    struct fog_flow *flow = fog_pool_find(&table->pool, hash, has_tuple, &record->tuple);
    if (flow && fog_flow_is_replaced_by_record(flow, record)) {
        fog_lifetime_end(table, flow);
        flow = NULL;
    }
    if (!flow) {
        flow = fog_lifetime_admit(table, &record->tuple, hash);
        fog_flow_begin_record(flow, record);
        begin_detail(table, flow, record->first);
    }
    bool was_proven = fog_flow_is_proven(flow);
    unsigned facts = fog_flow_add_record(flow, record);
    if (fog_flow_is_proven(flow) > was_proven) {
        fog_lifetime_prove(table, flow);
    }
    fog_lifetime_report(table, flow, facts);
    if (record->continues) {
        fog_lifetime_move(table, flow, FOG_QUEUE_IDLE_CONNECTION);
    } else {
        fog_lifetime_rest(table, flow);
    }
}

static void add_slice(struct fog_flow_table *table, const void *item, uint32_t hash)
{
    fog_flow_table_advance(table, ((const struct fog_record *)item)->first);
    add_record(table, item, hash);
}

/* Each item's tuple is hashed some way ahead, and its flow fetched halfway, so that memory works while the processor
 * does. */
FOG_INLINE void add_each(struct fog_flow_table *table, const void *items, size_t count, size_t item_size,
                         size_t tuple_offset, void (*add)(struct fog_flow_table *, const void *item, uint32_t hash))
{
    const char *bytes = items;
    uint32_t hashes[LOOKAHEAD] = {0};
    for (size_t ahead = 0; ahead < count + LOOKAHEAD; ahead++) {
        uint32_t *hash = &hashes[ahead % LOOKAHEAD], own = *hash, halfway = hashes[(ahead + LOOKAHEAD / 2) % LOOKAHEAD];
        if (ahead < count) {
            fog_prefetch(bytes + FOG_MIN(ahead + LOOKAHEAD, count - 1) * item_size, item_size);
            *hash = fog_tuple_hash((const struct fog_tuple *)(bytes + ahead * item_size + tuple_offset));
            fog_pool_prefetch_index(&table->pool, *hash);
        }
        fog_lifetime_prefetch(table, fog_pool_likely_slot(&table->pool, halfway));
        if (ahead >= LOOKAHEAD) {
            add(table, bytes + (ahead - LOOKAHEAD) * item_size, own);
        }
    }
}

void fog_flow_table_add(struct fog_flow_table *table, const struct fog_packet *packets, size_t count)
{
    table->totals.packets += count;
    add_each(table, packets, count, sizeof *packets, offsetof(struct fog_packet, tuple), add_packet);
}

void fog_flow_table_add_records(struct fog_flow_table *table, const struct fog_record *records, size_t count)
{
    add_each(table, records, count, sizeof *records, offsetof(struct fog_record, tuple), add_record);
}

void fog_flow_table_add_slices(struct fog_flow_table *table, const struct fog_record *slices, size_t count)
{
    add_each(table, slices, count, sizeof *slices, offsetof(struct fog_record, tuple), add_slice);
}
