/* A learned, piecewise-linear map from each input to a vector.  The parameters are the inputs' tables in turn. */
#include <math.h>

#include "learn/layers/layer.h"

static size_t channels_of(const struct fog_layer *layer)
{
    return layer->n_parameters / (layer->in.channels * layer->slots);
}

/* Slow waves along each table, so that near values start alike. */
static void start(const struct fog_layer *layer, float *parameters, struct fog_random *random)
{
    size_t width = channels_of(layer);
    for (size_t input = 0; input < layer->in.channels; input++, parameters += layer->slots * width) {
        for (size_t c = 0; c < width; c++) {
            double phase = 2 * M_PI * fog_random_unit(random), pace = 0.5 * fog_random_unit(random);
            for (size_t slot = 0; slot < layer->slots; slot++) {
                parameters[slot * width + c] = (float)(0.2 * sin(phase + pace * (double)slot));
            }
        }
    }
}

/* Returns where the lower of the two vectors begins, and sets the upper one's share. */
FOG_INLINE size_t find(const struct fog_layer *layer, size_t width, size_t input, float place, float *upper)
{
    size_t slot = (size_t)(int)fog_clamp(place, 0, (float)layer->slots - 2);
    *upper = place - (float)slot;
    return (input * layer->slots + slot) * width;
}

FOG_VECTORISED static void forward(struct fog_layer_run *run)
{
    size_t n_in = run->layer->in.channels, n_out = fog_extent_size(run->layer->out), width = channels_of(run->layer);
    memset(run->out, 0, run->n_rows * n_out * sizeof *run->out);
    for (size_t row = 0; row < run->n_rows; row++) {
        for (size_t input = 0; input < n_in; input++) {
            float upper, *out = run->out + row * n_out + input * width;
            const float *table = run->parameters + find(run->layer, width, input, run->in[row * n_in + input], &upper);
#pragma omp simd
            for (size_t c = 0; c < width; c++) {
                out[c] = (1 - upper) * table[c] + upper * table[width + c];
            }
        }
    }
}

FOG_VECTORISED static void backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters,
                                    float *by_in)
{
    (void)by_in;
    size_t n_in = run->layer->in.channels, n_out = fog_extent_size(run->layer->out), width = channels_of(run->layer);
    memset(by_parameters, 0, run->layer->n_parameters * sizeof *by_parameters);
    for (size_t row = 0; row < run->n_rows; row++) {
        for (size_t input = 0; input < n_in; input++) {
            float upper, *table = by_parameters + find(run->layer, width, input, run->in[row * n_in + input], &upper);
            const float *by = by_out + row * n_out + input * width;
#pragma omp simd
            for (size_t c = 0; c < width; c++) {
                table[c] += (1 - upper) * by[c];
                table[width + c] += upper * by[c];
            }
        }
    }
}

struct fog_layer fog_layer_embedding(size_t n_inputs, size_t slots, size_t channels, size_t length)
{
    static const struct fog_layer_type type = {.start = start, .forward = forward, .backward = backward};
    return (struct fog_layer){&type,
                              .in = {1, n_inputs},
                              .out = {length, (n_inputs + length - 1) / length * channels},
                              .n_parameters = n_inputs * slots * channels,
                              .sparse = true,
                              .slots = slots};
}
