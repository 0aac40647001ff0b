/* Training rows as small integers, which is all that growing a tree reads.
 *
 * A number's bin 0 is "missing", and the others rise with its value.  A category becomes one feature for each window
 * of FOG_WINDOW codes, in which bin 0 is every code outside it, so that a set of bins fits a 32-bit mask. */
#pragma once

#include "learn/rows.h"

enum { FOG_WINDOW = 31, FOG_MOST_BINS = 16384 };

struct fog_feature {
    size_t column;
    bool category;
    size_t window;
    size_t n_bins;
    uint16_t *bins;  /* For each row. */
    int32_t *limits; /* For each bin of a number: the highest fog_float_key() that falls in or below it. */
};

struct fog_binned {
    struct fog_feature *features; /* Columns that never vary have none. */
    size_t n_features;
    size_t most_bins;
    size_t n_rows, n_classes;
    const uint8_t *labels;
    const float *weights;
};

/* A number gets a bin for each of its values, up to 'most_bins'.  One whose values recur, as sizes and codes do, gets
 * up to FOG_MOST_BINS, because there the exact value often marks a tool. */
struct fog_binned fog_bin_rows(const struct fog_rows *rows, size_t most_bins, struct fog_arena *arena);
/* The bins of one column on its own, in which a category is not cut into windows. */
struct fog_feature fog_bin_column(const struct fog_rows *rows, size_t column, size_t most_bins,
                                  struct fog_arena *arena);
