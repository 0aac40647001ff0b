/* Steps that change each number on its own.  Categories pass through. */
#include "learn/steps/scale.h"

#include <float.h>

#include "base/sort.h"
#include "learn/sums.h"

struct scaling {
    float *numbers; /* For each column: a struct fog_scale, or rising quantiles. */
};

static struct fog_scale scale_by(double centre, double spread)
{
    return (struct fog_scale){isfinite(centre) ? (float)centre : 0, spread > 1e-30 ? (float)(1 / spread) : 0};
}

FOG_VECTORISED struct fog_moments fog_moments_of(const float *values, const float *weights, size_t count)
{
    enum {
        WAYS = 8 /* Separate sums, which vectorise. */
    };
    size_t first = 0;
    while (first < count && isnan(values[first])) {
        first++;
    }
    double origin = first < count ? values[first] : 0, total[WAYS] = {0}, sum[WAYS] = {0}, squares[WAYS] = {0};
    for (size_t i = 0; i < count; i += WAYS) {
        for (size_t way = 0; way < FOG_MIN(WAYS, count - i); way++) {
            double weight = isnan(values[i + way]) ? 0 : weights[i + way];
            double offset = isnan(values[i + way]) ? 0 : values[i + way] - origin;
            total[way] += weight;
            sum[way] += weight * offset;
            squares[way] += weight * offset * offset;
        }
    }
    for (size_t way = 1; way < WAYS; way++) {
        total[0] += total[way];
        sum[0] += sum[way];
        squares[0] += squares[way];
    }
    double mean = sum[0] / total[0];
    return (struct fog_moments){total[0], origin + mean, squares[0] / total[0] - mean * mean};
}

/* Chan, Golub and LeVeque's formula, which loses nothing where the mean is far from 0. */
void fog_moments_join(double *into, const double *from, size_t count)
{
    for (size_t i = 0; i < count / FOG_MOMENTS; i++) {
        struct fog_moments *a = (struct fog_moments *)into + i, b = ((const struct fog_moments *)from)[i];
        double share = b.weight / (a->weight + b.weight), gap = b.mean - a->mean;
        if (a->weight > 0 && b.weight > 0) {
            *a = (struct fog_moments){a->weight + b.weight, a->mean + share * gap,
                                      (1 - share) * (a->variance + share * gap * gap) + share * b.variance};
        } else if (b.weight > 0) {
            *a = b;
        }
    }
}

struct fog_scale fog_scale_standard(struct fog_moments moments)
{
    return scale_by(moments.mean, sqrt(moments.variance));
}

FOG_VECTORISED void fog_scale_apply(struct fog_scale scale, const float *values, size_t count, float *out)
{
    for (size_t i = 0; i < count; i++) {
        float offset = fog_clamp(values[i] - scale.centre, -FLT_MAX, FLT_MAX);
        out[i] = isnan(values[i]) ? NAN : fog_clamp(offset * scale.factor, -FLT_MAX, FLT_MAX);
    }
}

FOG_VECTORISED void fog_signed_log(const float *values, size_t count, float *out)
{
    for (size_t i = 0; i < count; i++) {
        float size = fabsf(values[i]);
        float logarithm = size < 1e-3F ? size - size * size / 2 : fog_log(1 + size);
        out[i] = isnan(values[i]) ? NAN : copysignf(logarithm, values[i]);
    }
}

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

static void find_quantiles(const float *values, size_t count, float *quantiles, size_t n_quantiles)
{
    struct fog_arena scratch = {0};
    const struct fog_ranked *sorted = fog_sort_floats(values, count, &scratch, &count);
    for (size_t q = 0; count && q < n_quantiles; q++) {
        quantiles[q] = sorted[q * (count - 1) / (n_quantiles - 1)].value;
    }
    fog_arena_free(&scratch);
}

/* Linear between quantiles.  A value that several of them share gets the middle of their ranks. */
static float rank_of(const float *quantiles, size_t count, float value)
{
    size_t below = fog_count_below(quantiles, count, value);
    if (below == count || (below == 0 && quantiles[0] != value)) {
        return below ? 1 : 0;
    }
    double low = below ? quantiles[below - 1] : 0;
    double rank = quantiles[below] == value
                      ? (double)(below + fog_count_below(quantiles, count, nextafterf(value, INFINITY)) - 1) / 2
                      : (double)below - 1 + (value - low) / (quantiles[below] - low);
    return (float)(rank / (double)(count - 1));
}

