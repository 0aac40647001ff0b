#include "traffic/flow/relay.h"

#include "base/conveyor.h"

enum {
    BATCH_CALLS = 128,
    RING_BATCHES = 32,
    AHEAD = 6, /* Calls.  The other core had their memory last, and winning it back takes long. */
};

enum verb { ADVANCE, RESTART, PACKET, REPORT, END };

/* Calls of the reader.  The arguments of each kind lie close together, so that no gaps cross between the cores. */
struct batch {
    struct fog_flow flows[BATCH_CALLS];
    struct fog_packet packets[BATCH_CALLS];
    struct fog_flow_detail details[BATCH_CALLS];
    int64_t times[BATCH_CALLS];
    struct call {
        uint8_t verb, side;
    } calls[BATCH_CALLS];
    size_t count;
};

/* The next of each kind of argument. */
struct places {
    struct fog_flow *flow;
    struct fog_packet *packet;
    struct fog_flow_detail *detail;
    int64_t *time;
};

/* Only the second thread uses it. */
struct recorder {
    struct fog_conveyor *conveyor;
    struct batch *batch;
    struct places next;
    size_t count;
    int64_t told; /* The last time that was passed on. */
    bool is_heard;
};

struct relay {
    struct fog_flow_table *table;
    const struct fog_flow_feed *feed;
    struct fog_flow_reader reader;
};

static struct places start_of(struct batch *batch)
{
    return (struct places){batch->flows, batch->packets, batch->details, batch->times};
}

static void begin_batch(struct recorder *recorder)
{
    recorder->batch = fog_conveyor_batch(recorder->conveyor);
    recorder->next = start_of(recorder->batch);
    recorder->count = 0;
}

static void send_batch(struct recorder *recorder)
{
    recorder->batch->count = recorder->count;
    recorder->is_heard = fog_conveyor_put(recorder->conveyor, false);
    begin_batch(recorder);
}

static void record(struct recorder *recorder, enum verb verb, unsigned side)
{
    recorder->batch->calls[recorder->count++] = (struct call){verb, side};
    if (recorder->count == BATCH_CALLS) {
        send_batch(recorder);
    }
}

static void keep_flow(struct recorder *recorder, const struct fog_flow *flow)
{
    fog_prefetch_to_write(recorder->next.flow + AHEAD, sizeof *flow);
    *recorder->next.flow++ = *flow;
}

static void record_advance(void *context, int64_t now)
{
    struct recorder *recorder = context;
    if (now != recorder->told) {
        *recorder->next.time++ = recorder->told = now;
        record(recorder, ADVANCE, 0);
    }
}

static void record_restart(void *context)
{
    struct recorder *recorder = context;
    recorder->told = INT64_MIN;
    record(recorder, RESTART, 0);
}

static void record_packet(void *context, const struct fog_flow *flow, const struct fog_packet *packet, unsigned side)
{
    struct recorder *recorder = context;
    keep_flow(recorder, flow);
    fog_prefetch_to_write(recorder->next.packet + AHEAD, sizeof *packet);
    *recorder->next.packet++ = *packet;
    record(recorder, PACKET, side);
}

static void record_report(void *context, const struct fog_flow *flow)
{
    keep_flow(context, flow);
    record(context, REPORT, 0);
}

static void record_end(void *context, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    struct recorder *recorder = context;
    keep_flow(recorder, flow);
    *recorder->next.detail++ = *detail;
    record(recorder, END, 0);
}

static void feed_and_record(void *context, struct fog_conveyor *conveyor)
{
    const struct relay *relay = context;
    const struct fog_flow_reader *reader = &relay->reader;
    struct recorder recorder = {conveyor, .told = INT64_MIN, .is_heard = true};
    begin_batch(&recorder);
    fog_flow_table_set_reader(relay->table, &(struct fog_flow_reader){
                                                &recorder,
                                                reader->advance ? record_advance : NULL,
                                                reader->restart ? record_restart : NULL,
                                                reader->packet ? record_packet : NULL,
                                                reader->report ? record_report : NULL,
                                                reader->end ? record_end : NULL,
                                            });
    while (recorder.is_heard && relay->feed->feed(relay->feed->context)) {
    }
    send_batch(&recorder);
    fog_flow_table_set_reader(relay->table, reader);
}

static void replay(const struct fog_flow_reader *reader, struct batch *batch)
{
    struct places next = start_of(batch);
    fog_prefetch(next.flow, AHEAD * sizeof *next.flow);
    for (const struct call *call = batch->calls; call < batch->calls + batch->count; call++) {
        fog_prefetch(next.flow + AHEAD, sizeof *next.flow);
        switch (call->verb) {
        case ADVANCE:
            reader->advance(reader->context, *next.time++);
            break;
        case RESTART:
            reader->restart(reader->context);
            break;
        case PACKET:
            fog_prefetch(next.packet + AHEAD, sizeof *next.packet);
            reader->packet(reader->context, next.flow++, next.packet++, call->side);
            break;
        case REPORT:
            reader->report(reader->context, next.flow++);
            break;
        default:
            reader->end(reader->context, next.flow++, next.detail++);
        }
    }
}

bool fog_flow_relay(struct fog_flow_table *table, const struct fog_flow_feed *feed)
{
    struct relay relay = {table, feed, fog_flow_table_reader(table)};
    struct fog_conveyor *conveyor = fog_conveyor_start(sizeof(struct batch), RING_BATCHES, feed_and_record, &relay);
    if (!conveyor) {
        return false;
    }
    for (struct batch *batch; feed->goes_on(feed->context) && (batch = fog_conveyor_take(conveyor));) {
        replay(&relay.reader, batch);
    }
    fog_conveyor_stop(conveyor);
    return true;
}
