/* Answers with a CSV file, in which text from the network stays text. */
#pragma once

#include "console/api/call.h"

enum { FOG_MOST_CSV_ROWS = 100000 };

/* 'columns' is a comma-separated list of members, where "device.name" looks inside one.  Refuses too many rows. */
bool fog_csv_begin(struct fog_call *call, const char *name, const char *columns, size_t n_rows);
void fog_csv_add_row(struct fog_call *call, const char *columns, const json_t *row);
