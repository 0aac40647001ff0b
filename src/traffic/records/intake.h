/* The way of live records into a flow table.  Exporters and logs tell of flows late, out of order and often one
 * direction at a time.  So records wait here for a few seconds, the two directions of a connection are joined, and the
 * table gets the result in order of time. */
#pragma once

#include "traffic/flow/table.h"

#define FOG_INTAKE_WAIT (5 * FOG_SECOND)

/* Start from {0}. */
struct fog_intake {
    struct fog_waiting_record *waiting;
    size_t count, capacity;
    int64_t now, due;
};

void fog_intake_add(struct fog_intake *intake, struct fog_flow_table *table, const struct fog_record *records,
                    size_t count);
/* Passes on what has waited long enough by 'now', on the clock of arrival.  INT64_MAX passes on everything. */
void fog_intake_advance(struct fog_intake *intake, struct fog_flow_table *table, int64_t now);
void fog_intake_free(struct fog_intake *intake);
