/* The log files of one run, as one sequence of slices in order of time, whatever the order of files and rows. */
#pragma once

#include "base/input.h"
#include "traffic/logs/parser.h"

struct fog_log_files;

struct fog_log_files *fog_log_files_new(void);
void fog_log_files_free(struct fog_log_files *files);

/* Reads 'input' to its end.  Lines that are refused do not fail it, unless there is no flow beside them. */
bool fog_log_files_read(struct fog_log_files *files, struct fog_input *input, struct fog_error *err);
/* Ends the reading. */
bool fog_log_files_start(struct fog_log_files *files, struct fog_error *err);

/* The start of the next slice, or INT64_MAX after the last. */
int64_t fog_log_files_time(const struct fog_log_files *files);
bool fog_log_files_next(struct fog_log_files *files, struct fog_record *slice, struct fog_error *err);

/* Returns how many files were read. */
size_t fog_log_files_totals(const struct fog_log_files *files, struct fog_log_totals *totals);
