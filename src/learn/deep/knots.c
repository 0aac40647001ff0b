#include "learn/deep/knots.h"

#include "base/sort.h"
#include "learn/steps/scale.h"

enum { TILE_ROWS = 256 };

/* Spreads the knots evenly over a blend of the rows and their distinct values.  So a common value gets its own knot,
 * and a column that is nearly always 0 still gets knots among the rest. */
static void choose(const float *cells, size_t count, float *knots, size_t room)
{
    struct fog_arena scratch = {0};
    float *logs = fog_arena_take(&scratch, count, sizeof *logs);
    fog_signed_log(cells, count, logs);
    const struct fog_ranked *sorted = fog_sort_floats(logs, count, &scratch, &count);
    /* With a knot for every few rows, a net would learn a small table by heart. */
    size_t n_knots = FOG_MIN(room, 2 + (size_t)sqrt((double)count) / 2), n_distinct = 0, used = 0;
    for (size_t i = 0; i < count; i++) {
        n_distinct += i == 0 || sorted[i].value != sorted[i - 1].value;
    }
    double mass = 1;
    for (size_t i = 0; i < count; i++) {
        mass += 0.5 * (double)n_knots / (double)count;
        if (i + 1 == count || sorted[i].value != sorted[i + 1].value) {
            mass += 0.5 * (double)n_knots / (double)n_distinct;
            if ((mass >= 1 || n_distinct <= n_knots) && used + 1 < n_knots) {
                knots[used++] = sorted[i].value;
                mass = 0;
            }
        }
    }
    while (count && used < room) {
        knots[used++] = sorted[count - 1].value;
    }
    fog_arena_free(&scratch);
}

struct fog_knots fog_knots_fit(const struct fog_rows *rows, size_t slots, struct fog_arena *arena)
{
    float *values = fog_arena_alloc(arena, rows->shape.count * (slots - 1), sizeof *values);
#pragma omp parallel for schedule(dynamic) if (rows->frame.n_rows > 5000)
    for (size_t c = 0; c < rows->shape.count; c++) {
        if (!rows->shape.fields[c].levels) {
            choose(rows->frame.columns[c], rows->frame.n_rows, values + c * (slots - 1), slots - 1);
        }
    }
    return (struct fog_knots){rows->shape, slots, values};
}

void fog_knots_pass(struct fog_knots *knots, struct fog_shape shape, struct fog_archive *archive)
{
    knots->shape = shape;
    fog_archive_count(archive, &knots->slots, FOG_MOST_SLOTS);
    if (fog_archive_check(archive, knots->slots >= 2)) {
        knots->values = fog_archive_floats(archive, knots->values, shape.count * (knots->slots - 1));
    }
}

static void place_numbers(const float *knots, size_t n_knots, const float *cells, size_t count, float *places)
{
    float logs[TILE_ROWS];
    fog_signed_log(cells, count, logs);
    for (size_t i = 0; i < count; i++) {
        logs[i] = FOG_MIN(logs[i], knots[n_knots - 1]);
    }
    fog_count_below(knots, n_knots, logs, count, places);
    for (size_t i = 0; i < count; i++) {
        size_t below = (size_t)(int)places[i];
        bool is_between = below > 0 && below < n_knots;
        places[i] = is_between
                        ? places[i] + fog_clamp((logs[i] - knots[below - 1]) / (knots[below] - knots[below - 1]), 0, 1)
                        : 1;
    }
}

static void place_categories(size_t n_knots, const float *codes, size_t count, float *places)
{
    for (size_t i = 0; i < count; i++) {
        places[i] = fog_clamp(codes[i] + 1, 0, (float)n_knots);
    }
}

float *fog_knots_places(const struct fog_knots *knots, struct fog_frame in, struct fog_arena *arena)
{
    size_t width = knots->shape.count, n_knots = knots->slots - 1;
    float *places = fog_arena_take(arena, in.n_rows * width, sizeof *places);
#pragma omp parallel for if (in.n_rows > FOG_BATCH_ROWS)
    for (size_t first = 0; first < in.n_rows; first += TILE_ROWS) {
        size_t count = FOG_MIN(TILE_ROWS, in.n_rows - first);
        for (size_t c = 0; c < width; c++) {
            const float *cells = in.columns[c] + first;
            float own[TILE_ROWS];
            if (knots->shape.fields[c].levels) {
                place_categories(n_knots, cells, count, own);
            } else {
                place_numbers(knots->values + c * n_knots, n_knots, cells, count, own);
            }
            for (size_t i = 0; i < count; i++) {
                places[(first + i) * width + c] = isnan(cells[i]) ? 0 : own[i];
            }
        }
    }
    return places;
}
