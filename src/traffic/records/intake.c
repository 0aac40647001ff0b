#include "traffic/records/intake.h"

#include "base/memory.h"
#include "traffic/keyed_hash.h"
#include "traffic/records/order.h"
#include "traffic/records/slicer.h"
#include "traffic/service.h"

enum { MOST_WAITING = 1 << 15 };

struct fog_waiting_record {
    struct fog_record record; /* Turned so that both directions have the same tuple. */
    int64_t arrival;
    bool is_turned; /* The side that began is now the destination. */
};

/* The likelier server becomes the destination, which also settles who began when both did at the same time. */
static bool needs_turning(const struct fog_tuple *tuple)
{
    const uint16_t *port = tuple->port;
    int order = fog_port_rank(port[FOG_SOURCE]) - fog_port_rank(port[FOG_DESTINATION]);
    order = order ? order : port[FOG_DESTINATION] - port[FOG_SOURCE];
    return (order ? order
                  : memcmp(&tuple->address[FOG_SOURCE], &tuple->address[FOG_DESTINATION], sizeof *tuple->address)) > 0;
}

static uint64_t hash_of_flow(const void *item)
{
    return fog_tuple_hash(&((const struct fog_waiting_record *)item)->record.tuple);
}

static int by_flow(const void *left, const void *right)
{
    const struct fog_waiting_record *a = left, *b = right;
    int order = memcmp(&a->record.tuple, &b->record.tuple, sizeof a->record.tuple);
    if (!order && a->record.first == b->record.first) {
        order = a->is_turned - b->is_turned;
    }
    order = order ? order : fog_record_compare(&a->record, &b->record);
    return order ? order : (a->arrival > b->arrival) - (a->arrival < b->arrival);
}

/* 'next' has the same tuple and starts no earlier.  It is the other direction, or a further sample of a brief flow. */
static bool belongs_to(const struct fog_record *next, const struct fog_record *record)
{
    if (record->is_whole || next->is_whole || next->first - record->last > FOG_SLICE) {
        return false;
    }
    bool repeats = false, reopens = false;
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        uint8_t flags = record->tcp_flags[side];
        repeats |= record->packets[side] && next->packets[side];
        reopens |= next->tcp_flags[side] & FOG_SYN && flags & FOG_ACK && flags & (FOG_FIN | FOG_RST);
    }
    return !repeats || (!reopens && next->last - record->first <= FOG_SLICE);
}

static void join(struct fog_waiting_record *into, const struct fog_waiting_record *from)
{
    struct fog_record *record = &into->record;
    const struct fog_record *next = &from->record;
    into->arrival = FOG_MIN(into->arrival, from->arrival);
    record->last = FOG_MAX(record->last, next->last);
    record->sampling = FOG_MAX(record->sampling, next->sampling);
    record->has_tcp_flags &= next->has_tcp_flags;
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        record->packets[side] = FOG_MIN(record->packets[side] + next->packets[side], FOG_MOST_COUNTED);
        record->bytes[side] = FOG_MIN(record->bytes[side] + next->bytes[side], FOG_MOST_COUNTED);
        record->payload[side] = FOG_MIN(record->payload[side] + next->payload[side], FOG_MOST_COUNTED);
        record->tcp_flags[side] |= next->tcp_flags[side];
    }
}

/* An exporter can tell of a flow as it enters and again as it leaves.  Equal samples or rows of a log are no copies. */
static bool is_copy(const struct fog_record *next, const struct fog_record *record)
{
    return !next->has_payload && !next->is_whole && next->sampling <= 1 && fog_record_compare(next, record) == 0;
}

