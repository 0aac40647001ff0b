#include "learn/trees/bins.h"

#include "base/sort.h"

enum {
    RECURRING = 8 /* Rows for each distinct value. */
};

static int32_t key_between(float low, float high)
{
    float middle = low / 2 + high / 2;
    return fog_float_key(middle >= low && middle < high ? middle : low);
}

/* Past the limit, half of the bins follow the rows and half the distinct values: so a value that fills most rows does
 * not starve the rare ones, in which attacks often lie. */
static void bin_numbers(struct fog_feature *feature, const float *values, size_t n_rows, size_t most_bins,
                        size_t most_if_recurring, struct fog_arena *scratch)
{
    size_t count, n_distinct = 0;
    const struct fog_ranked *sorted = fog_sort_floats(values, n_rows, scratch, &count);
    for (size_t i = 0; i < count; i++) {
        n_distinct += i == 0 || sorted[i].value != sorted[i - 1].value;
    }
    most_bins = count >= RECURRING * n_distinct ? most_if_recurring : most_bins;
    memset(feature->bins, 0, n_rows * sizeof *feature->bins);
    feature->limits[0] = INT32_MIN;
    size_t bin = 1, seen = 0, first_row = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && sorted[i].value != sorted[i - 1].value) {
            double share = (double)++seen / (double)n_distinct + (double)(i - first_row) / (double)count;
            if (n_distinct < most_bins || (share * (double)most_bins >= 2 && bin + 1 < most_bins)) {
                feature->limits[bin++] = key_between(sorted[i - 1].value, sorted[i].value);
                seen = 0;
                first_row = i;
            }
        }
        feature->bins[sorted[i].index] = bin;
    }
    feature->limits[bin] = INT32_MAX - 1;
    bool varies = n_distinct + (count < n_rows) > 1;
    feature->n_bins = varies ? bin + 1 : 0;
}

static void bin_window(struct fog_feature *feature, const float *codes, size_t n_rows)
{
    float before = (float)(feature->window * FOG_WINDOW) - 1;
    int varies = 0;
    for (size_t row = 0; row < n_rows; row++) {
        float bin = codes[row] - before;
        feature->bins[row] = bin >= 1 && bin <= FOG_WINDOW ? (uint16_t)bin : 0;
        varies |= feature->bins[row] != feature->bins[0];
    }
    feature->n_bins = varies ? FOG_WINDOW + 1 : 0;
}

struct fog_binned fog_bin_rows(const struct fog_rows *rows, size_t most_bins, struct fog_arena *arena)
{
    size_t n_rows = rows->frame.n_rows, count = 0;
    struct fog_feature *features =
        fog_arena_take(arena, rows->shape.count * (FOG_MOST_LEVELS / FOG_WINDOW), sizeof *features);
    for (size_t c = 0; c < rows->shape.count; c++) {
        size_t levels = rows->shape.fields[c].levels;
        for (size_t window = 0; window == 0 || window * FOG_WINDOW < levels; window++) {
            features[count++] = (struct fog_feature){
                c, levels > 0, window, .bins = fog_arena_take(arena, n_rows, sizeof(uint16_t)),
                .limits = fog_arena_take(arena, levels ? 0 : FOG_MIN(FOG_MOST_BINS, n_rows + 2), sizeof(int32_t))};
        }
    }
#pragma omp parallel if (n_rows > 2000)
    {
        struct fog_arena scratch = {0};
#pragma omp for schedule(dynamic)
        for (size_t f = 0; f < count; f++) {
            const float *values = rows->frame.columns[features[f].column];
            if (features[f].category) {
                bin_window(&features[f], values, n_rows);
            } else {
                bin_numbers(&features[f], values, n_rows, most_bins, FOG_MOST_BINS, &scratch);
                fog_arena_rewind(&scratch, (struct fog_arena){0});
            }
        }
        fog_arena_free(&scratch);
    }

    struct fog_binned binned = {features, 0, 0, n_rows, rows->classes->count, rows->labels, rows->weights};
    for (size_t f = 0; f < count; f++) {
        if (features[f].n_bins) {
            binned.most_bins = FOG_MAX(binned.most_bins, features[f].n_bins);
            features[binned.n_features++] = features[f];
        }
    }
    return binned;
}

struct fog_feature fog_bin_column(const struct fog_rows *rows, size_t column, size_t most_bins, struct fog_arena *arena)
{
    size_t n_rows = rows->frame.n_rows, levels = rows->shape.fields[column].levels;
    const float *values = rows->frame.columns[column];
    struct fog_feature feature = {column,
                                  levels > 0,
                                  0,
                                  levels + 1,
                                  fog_arena_take(arena, n_rows, sizeof(uint16_t)),
                                  fog_arena_take(arena, most_bins, sizeof(int32_t))};
    if (!levels) {
        bin_numbers(&feature, values, n_rows, most_bins, most_bins, arena);
        feature.n_bins = FOG_MAX(feature.n_bins, 2);
    }
    for (size_t row = 0; levels && row < n_rows; row++) {
        feature.bins[row] = isnan(values[row]) ? 0 : (uint16_t)values[row] + 1;
    }
    return feature;
}
