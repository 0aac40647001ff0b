#include "learn/explain/sampled_shapley.h"

#include "base/random.h"
#include "table/split.h"

enum { PATHS = 16, BATCH = 256 };

static const float least_probability = 1e-6F;

struct fog_sampled_shapley {
    const struct fog_model *model;
    /* Each is taken forwards and backwards, which cancels much of the noise.  All rows share them, so that a row's
     * result does not depend on its place. */
    const uint32_t *orders[PATHS / 2];
};

/* Points on the paths that wait to be scored. */
struct points {
    const struct fog_model *model;
    struct fog_contrast contrast;
    float *cells; /* BATCH for each input. */
    const float **columns;
    size_t changed[BATCH]; /* The input in which each differs from the one before, or FOG_NONE where a path starts. */
    size_t count;
    float *probs;
    double last_score, *contributions;
    struct fog_arena *scratch;
};

const struct fog_sampled_shapley *fog_sampled_shapley_new(const struct fog_model *model, struct fog_arena *arena)
{
    struct fog_sampled_shapley shapley = {.model = model};
    for (size_t i = 0; i < FOG_COUNT(shapley.orders); i++) {
        struct fog_random random = fog_random_start(0, i);
        shapley.orders[i] = fog_permutation(model->n_inputs, &random, arena);
    }
    return fog_arena_copy(arena, &shapley, 1, sizeof shapley);
}

static void score_points(struct points *points)
{
    fog_model_score(points->model, points->columns, points->count, points->scratch, points->probs);
    for (size_t p = 0; p < points->count; p++) {
        const float *probs = points->probs + p * points->model->classes.count;
        double score = fog_log((probs[points->contrast.class] + least_probability) /
                               (probs[points->contrast.rival] + least_probability));
        if (points->changed[p] != FOG_NONE) {
            points->contributions[points->changed[p]] += (score - points->last_score) / PATHS;
        }
        points->last_score = score;
    }
    points->count = 0;
}

static void add_point(struct points *points, const float *values, size_t changed)
{
    if (points->count == BATCH) {
        score_points(points);
    }
    for (size_t i = 0; i < points->model->n_inputs; i++) {
        points->cells[i * BATCH + points->count] = values[i];
    }
    points->changed[points->count++] = changed;
}

/* The paths start from references that are spread evenly over the set. */
static size_t start_of(size_t path, uint64_t references)
{
    for (size_t skipped = path * (size_t)__builtin_popcountll(references) / PATHS; skipped > 0; skipped--) {
        references &= references - 1;
    }
    return (size_t)__builtin_ctzll(references);
}

void fog_sampled_shapley_add(const struct fog_sampled_shapley *shapley, const float *row, struct fog_contrast contrast,
                             struct fog_arena *scratch, double *contributions)
{
    const struct fog_model *model = shapley->model;
    size_t n_inputs = model->n_inputs;
    struct points points = {
        .model = model,
        .contrast = contrast,
        .cells = fog_arena_take(scratch, n_inputs * BATCH, sizeof(float)),
        .columns = fog_arena_take(scratch, n_inputs, sizeof(const float *)),
        .probs = fog_arena_take(scratch, BATCH * model->classes.count, sizeof(float)),
        .scratch = scratch,
    };
    points.contributions = contributions;
    for (size_t i = 0; i < n_inputs; i++) {
        points.columns[i] = points.cells + i * BATCH;
    }
    float *values = fog_arena_take(scratch, n_inputs, sizeof *values);
    for (size_t path = 0; path < PATHS; path++) {
        size_t reference = start_of(path, contrast.references);
        for (size_t i = 0; i < n_inputs; i++) {
            values[i] = model->profile.columns[i].references[reference];
        }
        add_point(&points, values, FOG_NONE);
        for (size_t step = 0; step < n_inputs; step++) {
            size_t input = shapley->orders[path / 2][path % 2 ? n_inputs - 1 - step : step];
            if (!fog_same_value(values[input], row[input])) {
                values[input] = row[input];
                add_point(&points, values, input);
            }
        }
    }
    score_points(&points);
}
