/* Batch normalisation.  The parameters are each channel's gain and bias, then its running mean and variance.  Training
 * uses the mean and variance of the rows at hand, and scoring the running ones. */
#include <math.h>

#include "learn/layers/layer.h"

enum { GAIN, BIAS, MEAN, VARIANCE, PARTS };

FOG_INLINE float inverse_deviation(float variance)
{
    return 1 / sqrtf(variance + 1e-5F);
}

static void start(const struct fog_layer *layer, float *parameters, struct fog_random *random)
{
    (void)random;
    for (size_t c = 0, width = layer->in.channels; c < width; c++) {
        parameters[GAIN * width + c] = parameters[VARIANCE * width + c] = 1;
    }
}

/* Sums offsets from the first position, so that a large mean does not swamp the variance. */
FOG_VECTORISED static void measure(const float *restrict in, size_t count, size_t width, float *restrict mean,
                                   float *restrict variance)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < width; c++) {
            float offset = in[i * width + c] - in[c];
            mean[c] += offset;
            variance[c] += offset * offset;
        }
    }
    for (size_t c = 0; c < width; c++) {
        float offset = mean[c] / (float)count;
        mean[c] = in[c] + offset;
        variance[c] = FOG_MAX(variance[c] / (float)count - offset * offset, 0);
    }
}

/* The layer as a factor and a shift for each channel.  'mean' is followed by the variance. */
FOG_INLINE struct fog_finish scaling_of(const struct fog_layer_run *run, const float *mean)
{
    size_t width = run->layer->in.channels;
    float *factors = fog_arena_take(run->scratch, 2 * width, sizeof *factors), *shifts = factors + width;
    for (size_t c = 0; c < width; c++) {
        factors[c] = run->parameters[GAIN * width + c] * inverse_deviation(mean[width + c]);
        shifts[c] = run->parameters[BIAS * width + c] - mean[c] * factors[c];
    }
    return (struct fog_finish){.factors = factors, .shifts = shifts};
}

FOG_VECTORISED static bool fold(const struct fog_layer_run *run, struct fog_finish *finish)
{
    if (finish->shifts || finish->rectify) {
        return false;
    }
    *finish = scaling_of(run, run->parameters + MEAN * run->layer->in.channels);
    return true;
}

FOG_VECTORISED static void forward(struct fog_layer_run *run)
{
    size_t width = run->layer->in.channels, count = run->n_rows * run->layer->in.length;
    const float *mean = run->parameters + MEAN * width;
    if (run->training) {
        float *measured = run->kept = fog_arena_alloc(run->scratch, 2 * width, sizeof *measured);
        measure(run->in, count, width, measured, measured + width);
        mean = measured;
    }
    struct fog_finish scaling = scaling_of(run, mean);
    for (size_t i = 0; i < count; i++) {
#pragma omp simd
        for (size_t c = 0; c < width; c++) {
            run->out[i * width + c] = run->in[i * width + c] * scaling.factors[c] + scaling.shifts[c];
        }
    }
}

FOG_VECTORISED static void backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters,
                                    float *by_in)
{
    size_t width = run->layer->in.channels, count = run->n_rows * run->layer->in.length;
    const float *mean = run->kept, *in = run->in;
    float *by_gain = by_parameters + GAIN * width, *by_bias = by_parameters + BIAS * width;
    memset(by_parameters, 0, MEAN * width * sizeof *by_parameters);
    memcpy(by_parameters + MEAN * width, mean, 2 * width * sizeof *mean);
    for (size_t i = 0; i < count; i++) {
#pragma omp simd
        for (size_t c = 0; c < width; c++) {
            by_gain[c] += by_out[i * width + c] * (in[i * width + c] - mean[c]);
            by_bias[c] += by_out[i * width + c];
        }
    }
    float *factor = fog_arena_take(run->scratch, 3 * width, sizeof *factor);
    float *slope = factor + width, *shift = slope + width;
    for (size_t c = 0; c < width; c++) {
        float inverse = inverse_deviation(mean[width + c]);
        by_gain[c] *= inverse;
        factor[c] = run->parameters[GAIN * width + c] * inverse;
        slope[c] = by_gain[c] * inverse / (float)count;
        shift[c] = by_bias[c] / (float)count - mean[c] * slope[c];
    }
    for (size_t i = 0; i < count; i++) {
#pragma omp simd
        for (size_t c = 0; c < width; c++) {
            by_in[i * width + c] = factor[c] * (by_out[i * width + c] - in[i * width + c] * slope[c] - shift[c]);
        }
    }
}

struct fog_layer fog_layer_normalise(struct fog_extent in)
{
    static const struct fog_layer_type type = {.start = start, .forward = forward, .backward = backward, .fold = fold};
    return (struct fog_layer){&type, in, .out = in, .n_parameters = PARTS * in.channels, .n_tracked = 2 * in.channels};
}
