/* Named columns of cells, as the reader fills them and as models read them.
 *
 * A cell is a float.  NaN is a missing cell, and text is a NaN whose payload numbers a word of the column:
 *
 *     "80"  "http"  ""  "0x50"  "dns"    ->    80  NaN(1)  NaN  80  NaN(2)      words: http, dns
 *
 * So reading needs no guess at a column's type, and what a cell becomes never depends on the rows around it.  A model
 * decides from its training rows whether a column is a number or a category. */
#pragma once

#include <math.h>

#include "base/error.h"
#include "base/simd.h"
#include "base/words.h"

enum {
    FOG_MOST_COLUMNS = 1 << 16,
    FOG_MOST_ROWS = INT32_MAX,
    FOG_MOST_WORDS = (1 << 22) - 1, /* A NaN's payload.  Further words of a column are read as missing. */
    FOG_CELL_TEXT = 32
};

enum fog_reading {
    FOG_READ_CELLS, /* Numbers as numbers, and marks such as "?" as missing. */
    FOG_READ_TEXT,  /* Everything as it is spelt: for labels and groups. */
    FOG_READ_NOTHING
};

struct fog_column {
    const char *name;
    enum fog_reading reading;
    float *cells;
    struct fog_words words;
    size_t n_missing, n_text; /* Cells, over everything read so far. */
    const char *first_text;   /* "file:line" of the first such cell, or NULL. */
    const char *first_missing;
};

/* Start from {0}. */
struct fog_table {
    struct fog_column *columns;
    size_t n_columns;
    size_t n_rows, capacity;
    const char *name;                  /* Of its first file. */
    const struct fog_dataset *dataset; /* NULL when it is none that we know. */
    uint64_t hash;                     /* Of the bytes of its rows. */
    size_t repeated_headers;           /* Lines skipped. */
    struct fog_arena arena;
};

static inline float fog_cell_of_word(size_t word)
{
    return word < FOG_MOST_WORDS ? fog_float_from_bits(fog_float_bits(NAN) + 1 + (uint32_t)word) : NAN;
}

/* FOG_NONE for a number or a missing cell. */
static inline size_t fog_cell_word(float cell)
{
    return isnan(cell) ? (size_t)(fog_float_bits(cell) & FOG_MOST_WORDS) - 1 : FOG_NONE;
}

/* The cell's word, its number written into 'room', or NULL when it is missing. */
const char *fog_cell_text(const struct fog_column *column, float cell, char room[FOG_CELL_TEXT]);

/* Where new rows come from, for messages. */
struct fog_origin {
    const char *name;
    const size_t *lines; /* The number of each row's; or NULL, when they follow 'lines_before' one by one. */
    size_t lines_before;
};

/* What fills a table gives it its columns.  Then for each batch it makes room in those that are read, writes the cells
 * after the last row, adds them to their column's counts, and has the table take the rows. */
void fog_table_define(struct fog_table *table, const char *name, const char *const *columns, size_t n_columns);
bool fog_table_make_room(struct fog_table *table, size_t n_rows, struct fog_error *err);
void fog_column_count(struct fog_column *column, const float *cells, size_t count);
void fog_table_take_rows(struct fog_table *table, size_t count, struct fog_origin origin);

/* The column with exactly this name, or else with one that differs only in case and spacing, or else FOG_NONE. */
size_t fog_table_find(const struct fog_table *table, const char *name);
/* The same for many names, in linear time. */
size_t *fog_table_find_all(const struct fog_table *table, const char *const *names, size_t count,
                           struct fog_arena *arena);
/* The same, with an error that suggests the nearest name. */
bool fog_table_require(const struct fog_table *table, const char *name, size_t *column, struct fog_error *err);
/* Drops its rows, with their words and counts. */
void fog_table_empty(struct fog_table *table);
void fog_table_free(struct fog_table *table);

/* Some rows of a table, in order: those in 'indexes', or the first 'count' when that is NULL. */
struct fog_subset {
    const uint32_t *indexes;
    size_t count;
};

static inline size_t fog_subset_row(struct fog_subset subset, size_t i)
{
    return subset.indexes ? subset.indexes[i] : i;
}

static inline struct fog_subset fog_table_all(const struct fog_table *table)
{
    return (struct fog_subset){NULL, table->n_rows};
}
