/* Huang's extreme learning machine: a wide layer of random units, and ridge regression from them to a target of 1 for a
 * row's own class and -1 for the others.  HᵀH is summed over blocks of rows, so memory does not grow with them. */
#include "base/progress.h"
#include "base/random.h"
#include "learn/nets/encoder.h"
#include "learn/nets/matrix.h"
#include "learn/nets/product.h"
#include "learn/sums.h"

enum { HIDDEN, C, UNITS };

enum units { SIGMOID, SINE, RBF, TRIANGULAR, HARD_LIMIT };

enum { MOST_HIDDEN = 16384, BLOCK_ROWS = 8 * FOG_TILE_ROWS };

struct elm {
    struct fog_encoder encoder;
    size_t hidden, units;
    float *weights; /* For each input, then for the bias: a number for each unit. */
    float *outputs; /* For each unit, a number for each class. */
};

/* Folded into a quarter turn, where four terms of the series are enough. */
FOG_INLINE float sine(float x)
{
    float turns = fog_clamp(x * 0.159154943F, -1e6F, 1e6F);
    turns -= (float)(int32_t)(turns + (turns < 0 ? -0.5F : 0.5F));
    float angle = 6.28318531F * (turns > 0.25F ? 0.5F - turns : turns < -0.25F ? -0.5F - turns : turns);
    float square = angle * angle;
    return angle * (1 - square * (1.0F / 6 - square * (1.0F / 120 - square * (1.0F / 5040 - square / 362880))));
}

/* An RBF unit is e^(-|x - centre|² / width), whose part that is linear in x has the form of any other unit's sum. */
FOG_VECTORISED static void activate(const struct elm *elm, const float *input, float *restrict sums)
{
    size_t width = elm->encoder.width, hidden = elm->hidden, units = elm->units;
    float square = 0;
    for (size_t i = 0; units == RBF && i < width; i++) {
        square += input[i] * input[i] / (float)width;
    }
#define EACH_UNIT(formula)                                                                                             \
    for (size_t j = 0; j < hidden; j++) {                                                                              \
        float x = sums[j];                                                                                             \
        sums[j] = formula;                                                                                             \
    }
    if (units == SIGMOID) {
        EACH_UNIT(1 / (1 + fog_exp(-x)))
    } else if (units == SINE) {
        EACH_UNIT(sine(x))
    } else if (units == RBF) {
        EACH_UNIT(fog_exp(x - square))
    } else if (units == TRIANGULAR) {
        EACH_UNIT(FOG_MAX(1 - fabsf(x), 0))
    } else {
        EACH_UNIT(x >= 0 ? 1.0F : 0.0F)
    }
}

static void hidden_tile(const struct elm *elm, const float *inputs, size_t count, float *tile)
{
    struct fog_finish biased = {.shifts = elm->weights + elm->encoder.width * elm->hidden};
    fog_product(count, elm->hidden, elm->encoder.width, inputs, elm->weights, biased, tile);
    for (size_t row = 0; row < count; row++) {
        activate(elm, inputs + row * elm->encoder.width, tile + row * elm->hidden);
    }
}

/* Weights are uniform in [-1, 1], shrunk for wide inputs so that the units do not saturate.  RBF centres are rows. */
static void draw_units(struct elm *elm, const float *inputs, size_t n_rows, const struct fog_fitting *fitting)
{
    size_t width = elm->encoder.width, hidden = elm->hidden;
    struct fog_random random = fog_random_start(fitting->seed, 0);
    elm->weights = fog_arena_alloc(fitting->arena, (width + 1) * hidden, sizeof(float));
    for (size_t j = 0; j < hidden; j++) {
        const float *centre = inputs + fog_random_below(&random, n_rows) * width;
        for (size_t i = 0; i < width && elm->units == RBF && n_rows; i++) {
            elm->weights[i * hidden + j] = 2 * centre[i] / (float)width;
            elm->weights[width * hidden + j] -= centre[i] * centre[i] / (float)width;
        }
        for (size_t i = 0; i <= width && elm->units != RBF; i++) {
            double bound = i < width ? fmin(1, sqrt(12 / (double)width)) : 1;
            elm->weights[i * hidden + j] = (float)((2 * fog_random_unit(&random) - 1) * bound);
        }
    }
}

/* Where the rows are spread over machines, the first draws the centres and the others add zeros. */
static bool share_centres(struct elm *elm, const struct fog_fitting *fitting)
{
    size_t count = (elm->encoder.width + 1) * elm->hidden;
    double *weights = fog_arena_alloc(fitting->scratch, count, sizeof *weights);
    for (size_t i = 0; fitting->sums->is_first && i < count; i++) {
        weights[i] = elm->weights[i];
    }
    bool ok = fog_sums_total(fitting->sums, weights, count, fog_sums_add);
    for (size_t i = 0; i < count; i++) {
        elm->weights[i] = (float)weights[i];
    }
    return ok;
}

/* Writes rows of the units' outputs followed by the targets, times the root of the row's weight.  One Gram matrix of
 * these holds both HᵀH and HᵀT.  They are doubles, since in floats its rounding would swamp the ridge. */
