/* A table made ready for learning: which columns are features, and each row's class and weight. */
#pragma once

#include "table/labels.h"

/* Any of the texts may be NULL. */
struct fog_task_options {
    const char *target;
    const char *drop, *use; /* Comma-separated columns. */
    const char *weight;     /* The column of row weights. */
    const char *group;      /* The column whose equal rows a split keeps together. */
    const char *classes;    /* A file of renamed labels. */
    const char *benign;
    bool binary;
    bool plain_labels; /* A known dataset's are not renamed. */
    bool lenient;      /* Labels that cannot be classes are only warned of, and 'labels' is then NULL. */
};

#define FOG_EMPTY_COLUMN "empty" /* A reason to leave one out. */

struct fog_task {
    struct fog_table table;
    size_t *file_ends;            /* How many rows the table had after each file. */
    size_t target, weight, group; /* Columns; the last two may be FOG_NONE. */
    const char **left_out;        /* For each column: why it is no feature, or NULL. */
    const char **unfair;          /* For each column: why it would have been left out but for 'use', or NULL. */
    struct fog_labelling labelling;
    struct fog_classes classes;
    uint8_t *labels;
};

/* Reads the files as one table.  Free the task also after a failure. */
bool fog_task_read(struct fog_task *task, const char *const *paths, size_t n_paths,
                   const struct fog_task_options *options, struct fog_error *err);
/* For rows from elsewhere: the first once the table has its columns, and the second once it has its rows. */
bool fog_task_assign_roles(struct fog_task *task, const struct fog_task_options *options, struct fog_error *err);
bool fog_task_finish(struct fog_task *task, const struct fog_task_options *options, struct fog_error *err);
/* The halves of fog_task_finish(), for rows that are not all here.  The first reads few cells but the counts. */
bool fog_task_check_rows(struct fog_task *task, size_t bad_weight, struct fog_error *err);
bool fog_task_read_labels(struct fog_task *task, const struct fog_task_options *options, struct fog_error *err);
/* The first row whose weight is not a number from 0 up, or FOG_NONE.  'column' may be FOG_NONE. */
size_t fog_find_bad_weight(const struct fog_table *table, size_t column);
void fog_task_free(struct fog_task *task);
