/* A table that is spread over files, of which the driver knows the columns and some counts but holds no rows.
 *
 * Workers read it in parts, each with the ordinary reader: a whole file, some lines of a large text file, or batches of
 * a file that the engine decodes, such as Parquet.  In order, the parts are the table. */
#pragma once

#include "cluster/cluster.h"
#include "table/reader.h"

struct fog_spread_file {
    const char *name;
    struct fog_span layout; /* How to read it from the middle; empty where it is read whole. */
    size_t operand;
};

struct fog_part {
    uint64_t file, offset;
    uint64_t first_row, n_rows;
};

struct fog_word_counts {
    struct fog_words words;
    struct fog_word_count {
        uint64_t count, first_row;
    } * items;
    size_t capacity;
};

void fog_word_counts_free(struct fog_word_counts *counts);

/* Start from {cluster}. */
struct fog_spread_table {
    struct fog_cluster *cluster;
    struct fog_table *table;
    struct fog_spread_file *files;
    size_t n_files;
    size_t target, weight; /* Columns, or FOG_NONE. */

    /* From the survey. */
    struct fog_part *parts;
    size_t n_parts;
    uint64_t n_rows, bad_weight;    /* The first such row, or FOG_NONE. */
    struct fog_word_counts *levels; /* By column; of a long list, only the commonest. */
    size_t n_levels;
    struct fog_part_labels {
        uint64_t *counts; /* Of each word of the target, and last of missing labels. */
        size_t n_words;
    } * part_labels;

    /* Once it is labelled. */
    struct fog_labelling labelling;
    struct fog_classes classes;
    uint64_t *class_starts; /* For each part and class: how many such rows come before it. */

    struct fog_arena arena;
};

/* Lists the operands' files, and gives an empty 'table' their columns. */
bool fog_spread_open(struct fog_spread_table *spread, const char *const *operands, size_t count,
                     struct fog_table *table, struct fog_error *err);
void fog_spread_free(struct fog_spread_table *spread);

/* Starts a round on the parts, and says what it runs over. */
void fog_spread_begin_round(struct fog_spread_table *spread, struct fog_round *round, enum fog_round_kind kind);
json_t *fog_tasks_on_parts(const struct fog_spread_table *spread, size_t keep);

/* On a worker: reads that much of the orders, and sets 'work->spread'.  'table' gets its columns. */
void fog_spread_join(struct fog_spread_table *spread, struct fog_work *work, struct fog_table *table);
struct fog_reader *fog_part_open(struct fog_work *work, struct fog_table *table, struct fog_error *err);
/* After that: whether the part, seen alone, looks like another sort of file than the whole does. */
bool fog_part_starts_oddly(struct fog_work *work);
/* The task's place among the parts of the survey. */
bool fog_part_find(const struct fog_work *work, size_t *index, struct fog_error *err);

/* Calls 'use' for one stretch of the part's rows after another, each of about 'n_cells', with their classes. */
typedef void fog_rows_user(void *context, struct fog_table *table, const uint8_t *labels, struct fog_arena *scratch);
bool fog_part_read(struct fog_work *work, size_t n_cells, fog_rows_user *use, void *context, struct fog_error *err);
