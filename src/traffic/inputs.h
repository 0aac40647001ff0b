/* The files and pipes of one run, be they captures or flow logs, as one timeline. */
#pragma once

#include "traffic/flow/table.h"
#include "traffic/logs/parser.h"
#include "traffic/packet_stream.h"
#include "traffic/source.h"

struct fog_input_totals {
    size_t n_captures, n_logs;
    struct fog_packet_totals packets;
    struct fog_log_totals logs;
};

struct fog_inputs;

/* Checks the start of every capture, and reads the logs.  'paths' must outlive the result. */
struct fog_inputs *fog_inputs_open(const char *const *paths, size_t count, size_t threads, struct fog_error *err);
void fog_inputs_close(struct fog_inputs *inputs);

/* Passes on the next batch, with records as the slices of a fog_slicer, and sets '*has_more'.  It fails only after it
 * has passed on everything before the fault. */
bool fog_inputs_pass(struct fog_inputs *inputs, const struct fog_traffic_sink *sink, bool *has_more,
                     struct fog_error *err);
/* Passes on everything to 'sink', which adds it to 'table'; with no sink, straight to the table.  The sink may run on
 * another thread.  The table's reader runs on this one, and so does 'goes_on', which is optional and
 * is asked after each batch. */
bool fog_inputs_pass_all(struct fog_inputs *inputs, const struct fog_traffic_sink *sink, struct fog_flow_table *table,
                         bool (*goes_on)(void *context), void *context, struct fog_error *err);

struct fog_input_totals fog_inputs_totals(const struct fog_inputs *inputs);
