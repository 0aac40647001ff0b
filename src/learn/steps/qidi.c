/* Cyborg's imputation.  It drops the columns that never vary, trains a self-organising map on the rest, and fills a
 * missing cell from the unit that best matches the row's other cells. */
#include "base/progress.h"
#include "learn/nets/encoder.h"
#include "learn/nets/map.h"
#include "learn/stage.h"
#include "learn/steps/choice.h"

enum { SIDE, ROUNDS };

enum { SAMPLE_ROWS = 50000, MEASURED_ROWS = 2000 };

struct qidi {
    struct fog_choice choice; /* First, where the functions of a choice look for it. */
    struct fog_encoder encoder;
    struct fog_map map;
};

static void drop_constants(struct fog_stage *stage, const struct fog_rows *rows, const struct fog_fitting *fitting)
{
    bool *varies = fog_arena_alloc(fitting->scratch, rows->shape.count, sizeof *varies), any = false;
    for (size_t c = 0; c < rows->shape.count; c++) {
        float seen = NAN;
        for (size_t row = 0; row < rows->frame.n_rows && !varies[c]; row++) {
            float cell = rows->frame.columns[c][row];
            varies[c] = cell < seen || cell > seen;
            seen = isnan(cell) ? seen : cell;
        }
        any |= varies[c];
    }
    varies[0] |= !any; /* A learner needs a column. */
    fog_choice_set(stage, varies, fitting->arena);
}

/* The rows as the map reads them. */
static float *encode(const struct fog_encoder *encoder, struct fog_frame in, struct fog_arena *scratch)
{
    float *matrix = fog_encode(encoder, in, scratch);
    for (size_t c = 0, at = 0; c < encoder->shape.count; at += fog_encoded_width(&encoder->shape.fields[c++])) {
        for (size_t row = 0, width = fog_encoded_width(&encoder->shape.fields[c]); row < in.n_rows; row++) {
            for (size_t i = 0; isnan(in.columns[c][row]) && i < width; i++) {
                matrix[row * encoder->width + at + i] = NAN;
            }
        }
    }
    return matrix;
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    struct qidi *qidi = stage->state;
    struct fog_arena *scratch = fitting->scratch;
    drop_constants(stage, rows, fitting);
    struct fog_rows kept = {stage->out,
                            {fog_arena_take(scratch, stage->out.count, sizeof(float *)), rows->frame.n_rows},
                            rows->labels,
                            rows->weights,
                            rows->classes};
    fog_choice_apply(stage, rows->frame, scratch, kept.frame.columns);
    qidi->encoder = fog_encoder_fit(&kept, fitting->arena);

    struct fog_random random = fog_random_start(fitting->seed, 0);
    struct fog_frame sample = fog_rows_sample(&kept, SAMPLE_ROWS, &random, scratch).frame;
    const float *matrix = encode(&qidi->encoder, sample, scratch);
    size_t side = (size_t)recipe->options[SIDE], rounds = (size_t)recipe->options[ROUNDS];
    float *errors = fog_arena_take(scratch, 2 * rounds, sizeof *errors), *r_squares = errors + rounds;
    qidi->map = fog_map_start(side, qidi->encoder.width, matrix, sample.n_rows, &random, fitting->arena);
    for (size_t round = 0; round < rounds; round++) {
        fog_map_train(&qidi->map, matrix, sample.n_rows, round, rounds, &random);
        struct fog_map_fit measured = fog_map_measure(&qidi->map, matrix, FOG_MIN(sample.n_rows, MEASURED_ROWS));
        errors[round] = measured.quantisation_error;
        r_squares[round] = measured.r_squared;
        fog_progress("training a map", round + 1, rounds);
    }
    fog_fitting_note(fitting, (struct fog_finding){"qidi", "quantisation error", NULL, errors, rounds, NULL});
    fog_fitting_note(fitting, (struct fog_finding){"qidi's fit", "R²", NULL, r_squares, rounds, NULL});
    return true;
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct qidi *qidi = stage->state;
    fog_choice_pass(stage, archive);
    fog_encoder_pass(&qidi->encoder, stage->out, archive);
    fog_map_pass(&qidi->map, qidi->encoder.width, archive);
}

/* A unit's value for the column whose encoding begins 'at'. */
static float value_of(const struct qidi *qidi, size_t unit, size_t column, size_t at)
{
    float cells[FOG_MOST_LEVELS];
    for (size_t i = 0; i < fog_encoded_width(&qidi->encoder.shape.fields[column]); i++) {
        cells[i] = fog_map_cell(&qidi->map, unit, at + i);
    }
    return fog_decode(&qidi->encoder, column, cells);
}

static void apply(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, const float **out)
{
    const struct qidi *qidi = stage->state;
    fog_choice_apply(stage, in, scratch, out);
    size_t n_columns = stage->out.count;
    float *filled = fog_arena_take(scratch, n_columns * in.n_rows, sizeof *filled);
    struct fog_arena before = *scratch;
    const float *matrix = encode(&qidi->encoder, (struct fog_frame){out, in.n_rows}, scratch);
    for (size_t c = 0; c < n_columns; c++) {
        out[c] = memcpy(filled + c * in.n_rows, out[c], in.n_rows * sizeof *filled);
    }
#pragma omp parallel for if (in.n_rows > FOG_BATCH_ROWS)
    for (size_t row = 0; row < in.n_rows; row++) {
        size_t unit = FOG_NONE;
        for (size_t c = 0, at = 0; c < n_columns; at += fog_encoded_width(&stage->out.fields[c++])) {
            if (isnan(out[c][row])) {
                unit = unit == FOG_NONE ? fog_map_match(&qidi->map, matrix + row * qidi->map.width).unit : unit;
                filled[c * in.n_rows + row] = value_of(qidi, unit, c, at);
            }
        }
    }
    fog_arena_rewind(scratch, before);
}

const struct fog_method fog_method_qidi = {
    .name = "qidi",
    .kind = FOG_STEP,
    .summary = "drops constant columns, and fills missing cells from a self-organising map of side × side units",
    .options = {[SIDE] = FOG_WHOLE("side", 16, 2, FOG_MAP_MOST_SIDE), [ROUNDS] = FOG_WHOLE("rounds", 12, 1, 10000)},
    .state_size = sizeof(struct qidi),
    .mixes_columns = true,
    .fit = fit,
    .pass = pass,
    .apply = apply,
};
