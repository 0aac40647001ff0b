/* Reads CSV, TSV and ARFF files into a table, a batch of rows at a time, on all threads. */
#pragma once

#include "base/input.h"
#include "table/layout.h"
#include "table/table.h"

enum {
    FOG_READER_BATCH = 2 << 20 /* Bytes.  Also the longest line. */
};

struct fog_reader;

/* Reads the header.  An empty table gets the file's columns; any other must have the same ones, in any order.  Before
 * the first row is read, the caller may set how each column is read. */
struct fog_reader *fog_reader_open(const char *path, struct fog_table *table, struct fog_error *err);
void fog_reader_close(struct fog_reader *reader);

/* Appends the next batch, which may be empty, and sets '*more'. */
bool fog_reader_next(struct fog_reader *reader, bool *more, struct fog_error *err);
/* Between batches, for a caller that streams: empties the table and renumbers its words, so that memory stays level. */
void fog_reader_drop_rows(struct fog_reader *reader);
/* Appends all that is left. */
bool fog_reader_rest(struct fog_reader *reader, struct fog_error *err);

/* The rest is for a table that is read in parts.  These two do what opening a file does, and read no rows. */
bool fog_reader_detect(struct fog_input *input, struct fog_layout *layout, struct fog_error *err);
bool fog_reader_check_columns(const char *path, const struct fog_words *names, struct fog_table *table,
                              struct fog_error *err);
/* Opens lines from the middle of a file of that layout. */
struct fog_reader *fog_reader_open_as(const char *path, const struct fog_layout *layout, struct fog_table *table,
                                      struct fog_error *err);

/* Tables in memory, each valid until the next, and then NULL. */
struct fog_batches {
    const struct fog_table *(*next)(void *context);
    void *context;
};

struct fog_reader *fog_reader_over(const char *name, struct fog_batches tables, struct fog_table *table,
                                   struct fog_error *err);

struct fog_reader_place {
    size_t lines;
    bool ends_oddly; /* Inside a quoted field, or with a row of totals: only the whole file shows what that means. */
};

struct fog_reader_place fog_reader_place(const struct fog_reader *reader);
