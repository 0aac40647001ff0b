/* Turns a trial's packets into the records that an exporter, a log or a sampling switch would give of them. */
#include "corpus/trial.h"
#include "traffic/flow/outcome.h"

#define ONE_OF(trial, choices) (choices)[fog_random_below(&(trial)->random, FOG_COUNT(choices))]

enum { ETHERNET_HEADER = 14 };

struct exporter {
    struct trial *trial;
    int64_t active, inactive; /* Timeouts. */
    int64_t interval;         /* Between exports. */
    uint32_t sampling;
    bool has_tcp_flags, has_payload, counts_frames;
};

static void add_record(const struct exporter *exporter, struct fog_record record, int64_t due)
{
    struct trial *trial = exporter->trial;
    uint32_t scale = FOG_MAX(exporter->sampling, 1);
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        uint64_t framing = exporter->counts_frames ? 0 : record.packets[side] * ETHERNET_HEADER;
        record.bytes[side] = (record.bytes[side] - FOG_MIN(framing, record.bytes[side])) * scale;
        record.packets[side] *= scale;
        record.payload[side] *= scale;
        record.tcp_flags[side] *= exporter->has_tcp_flags;
    }
    record.sampling = exporter->sampling;
    record.has_tcp_flags = exporter->has_tcp_flags;
    record.has_payload = exporter->has_payload;
    record.counts_frames = exporter->counts_frames;
    fog_record_complete(&record);
    int64_t arrival = exporter->interval ? (due / exporter->interval + 1) * exporter->interval : 0;
    trial->records = fog_grow(trial->records, &trial->record_capacity, trial->n_records + 1, sizeof *trial->records);
    trial->records[trial->n_records++] = (struct trial_record){record, arrival};
}

static int by_flow(const void *a, const void *b)
{
    const struct fog_packet *x = *(const struct fog_packet *const *)a, *y = *(const struct fog_packet *const *)b;
    int order = memcmp(&x->tuple, &y->tuple, sizeof x->tuple);
    return order ? order : (x > y) - (x < y);
}

/* When a record leaves the exporter's cache, unless another packet comes first. */
static int64_t expiry(const struct exporter *exporter, const struct fog_record *record)
{
    int64_t idle = record->tcp_flags[FOG_SOURCE] & (FOG_FIN | FOG_RST) ? FOG_SECOND : exporter->inactive;
    return FOG_MIN(record->first + exporter->active, record->last + idle);
}

static void export_one_way(const struct exporter *exporter)
{
    struct trial *trial = exporter->trial;
    const struct fog_packet **seen = fog_alloc(trial->count, sizeof(const struct fog_packet *));
    size_t count = 0;
    for (size_t i = 0; i < trial->count; i++) {
        if (trial->packets[i].packet.kind != FOG_PACKET_ARP && !fog_random_below(&trial->random, exporter->sampling)) {
            seen[count++] = &trial->packets[i].packet;
        }
    }
    qsort(seen, count, sizeof(const struct fog_packet *), by_flow);
    for (size_t i = 0; i < count;) {
        struct fog_record record = {.tuple = seen[i]->tuple,
                                    .first = seen[i]->time / FOG_MILLISECOND * FOG_MILLISECOND};
        do {
            record.last = seen[i]->time / FOG_MILLISECOND * FOG_MILLISECOND;
            record.packets[FOG_SOURCE]++;
            record.bytes[FOG_SOURCE] += seen[i]->on_wire;
            record.payload[FOG_SOURCE] += seen[i]->payload;
            record.tcp_flags[FOG_SOURCE] |= seen[i]->kind == FOG_PACKET_TCP ? seen[i]->tcp.flags : 0;
        } while (++i < count && memcmp(&seen[i]->tuple, &record.tuple, sizeof record.tuple) == 0 &&
                 seen[i]->time < expiry(exporter, &record));
        add_record(exporter, record, expiry(exporter, &record));
    }
    free(seen);
}

static void log_flow(void *exporter, const struct fog_flow *flow, const struct fog_flow_detail *detail)
{
    (void)detail;
    struct fog_record record = {.tuple = flow->tuple, .first = flow->first, .last = flow->last, .is_whole = true};
    memcpy(record.packets, flow->packets, sizeof record.packets);
    memcpy(record.bytes, flow->bytes, sizeof record.bytes);
    memcpy(record.payload, flow->payload, sizeof record.payload);
    memcpy(record.tcp_flags, flow->tcp_flags, sizeof record.tcp_flags);
    if (flow->tuple.protocol != FOG_PROTOCOL_ARP) {
        add_record(exporter, record, flow->last + (fog_flow_is_closed(flow) ? 5 * FOG_SECOND : FOG_MINUTE));
    }
}

static int by_arrival(const void *a, const void *b)
{
    const struct trial_record *x = a, *y = b;
    return x->arrival != y->arrival ? (x->arrival > y->arrival ? 1 : -1) : fog_record_compare(&x->record, &y->record);
}

void trial_export(struct trial *trial)
{
    static const enum view views[] = {AS_EXPORT, AS_EXPORT, AS_EXPORT, AS_LOG, AS_LOG, AS_SAMPLES};
    static const int64_t active[] = {10, 60, 60, 300, 1800, 86400}, inactive[] = {10, 15, 60, 300};
    static const int64_t intervals[] = {1, 1, 10, 60};
    static const uint32_t rates[] = {4, 10, 32, 100, 400};
    enum view view = ONE_OF(trial, views);
    struct exporter exporter = {.trial = trial, .has_tcp_flags = true, .sampling = 1};
    exporter.active = ONE_OF(trial, active) * FOG_SECOND;
    exporter.inactive = ONE_OF(trial, inactive) * FOG_SECOND;
    exporter.interval = ONE_OF(trial, intervals) * FOG_SECOND;
    exporter.counts_frames = trial_happens(trial, 0.3);
    if (view == AS_LOG) {
        exporter.has_payload = !exporter.counts_frames; /* Zeek or Suricata. */
        exporter.interval *= trial_happens(trial, 0.3);
        trial_make_flows(trial, &(struct fog_flow_reader){&exporter, .end = log_flow});
    } else {
        if (view == AS_SAMPLES) {
            exporter.sampling = ONE_OF(trial, rates);
            exporter.has_payload = trial_happens(trial, 0.5); /* sFlow or NetFlow. */
            exporter.active *= !exporter.has_payload;
        } else {
            exporter.has_tcp_flags = trial_happens(trial, 0.75);
        }
        export_one_way(&exporter);
    }
    trial->view = view;
    if (trial->n_records) {
        qsort(trial->records, trial->n_records, sizeof *trial->records, by_arrival);
    }
}