static void join_all(struct fog_intake *intake)
{
    struct fog_waiting_record *waiting = intake->waiting;
    fog_sort_by_key(waiting, intake->count, sizeof *waiting, hash_of_flow, by_flow);
    size_t kept = 1;
    struct fog_record previous = waiting->record;
    for (size_t i = 1; i < intake->count; i++) {
        bool is_told_twice = is_copy(&waiting[i].record, &previous);
        previous = waiting[i].record;
        if (is_told_twice) {
            continue;
        }
        struct fog_waiting_record *last = &waiting[kept - 1];
        if (memcmp(&last->record.tuple, &waiting[i].record.tuple, sizeof last->record.tuple) == 0 &&
            belongs_to(&waiting[i].record, &last->record)) {
            join(last, &waiting[i]);
        } else {
            waiting[kept++] = waiting[i];
        }
    }
    intake->count = kept;
}

static void pass_on(struct fog_waiting_record *leaving, size_t count, struct fog_flow_table *table)
{
    for (size_t i = 0; i < count; i++) {
        if (leaving[i].is_turned) {
            fog_record_reverse(&leaving[i].record);
        }
    }
    fog_sort_by_start(leaving, count, sizeof *leaving);
    struct fog_slicer slicer = {0};
    for (size_t next = 0; next < count || slicer.count;) {
        struct fog_record slices[FOG_RECORD_BATCH];
        size_t n_slices = 0;
        while (n_slices < FOG_RECORD_BATCH && (next < count || slicer.count)) {
            next += fog_slicer_next(&slicer, next < count ? &leaving[next].record : NULL, &slices[n_slices++]);
        }
        fog_flow_table_add_records(table, slices, n_slices);
    }
    fog_slicer_free(&slicer);
}

/* Passes on those that arrived by 'until' and, if 'hurried', those that have both of their directions. */
static void release(struct fog_intake *intake, struct fog_flow_table *table, int64_t until, bool hurried)
{
    join_all(intake);
    struct fog_waiting_record *waiting = intake->waiting;
    size_t n_staying = 0;
    intake->due = INT64_MAX;
    for (size_t i = 0; i < intake->count; i++) {
        struct fog_waiting_record item = waiting[i];
        bool is_two_way = item.record.packets[FOG_SOURCE] && item.record.packets[FOG_DESTINATION];
        if (item.arrival > until && !(hurried && is_two_way)) {
            intake->due = FOG_MIN(intake->due, item.arrival + FOG_INTAKE_WAIT + FOG_SECOND);
            waiting[i] = waiting[n_staying];
            waiting[n_staying++] = item;
        }
    }
    pass_on(waiting + n_staying, intake->count - n_staying, table);
    intake->count = n_staying;
}

void fog_intake_add(struct fog_intake *intake, struct fog_flow_table *table, const struct fog_record *records,
                    size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (intake->count == MOST_WAITING) {
            release(intake, table, intake->now - FOG_SECOND, true);
            if (intake->count > MOST_WAITING / 2) {
                release(intake, table, INT64_MAX, true);
            }
        }
        if (!intake->count) {
            intake->due = intake->now + FOG_INTAKE_WAIT + FOG_SECOND;
        }
        intake->waiting = fog_grow(intake->waiting, &intake->capacity, intake->count + 1, sizeof *intake->waiting);
        struct fog_waiting_record *item = &intake->waiting[intake->count++];
        *item = (struct fog_waiting_record){records[i], intake->now, .is_turned = needs_turning(&records[i].tuple)};
        fog_record_complete(&item->record);
        if (item->is_turned) {
            fog_record_reverse(&item->record);
        }
    }
}

void fog_intake_advance(struct fog_intake *intake, struct fog_flow_table *table, int64_t now)
{
    if (!intake->now && now < INT64_MAX) { /* They came before the clock was first told. */
        for (size_t i = 0; i < intake->count; i++) {
            intake->waiting[i].arrival = now;
        }
    }
    if (intake->count && now >= intake->due) {
        release(intake, table, now - FOG_INTAKE_WAIT, false);
    }
    intake->now = now == INT64_MAX ? intake->now : now;
}

void fog_intake_free(struct fog_intake *intake)
{
    free(intake->waiting);
}