static void mark_scaled(struct fog_stage *stage, struct fog_arena *arena)
{
    struct fog_field *fields = fog_arena_copy(arena, stage->in.fields, stage->in.count, sizeof *fields);
    for (size_t c = 0; c < stage->in.count; c++) {
        fields[c].scaled = stage->method != &fog_method_log;
    }
    stage->out.fields = fields;
}

static size_t numbers_per_column(const struct fog_method *method)
{
    return method == &fog_method_log ? 0 : method == &fog_method_quantile ? 256 : 2;
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    struct scaling *scaling = stage->state;
    size_t each = numbers_per_column(recipe->method), n_rows = rows->frame.n_rows;
    scaling->numbers = fog_arena_alloc(fitting->arena, each * stage->in.count, sizeof(float));
    bool standard = stage->method == &fog_method_zscore, scales = standard || stage->method == &fog_method_minmax;
    size_t width = standard ? FOG_MOMENTS : 2;
    double *sums = fog_arena_take(fitting->scratch, stage->in.count * width, sizeof *sums);
#pragma omp parallel for schedule(dynamic) if (n_rows > 5000)
    for (size_t c = 0; c < stage->in.count; c++) {
        const float *values = rows->frame.columns[c];
        if (stage->method == &fog_method_quantile) {
            find_quantiles(values, n_rows, scaling->numbers + c * each, each);
        } else if (standard) {
            ((struct fog_moments *)sums)[c] = fog_moments_of(values, rows->weights, n_rows);
        } else if (scales) {
            find_range(values, n_rows, sums + 2 * c);
        }
    }
    if (scales &&
        !fog_sums_total(fitting->sums, sums, stage->in.count * width, standard ? fog_moments_join : join_ranges)) {
        return false;
    }
    for (size_t c = 0; scales && c < stage->in.count; c++) {
        ((struct fog_scale *)scaling->numbers)[c] = standard ? fog_scale_standard(((struct fog_moments *)sums)[c])
                                                             : scale_by(sums[2 * c], sums[2 * c + 1] - sums[2 * c]);
    }
    mark_scaled(stage, fitting->arena);
    return true;
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct scaling *scaling = stage->state;
    scaling->numbers =
        fog_archive_floats(archive, scaling->numbers, numbers_per_column(stage->method) * stage->in.count);
    if (fog_archive_loading(archive)) {
        mark_scaled(stage, archive->arena);
    }
}

static void apply(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, const float **out)
{
    const struct scaling *scaling = stage->state;
    size_t each = numbers_per_column(stage->method);
    for (size_t c = 0; c < stage->in.count; c++) {
        const float *values = out[c] = in.columns[c];
        if (!values || stage->in.fields[c].levels) {
            continue;
        }
        float *changed = fog_arena_take(scratch, in.n_rows, sizeof *changed);
        out[c] = changed;
        if (stage->method == &fog_method_log) {
            fog_signed_log(values, in.n_rows, changed);
        } else if (stage->method != &fog_method_quantile) {
            fog_scale_apply(((const struct fog_scale *)scaling->numbers)[c], values, in.n_rows, changed);
        } else {
            for (size_t i = 0; i < in.n_rows; i++) {
                changed[i] = isnan(values[i])                  ? NAN
                             : i && values[i] == values[i - 1] ? changed[i - 1]
                                                               : rank_of(scaling->numbers + c * each, each, values[i]);
            }
        }
    }
}

#define SCALING .kind = FOG_STEP, .state_size = sizeof(struct scaling), .fit = fit, .pass = pass, .apply = apply

const struct fog_method fog_method_minmax = {"minmax", .summary = "each number's training range to 0..1",
                                             .is_summed = true, SCALING};
const struct fog_method fog_method_zscore = {"zscore", .summary = "each number to mean 0 and deviation 1",
                                             .is_summed = true, SCALING};
const struct fog_method fog_method_log = {"log", .summary = "ln(1 + |x|), keeping the sign", .is_summed = true,
                                          SCALING};
const struct fog_method fog_method_quantile = {"quantile", .summary = "each number to its rank, 0..1", SCALING};
