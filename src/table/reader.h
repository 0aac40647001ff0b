/* Reads CSV, TSV and ARFF files into a table, a batch of rows at a time, on all threads. */
#pragma once

#include "table/table.h"

struct fog_reader;

/* Reads the header.  An empty table gets the file's columns; any other must have the same ones, in any order.  Before
 * the first row is read, the caller may set how each column is read. */
struct fog_reader *fog_reader_open(const char *path, struct fog_table *table, struct fog_error *err);
void fog_reader_close(struct fog_reader *reader);

/* Appends the next batch, which may be empty, and sets '*more'.  To stream, set the table's 'n_rows' to 0 between. */
bool fog_reader_next(struct fog_reader *reader, bool *more, struct fog_error *err);
/* Appends all that is left. */
bool fog_reader_rest(struct fog_reader *reader, struct fog_error *err);