static void fill_block(const struct elm *elm, const struct fog_rows *rows, const float *inputs, size_t first,
                       size_t count, float *tiles, double *block)
{
    size_t hidden = elm->hidden, n_classes = rows->classes->count;
#pragma omp parallel for
    for (size_t top = 0; top < count; top += FOG_TILE_ROWS) {
        size_t end = FOG_MIN(top + FOG_TILE_ROWS, count);
        hidden_tile(elm, inputs + (first + top) * elm->encoder.width, end - top, tiles + top * hidden);
        for (size_t i = top; i < end; i++) {
            double root = sqrt((double)rows->weights[first + i]), *out = block + i * (hidden + n_classes);
            for (size_t j = 0; j < hidden; j++) {
                out[j] = root * tiles[i * hidden + j];
            }
            for (size_t k = 0; k < n_classes; k++) {
                out[hidden + k] = k == rows->labels[first + i] ? root : -root;
            }
        }
    }
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    if (!fog_matrix_load(fitting->err)) {
        return false;
    }
    struct fog_arena *scratch = fitting->scratch;
    struct fog_rows merged = fog_rows_merge(rows, scratch);
    size_t hidden = (size_t)recipe->options[HIDDEN], width = hidden + stage->n_classes, n_rows = merged.frame.n_rows;
    struct elm *elm = stage->state;
    *elm = (struct elm){.hidden = hidden, .units = (size_t)recipe->options[UNITS]};
    if (!fog_encoder_fit_summed(&elm->encoder, &merged, fitting->sums, fitting->arena)) {
        return false;
    }
    const float *inputs = fog_encode(&elm->encoder, merged.frame, scratch);
    draw_units(elm, inputs, n_rows, fitting);
    if (fitting->sums && elm->units == RBF && !share_centres(elm, fitting)) {
        return false;
    }

    double *gram = fog_arena_alloc(scratch, width * width, sizeof *gram);
    double *block = fog_arena_take(scratch, BLOCK_ROWS * width, sizeof *block);
    float *tiles = fog_arena_take(scratch, BLOCK_ROWS * hidden, sizeof *tiles);
    for (size_t first = 0, count; first < n_rows && !fog_sums_are_known(fitting->sums); first += count) {
        count = FOG_MIN(BLOCK_ROWS, n_rows - first);
        fill_block(elm, &merged, inputs, first, count, tiles, block);
        fog_matrix_add_gram(block, count, width, gram);
        fog_progress("fitting an ELM", first + count, n_rows);
    }
    if (!fog_sums_total(fitting->sums, gram, width * width, fog_sums_add)) {
        return false;
    }
    double *solutions = fog_arena_take(scratch, stage->n_classes * hidden, sizeof *solutions);
    for (size_t j = 0; j < hidden; j++) {
        gram[j * width + j] += 1 / recipe->options[C];
        for (size_t k = 0; k < stage->n_classes; k++) {
            solutions[k * hidden + j] = gram[j * width + hidden + k];
        }
    }
    if (!fog_matrix_solve(gram, hidden, width, solutions, stage->n_classes)) {
        return fog_fail(fitting->err, "elm: the ridge is too weak for these rows; lower 'c'");
    }
    elm->outputs = fog_arena_take(fitting->arena, stage->n_classes * hidden, sizeof(float));
    for (size_t i = 0; i < stage->n_classes * hidden; i++) {
        elm->outputs[i] = (float)solutions[i % stage->n_classes * hidden + i / stage->n_classes];
    }
    return true;
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct elm *elm = stage->state;
    fog_encoder_pass(&elm->encoder, stage->in, archive);
    fog_archive_count(archive, &elm->hidden, MOST_HIDDEN);
    fog_archive_count(archive, &elm->units, HARD_LIMIT);
    fog_archive_check(archive, elm->hidden > 0);
    elm->weights = fog_archive_floats(archive, elm->weights, (elm->encoder.width + 1) * elm->hidden);
    elm->outputs = fog_archive_floats(archive, elm->outputs, stage->n_classes * elm->hidden);
}

/* An output estimates 2p - 1, but may stray past either end.  Near them it is bent, so that its order is kept. */
static float probability(float output)
{
    float size = fabsf(output), doubt = size < 0.9F ? (1 - size) / 2 : 0.005F / (size - 0.8F);
    return output > 0 ? 1 - doubt : doubt;
}

static void score_each(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    const struct elm *elm = stage->state;
    const float *inputs = fog_encode(&elm->encoder, in, scratch);
    float *tile = fog_arena_take(scratch, FOG_TILE_ROWS * elm->hidden, sizeof *tile);
    for (size_t row = 0; row < in.n_rows; row += FOG_TILE_ROWS) {
        size_t count = FOG_MIN(FOG_TILE_ROWS, in.n_rows - row);
        hidden_tile(elm, inputs + row * elm->encoder.width, count, tile);
        fog_product(count, stage->n_classes, elm->hidden, tile, elm->outputs, (struct fog_finish){0},
                    probs + row * stage->n_classes);
    }
    for (size_t i = 0; i < in.n_rows * stage->n_classes; i++) {
        probs[i] = probability(probs[i]);
    }
}

static void score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    score_each(stage, in, scratch, probs);
    fog_normalise(probs, in.n_rows, stage->n_classes);
}

const struct fog_method fog_method_elm = {
    .name = "elm",
    .kind = FOG_LEARNER,
    .summary = "an extreme learning machine; 'units' may also be sine, rbf, triangular or hardlimit",
    .options =
        {
            [HIDDEN] = FOG_WHOLE("hidden", 1000, 1, MOST_HIDDEN),
            [C] = FOG_REAL("c", 64, 1e-6, 1e12),
            [UNITS] = {"units", FOG_OPTION_CHOICE, .text = "sigmoid, sine, rbf, triangular, hardlimit"},
        },
    .state_size = sizeof(struct elm),
    .is_summed = true,
    .is_slow = true,
    .fit = fit,
    .pass = pass,
    .score = score,
    .score_each = score_each,
};
