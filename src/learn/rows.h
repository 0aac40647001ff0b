/* What steps and learners read: columns of floats.  NaN is missing, and a category is its code, from 0. */
#pragma once

#include "table/labels.h"

enum {
    FOG_MOST_LEVELS = 248 /* Of a category.  Rarer values are missing. */
};

struct fog_field {
    const char *name;
    size_t levels; /* 0 for a number. */
    size_t source; /* The model's column that it comes from, or FOG_NONE. */
    bool scaled;   /* A step has brought it to about unit size. */
};

struct fog_shape {
    const struct fog_field *fields;
    size_t count;
};

/* While scoring, a column that no learner ends up reading may be NULL. */
struct fog_frame {
    const float **columns;
    size_t n_rows;
};

/* Training rows.  A weight is positive, and counts as that many copies of its row. */
struct fog_rows {
    struct fog_shape shape;
    struct fog_frame frame;
    const uint8_t *labels;
    const float *weights;
    const struct fog_classes *classes;
};

/* The columns of a frame that holds just this row. */
const float **fog_row_columns(const float *row, size_t n_columns, struct fog_arena *arena);
struct fog_frame fog_frame_slice(struct fog_frame frame, size_t n_columns, size_t first, size_t count,
                                 struct fog_arena *arena);
struct fog_frame fog_frame_pick(struct fog_frame frame, size_t n_columns, struct fog_subset subset,
                                struct fog_arena *arena);
struct fog_rows fog_rows_pick(const struct fog_rows *rows, struct fog_subset subset, struct fog_arena *arena);
/* Up to 'most' of the rows, in random order. */
struct fog_random;
struct fog_rows fog_rows_sample(const struct fog_rows *rows, size_t most, struct fog_random *random,
                                struct fog_arena *arena);

/* A 64-bit hash of each row's cells.  Equal hashes are taken for equal rows. */
uint64_t *fog_frame_hashes(struct fog_frame frame, size_t n_columns, struct fog_arena *arena);
/* For each row, the first row with the same hash. */
uint32_t *fog_first_copies(const uint64_t *hashes, size_t n_rows, struct fog_arena *arena);
/* For each row, the first with the same cells; or itself.  It checks the cells, since a row can be made to share
 * another's hash, and must not get its verdict. */
uint32_t *fog_frame_first_copies(struct fog_frame frame, size_t n_columns, struct fog_arena *arena);
/* The first of each set of rows with the same cells and class.  '*weights' gets the set's weight, by row of 'rows'. */
struct fog_subset fog_rows_distinct(const struct fog_rows *rows, struct fog_arena *arena, const float **weights);
/* Those rows, with those weights. */
struct fog_rows fog_rows_merge(const struct fog_rows *rows, struct fog_arena *arena);

static inline bool fog_same_value(float a, float b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* The first of the largest. */
static inline size_t fog_argmax(const float *values, size_t count)
{
    size_t best = 0;
    float most = count ? values[0] : 0;
    for (size_t i = 1; i < count; i++) {
        best = values[i] > most ? i : best;
        most = values[i] > most ? values[i] : most;
    }
    return best;
}

/* Turn each row of 'width' scores into probabilities: through e^x, or in proportion. */
void fog_softmax(float *scores, size_t n_rows, size_t width);
void fog_normalise(float *scores, size_t n_rows, size_t width);
