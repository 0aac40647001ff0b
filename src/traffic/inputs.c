#include "traffic/inputs.h"

#include "traffic/flow/relay.h"
#include "traffic/logs/files.h"

struct fog_inputs {
    size_t count;
    struct fog_log_files *logs;
    struct fog_packet_stream *stream;
    const struct fog_packet *packets; /* What is left of the stream's batch. */
    size_t n_packets;
};

static bool read_log(void *logs, struct fog_input *input, struct fog_error *err)
{
    return fog_log_files_read(logs, input, err);
}

struct fog_inputs *fog_inputs_open(const char *const *paths, size_t count, size_t threads, struct fog_error *err)
{
    struct fog_inputs *inputs = fog_alloc(1, sizeof *inputs);
    inputs->count = count;
    inputs->logs = fog_log_files_new();
    struct fog_other_reader of_logs = {inputs->logs, FOG_LOG_HEAD, fog_log_matches, read_log};
    inputs->stream = fog_packet_stream_open(paths, count, &of_logs, threads, err);
    if (!inputs->stream || !fog_log_files_start(inputs->logs, err)) {
        fog_inputs_close(inputs);
        return NULL;
    }
    return inputs;
}

void fog_inputs_close(struct fog_inputs *inputs)
{
    if (inputs) {
        fog_packet_stream_close(inputs->stream);
        fog_log_files_free(inputs->logs);
        free(inputs);
    }
}

static bool pass_slices(struct fog_inputs *inputs, const struct fog_traffic_sink *sink, int64_t until,
                        struct fog_error *err)
{
    struct fog_record slices[FOG_RECORD_BATCH];
    size_t count = 0;
    bool ok = true;
    while (ok && count < FOG_RECORD_BATCH && fog_log_files_time(inputs->logs) < until) {
        ok = fog_log_files_next(inputs->logs, &slices[count], err);
        count += ok;
    }
    if (count) {
        sink->records(sink->context, slices, count);
    }
    return ok;
}

bool fog_inputs_pass(struct fog_inputs *inputs, const struct fog_traffic_sink *sink, bool *has_more,
                     struct fog_error *err)
{
    if (!inputs->n_packets && !fog_packet_stream_next(inputs->stream, &inputs->packets, &inputs->n_packets, err)) {
        return false;
    }
    int64_t until = inputs->n_packets ? inputs->packets->time : INT64_MAX, next = fog_log_files_time(inputs->logs);
    *has_more = inputs->n_packets || next < INT64_MAX;
    if (next >= until) {
        size_t count = next == INT64_MAX ? inputs->n_packets : 0;
        while (count < inputs->n_packets && inputs->packets[count].time <= next) {
            count++;
        }
        sink->packets(sink->context, inputs->packets, count);
        inputs->packets += count;
        inputs->n_packets -= count;
    }
    return pass_slices(inputs, sink, until, err);
}

static void add_packets(void *table, const struct fog_packet *packets, size_t count)
{
    fog_flow_table_add(table, packets, count);
}

static void add_slices(void *table, const struct fog_record *slices, size_t count)
{
    fog_flow_table_add_slices(table, slices, count);
}

struct passing {
    struct fog_inputs *inputs;
    struct fog_traffic_sink sink;
    bool (*goes_on)(void *context);
    void *context;
    struct fog_error *err;
    bool ok;
};

static bool pass_more(void *context)
{
    struct passing *passing = context;
    bool has_more = false;
    passing->ok = fog_inputs_pass(passing->inputs, &passing->sink, &has_more, passing->err);
    return passing->ok && has_more;
}

static bool is_wanted(void *context)
{
    const struct passing *passing = context;
    return !passing->goes_on || passing->goes_on(passing->context);
}

bool fog_inputs_pass_all(struct fog_inputs *inputs, const struct fog_traffic_sink *sink, struct fog_flow_table *table,
                         bool (*goes_on)(void *context), void *context, struct fog_error *err)
{
    struct passing passing = {
        inputs, sink ? *sink : (struct fog_traffic_sink){table, add_packets, add_slices}, goes_on, context, err, true};
    if (!fog_packet_stream_spares_a_thread(inputs->stream) ||
        !fog_flow_relay(table, &(struct fog_flow_feed){&passing, pass_more, is_wanted})) {
        while (pass_more(&passing) && is_wanted(&passing)) {
        }
    }
    return passing.ok;
}

struct fog_input_totals fog_inputs_totals(const struct fog_inputs *inputs)
{
    struct fog_input_totals totals = {.packets = *fog_packet_stream_totals(inputs->stream)};
    totals.n_logs = fog_log_files_totals(inputs->logs, &totals.logs);
    totals.n_captures = inputs->count - totals.n_logs;
    return totals;
}
