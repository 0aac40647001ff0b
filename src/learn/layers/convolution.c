/* The parts of convolutions that reach across positions.  Dense layers mix the channels. */
#include <math.h>

#include "learn/layers/layer.h"

enum { TAPS = 3 };

/* Where in a row's input the 'piece'th piece of its windows comes from, or 'length' or more if beyond an end. */
static size_t window_source(const struct fog_layer *layer, size_t piece)
{
    size_t width = layer->out.channels / layer->in.channels;
    return piece / width * layer->stride + piece % width - width / 2;
}

static void window_forward(struct fog_layer_run *run)
{
    const struct fog_layer *layer = run->layer;
    size_t channels = layer->in.channels, n_in = fog_extent_size(layer->in), n_out = fog_extent_size(layer->out);
    for (size_t piece = 0; piece < n_out / channels; piece++) {
        size_t source = window_source(layer, piece);
        for (size_t row = 0; row < run->n_rows; row++) {
            float *out = run->out + row * n_out + piece * channels;
            if (source < layer->in.length) {
                memcpy(out, run->in + row * n_in + source * channels, channels * sizeof *out);
            } else {
                memset(out, 0, channels * sizeof *out);
            }
        }
    }
}

static void window_backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in)
{
    (void)by_parameters;
    const struct fog_layer *layer = run->layer;
    size_t channels = layer->in.channels, n_in = fog_extent_size(layer->in), n_out = fog_extent_size(layer->out);
    memset(by_in, 0, run->n_rows * n_in * sizeof *by_in);
    for (size_t piece = 0; piece < n_out / channels; piece++) {
        size_t source = window_source(layer, piece);
        for (size_t row = 0; source < layer->in.length && row < run->n_rows; row++) {
            fog_add_scaled(by_in + row * n_in + source * channels, by_out + row * n_out + piece * channels, 1,
                           channels);
        }
    }
}

struct fog_layer fog_layer_window(struct fog_extent in, size_t width, size_t stride)
{
    static const struct fog_layer_type type = {.forward = window_forward, .backward = window_backward};
    return (struct fog_layer){&type, in, .out = {(in.length + stride - 1) / stride, width * in.channels},
                              .stride = stride};
}

/* The parameters are each channel's tap for the position before, then those for its own, then for the one after. */
static void depthwise_start(const struct fog_layer *layer, float *parameters, struct fog_random *random)
{
    fog_start_uniform(parameters, layer->n_parameters, 1, random);
}

FOG_VECTORISED static void depthwise_forward(struct fog_layer_run *run)
{
    size_t length = run->layer->in.length, width = run->layer->in.channels;
    const float *zeros = fog_arena_alloc(run->scratch, width, sizeof *zeros), *taps = run->parameters, *in = run->in;
    float least = run->layer->floor, *out = run->out;
    for (size_t row = 0; row < run->n_rows; row++) {
        for (size_t at = 0; at < length; at++, in += width, out += width) {
            const float *before = at ? in - width : zeros, *after = at + 1 < length ? in + width : zeros;
#pragma omp simd
            for (size_t c = 0; c < width; c++) {
                float first = FOG_MAX(before[c], least), own = FOG_MAX(in[c], least), last = FOG_MAX(after[c], least);
                out[c] = taps[c] * first + taps[width + c] * own + taps[2 * width + c] * last;
            }
        }
    }
}

FOG_VECTORISED static void depthwise_backward(const struct fog_layer_run *run, const float *by_out,
                                              float *by_parameters, float *by_in)
{
    size_t length = run->layer->in.length, width = run->layer->in.channels;
    const float *zeros = fog_arena_alloc(run->scratch, width, sizeof *zeros), *taps = run->parameters, *in = run->in;
    float least = run->layer->floor;
    memset(by_parameters, 0, TAPS * width * sizeof *by_parameters);
    for (size_t row = 0; row < run->n_rows; row++) {
        for (size_t at = 0; at < length; at++, in += width, by_out += width, by_in += width) {
            const float *before = at ? by_out - width : zeros, *after = at + 1 < length ? by_out + width : zeros;
#pragma omp simd
            for (size_t c = 0; c < width; c++) {
                float value = FOG_MAX(in[c], least), first = after[c], own = by_out[c], last = before[c];
                float by_value = taps[c] * first + taps[width + c] * own + taps[2 * width + c] * last;
                by_in[c] = value > least ? by_value : 0;
                by_parameters[c] += value * first;
                by_parameters[width + c] += value * own;
                by_parameters[2 * width + c] += value * last;
            }
        }
    }
}

struct fog_layer fog_layer_depthwise(struct fog_extent in, bool rectify)
{
    static const struct fog_layer_type type = {
        .start = depthwise_start, .forward = depthwise_forward, .backward = depthwise_backward};
    return (struct fog_layer){&type,
                              in,
                              .out = in,
                              .n_parameters = TAPS * in.channels,
                              .n_penalised = TAPS * in.channels,
                              .floor = rectify ? 0 : -INFINITY};
}
