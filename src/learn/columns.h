/* Between a table's cells and a model's columns. */
#pragma once

#include "learn/model.h"

/* By the counts of its cells.  Stray words among numbers are mistakes, and do not make a category. */
static inline bool fog_is_category(size_t n_text, size_t n_numbers)
{
    return 10 * n_text > n_text + n_numbers;
}

struct fog_level {
    const char *text;
    size_t count;
};

/* Sorts 'levels', and makes the commonest the column's categories. */
void fog_column_set_categories(struct fog_model_column *column, struct fog_level *levels, size_t n_levels,
                               struct fog_arena *arena);
/* Decides from the rows in 'subset' alone whether a column is a number or a category, and numbers its categories. */
struct fog_model_column fog_column_describe(const struct fog_column *column, struct fog_subset subset,
                                            struct fog_arena *arena);
/* The cells of those rows as the model reads them.  The result may point into the table. */
const float *fog_column_encode(const struct fog_model_column *as, const struct fog_column *column,
                               struct fog_subset subset, struct fog_arena *arena);
/* The same for 'count' columns, on all threads.  'binding' has the table's column for each. */
struct fog_frame fog_columns_encode(const struct fog_model_column *as, size_t count, const struct fog_table *table,
                                    const size_t *binding, struct fog_subset subset, struct fog_arena *arena);

/* Returns the table's column for each of the model's inputs, or NULL with an error that lists those it lacks. */
size_t *fog_model_bind(const struct fog_model *model, const struct fog_table *table, struct fog_arena *arena,
                       struct fog_error *err);
/* The same for a table with no rows yet, of which only those columns will then be read.  It is in the table's arena. */
const size_t *fog_model_choose_columns(const struct fog_model *model, struct fog_table *table, struct fog_error *err);
/* The model's inputs for some rows of a table that it is bound to. */
struct fog_frame fog_model_encode(const struct fog_model *model, const struct fog_table *table, const size_t *binding,
                                  struct fog_subset subset, struct fog_arena *arena);
/* Scores such a frame on all threads. */
float *fog_model_predict(const struct fog_model *model, struct fog_frame inputs, struct fog_arena *arena);
