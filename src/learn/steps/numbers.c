/* Steps that change each number on its own.  Categories pass through. */
#include "base/sort.h"
#include "learn/steps/scale.h"
#include "learn/sums.h"

enum { QUANTILES = 256, WORTH_THREADS = 5000 /* Rows. */ };

/* A step's 'design'. */
struct formula {
    size_t n_learned; /* Numbers for each column. */
    /* Optional.  Returns false where fog_sums_total() does. */
    bool (*learn)(const struct fog_rows *rows, const struct fog_fitting *fitting, float *learned);
    void (*change)(const float *learned, const float *values, size_t count, float *out);
    bool gives_unit_size;
};

struct step {
    float *learned;
};

static void find_range(const float *values, size_t count, double range[2])
{
    float least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        most = values[i] > most ? values[i] : most;
    }
    range[0] = least;
    range[1] = most;
}

static void join_ranges(double *into, const double *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        into[i] = i % 2 ? fmax(into[i], from[i]) : fmin(into[i], from[i]);
    }
}

static bool learn_ranges(const struct fog_rows *rows, const struct fog_fitting *fitting, float *learned)
{
    double *ranges = fog_arena_take(fitting->scratch, 2 * rows->shape.count, sizeof *ranges);
#pragma omp parallel for if (rows->frame.n_rows > WORTH_THREADS)
    for (size_t c = 0; c < rows->shape.count; c++) {
        find_range(rows->frame.columns[c], rows->frame.n_rows, ranges + 2 * c);
    }
    bool ok = fog_sums_total(fitting->sums, ranges, 2 * rows->shape.count, join_ranges);
    for (size_t c = 0; c < rows->shape.count; c++) {
        ((struct fog_scale *)learned)[c] = fog_scale_by(ranges[2 * c], ranges[2 * c + 1] - ranges[2 * c]);
    }
    return ok;
}

static bool learn_moments(const struct fog_rows *rows, const struct fog_fitting *fitting, float *learned)
{
    struct fog_moments *moments = fog_arena_take(fitting->scratch, rows->shape.count, sizeof *moments);
#pragma omp parallel for if (rows->frame.n_rows > WORTH_THREADS)
    for (size_t c = 0; c < rows->shape.count; c++) {
        moments[c] = fog_moments_of(rows->frame.columns[c], rows->weights, rows->frame.n_rows);
    }
    bool ok = fog_sums_total(fitting->sums, (double *)moments, FOG_MOMENTS * rows->shape.count, fog_moments_join);
    for (size_t c = 0; c < rows->shape.count; c++) {
        ((struct fog_scale *)learned)[c] = fog_scale_standard(moments[c]);
    }
    return ok;
}

static bool learn_quantiles(const struct fog_rows *rows, const struct fog_fitting *fitting, float *learned)
{
    (void)fitting;
#pragma omp parallel for schedule(dynamic) if (rows->frame.n_rows * rows->shape.count > 40 * (size_t)WORTH_THREADS)
    for (size_t c = 0; c < rows->shape.count; c++) {
        struct fog_arena scratch = {0};
        size_t count;
        const struct fog_ranked *sorted = fog_sort_floats(rows->frame.columns[c], rows->frame.n_rows, &scratch, &count);
        for (size_t q = 0; count && q < QUANTILES; q++) {
            learned[c * QUANTILES + q] = sorted[q * (count - 1) / (QUANTILES - 1)].value;
        }
        fog_arena_free(&scratch);
    }
    return true;
}

static void to_scale(const float *learned, const float *values, size_t count, float *out)
{
    fog_scale_apply(*(const struct fog_scale *)learned, values, count, out);
}

static void to_logarithm(const float *learned, const float *values, size_t count, float *out)
{
    (void)learned;
    fog_signed_log(values, count, out);
}

/* Linear between quantiles.  A value that several of them share gets the middle of their ranks. */
static void to_rank(const float *quantiles, const float *values, size_t count, float *out)
{
    size_t last_equal[QUANTILES];
    for (size_t q = QUANTILES; q-- > 0;) {
        last_equal[q] = q + 1 < QUANTILES && quantiles[q + 1] == quantiles[q] ? last_equal[q + 1] : q;
    }
    fog_count_below(quantiles, QUANTILES, values, count, out);
    for (size_t i = 0; i < count; i++) {
        size_t next = (size_t)FOG_MIN((int)out[i], QUANTILES - 1);
        double low = quantiles[next ? next - 1 : 0], high = quantiles[next], value = values[i];
        double rank = value == high           ? (double)(next + last_equal[next]) / 2
                      : value > high || !next ? (double)next
                                              : (double)next - 1 + (value - low) / (high - low);
        out[i] = isnan(value) ? NAN : (float)(rank / (QUANTILES - 1));
    }
}

static void set_shape(struct fog_stage *stage, struct fog_arena *arena)
{
    const struct formula *formula = stage->method->design;
    struct fog_field *fields = fog_arena_copy(arena, stage->in.fields, stage->in.count, sizeof *fields);
    for (size_t c = 0; c < stage->in.count; c++) {
        fields[c].scaled = formula->gives_unit_size;
    }
    stage->out.fields = fields;
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    const struct formula *formula = recipe->method->design;
    struct step *step = stage->state;
    step->learned = fog_arena_alloc(fitting->arena, formula->n_learned * stage->in.count, sizeof *step->learned);
    set_shape(stage, fitting->arena);
    return !formula->learn || formula->learn(rows, fitting, step->learned);
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    const struct formula *formula = stage->method->design;
    struct step *step = stage->state;
    step->learned = fog_archive_floats(archive, step->learned, formula->n_learned * stage->in.count);
    if (fog_archive_loading(archive)) {
        set_shape(stage, archive->arena);
    }
}

static void apply(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, const float **out)
{
    const struct formula *formula = stage->method->design;
    const struct step *step = stage->state;
    for (size_t c = 0; c < stage->in.count; c++) {
        out[c] = in.columns[c];
        if (in.columns[c] && !stage->in.fields[c].levels) {
            float *changed = fog_arena_take(scratch, in.n_rows, sizeof *changed);
            formula->change(step->learned + c * formula->n_learned, in.columns[c], in.n_rows, changed);
            out[c] = changed;
        }
    }
}

#define STEP .kind = FOG_STEP, .state_size = sizeof(struct step), .fit = fit, .pass = pass, .apply = apply

const struct fog_method fog_method_minmax = {
    .name = "minmax",
    .summary = "each number's training range to 0..1",
    .is_summed = true,
    .design = &(const struct formula){2, learn_ranges, to_scale, .gives_unit_size = true},
    STEP,
};

const struct fog_method fog_method_zscore = {
    .name = "zscore",
    .summary = "each number to mean 0 and deviation 1",
    .is_summed = true,
    .design = &(const struct formula){2, learn_moments, to_scale, .gives_unit_size = true},
    STEP,
};

const struct fog_method fog_method_log = {
    .name = "log",
    .summary = "ln(1 + |x|), keeping the sign",
    .is_summed = true,
    .design = &(const struct formula){.change = to_logarithm},
    STEP,
};

const struct fog_method fog_method_quantile = {
    .name = "quantile",
    .summary = "each number to its rank, 0..1",
    .design = &(const struct formula){QUANTILES, learn_quantiles, to_rank, .gives_unit_size = true},
    STEP,
};
