#include "traffic/flow/relay.h"

#include "base/conveyor.h"
#include "base/streaming.h"

enum {
    BATCH_CALLS = 256,
    NO_PACKET = BATCH_CALLS,
    RING_BATCHES = 16,
    AHEAD = 16, /* Flows that are fetched before their turn. */
    NOTICE = 3, /* Flows from the first notice of one to the second, and from that to its call. */
};

enum verb { ADVANCE, RESTART, /* With a flow: */ PACKET, REPORT, END };

struct kept_packet {
    _Alignas(FOG_CACHE_LINE) struct fog_packet packet;
};

struct kept_detail {
    _Alignas(FOG_CACHE_LINE) struct fog_flow_detail detail;
};

_Static_assert(sizeof(struct fog_flow) % FOG_CACHE_LINE == 0, "flows are copied as whole lines");

/* Calls of the reader.  The arguments of each kind lie close together, so that no gaps cross between the cores. */
struct batch {
    struct fog_flow flows[BATCH_CALLS];
    struct kept_packet packets[BATCH_CALLS];
    struct kept_detail details[BATCH_CALLS];
    int64_t times[BATCH_CALLS];
    struct call {
        uint8_t verb, side;
    } calls[BATCH_CALLS];
    uint16_t packet_of[BATCH_CALLS]; /* For each flow, its packet's place or NO_PACKET. */
    size_t count, n_flows;
};

/* The next of each kind of argument. */
struct places {
    struct fog_flow *flow;
    struct kept_packet *packet;
    struct kept_detail *detail;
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
    fog_prefetch_to_write(recorder->batch->calls, sizeof(struct batch) - offsetof(struct batch, calls));
}

static void send_batch(struct recorder *recorder)
{
    recorder->batch->count = recorder->count;
    recorder->batch->n_flows = (size_t)(recorder->next.flow - recorder->batch->flows);
    fog_stream_flush();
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

static void keep_flow(struct recorder *recorder, const struct fog_flow *flow, uint16_t packet)
{
    recorder->batch->packet_of[recorder->next.flow - recorder->batch->flows] = packet;
    fog_stream_copy(recorder->next.flow++, flow, sizeof *flow);
}

static void record_advance(void *context, int64_t now)
{
    struct recorder *recorder = context;
    if (now != recorder->told) {
        fog_prefetch_to_write(recorder->next.time + FOG_CACHE_LINE / sizeof now, 1);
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
    keep_flow(recorder, flow, (uint16_t)(recorder->next.packet - recorder->batch->packets));
    fog_stream_copy(recorder->next.packet++, packet, sizeof *packet);
    record(recorder, PACKET, side);
}

static void record_report(void *context, const struct fog_flow *flow)
{
    keep_flow(context, flow, NO_PACKET);
    record(context, REPORT, 0);
}

static void record_end(void *context, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    struct recorder *recorder = context;
    keep_flow(recorder, flow, NO_PACKET);
    fog_stream_copy(recorder->next.detail++, detail, sizeof *detail);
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
                                                NULL,
                                            });
    while (recorder.is_heard && relay->feed->feed(relay->feed->context)) {
    }
    send_batch(&recorder);
    fog_flow_table_set_reader(relay->table, reader);
}

static void give_notice(const struct fog_flow_reader *reader, const struct batch *batch, size_t place,
                        enum fog_notice notice)
{
    if (place < batch->n_flows) {
        uint16_t packet = batch->packet_of[place];
        reader->expect(reader->context, &batch->flows[place],
                       packet == NO_PACKET ? NULL : &batch->packets[packet].packet, notice);
    }
}

static void look_ahead(const struct fog_flow_reader *reader, const struct batch *batch, size_t place)
{
    fog_prefetch(batch->flows + place + AHEAD, sizeof *batch->flows);
    if (reader->expect) {
        give_notice(reader, batch, place + NOTICE + NOTICE, FOG_FIRST_NOTICE);
        give_notice(reader, batch, place + NOTICE, FOG_SECOND_NOTICE);
    }
}

static void replay(const struct fog_flow_reader *reader, struct batch *batch)
{
    struct places next = start_of(batch);
    fog_prefetch(batch->calls, sizeof *batch - offsetof(struct batch, calls));
    fog_prefetch(next.flow, AHEAD * sizeof *next.flow);
    fog_prefetch(next.packet, NOTICE * sizeof *next.packet);
    for (const struct call *call = batch->calls; call < batch->calls + batch->count; call++) {
        if (call->verb >= PACKET) {
            look_ahead(reader, batch, (size_t)(next.flow - batch->flows));
        }
        switch (call->verb) {
        case ADVANCE:
            reader->advance(reader->context, *next.time++);
            break;
        case RESTART:
            reader->restart(reader->context);
            break;
        case PACKET:
            fog_prefetch(next.packet + AHEAD, sizeof *next.packet);
            reader->packet(reader->context, next.flow++, &next.packet++->packet, call->side);
            break;
        case REPORT:
            reader->report(reader->context, next.flow++);
            break;
        default:
            fog_prefetch(next.detail + AHEAD, sizeof *next.detail);
            reader->end(reader->context, next.flow++, &next.detail++->detail);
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
