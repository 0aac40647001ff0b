/* The parts of convolutions that reach across positions.  Dense layers mix the channels. */
#include "learn/layers/layer.h"

enum {
    TAPS = 3
};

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
    static const struct fog_layer_type type = {NULL, window_forward, window_backward};
    return (struct fog_layer){&type, in, .out = {(in.length + stride - 1) / stride, width * in.channels},
                              .stride = stride};
}

/* The parameters are each channel's tap for the position before, then those for its own, then for the one after. */
static void depthwise_start(const struct fog_layer *layer, float *parameters, struct fog_random *random)
{
    fog_start_uniform(parameters, layer->n_parameters, 1, random);
}

FOG_VECTORISED static void convolve(const struct fog_layer_run *run, const float *in, bool mirrored, float *out)
{
    size_t length = run->layer->in.length, width = run->layer->in.channels;
    const float *zeros = fog_arena_alloc(run->scratch, width, sizeof *zeros), *own = run->parameters + width;
    const float *first = mirrored ? own + width : own - width, *last = mirrored ? own - width : own + width;
    for (size_t row = 0; row < run->n_rows; row++) {
        for (size_t at = 0; at < length; at++, in += width, out += width) {
            const float *before = at ? in - width : zeros, *after = at + 1 < length ? in + width : zeros;
#pragma omp simd
            for (size_t c = 0; c < width; c++) {
                out[c] = first[c] * before[c] + own[c] * in[c] + last[c] * after[c];
            }
        }
    }
}

static void depthwise_forward(struct fog_layer_run *run)
{
    convolve(run, run->in, false, run->out);
}

FOG_VECTORISED static void depthwise_backward(const struct fog_layer_run *run, const float *by_out,
                                              float *by_parameters, float *by_in)
{
    size_t length = run->layer->in.length, width = run->layer->in.channels;
    const float *zeros = fog_arena_alloc(run->scratch, width, sizeof *zeros), *in = run->in;
    convolve(run, by_out, true, by_in);
    memset(by_parameters, 0, TAPS * width * sizeof *by_parameters);
    for (size_t row = 0; row < run->n_rows; row++) {
        for (size_t at = 0; at < length; at++, in += width, by_out += width) {
            const float *before = at ? in - width : zeros, *after = at + 1 < length ? in + width : zeros;
#pragma omp simd
            for (size_t c = 0; c < width; c++) {
                by_parameters[c] += by_out[c] * before[c];
                by_parameters[width + c] += by_out[c] * in[c];
                by_parameters[2 * width + c] += by_out[c] * after[c];
            }
        }
    }
}

struct fog_layer fog_layer_depthwise(struct fog_extent in)
{
    static const struct fog_layer_type type = {depthwise_start, depthwise_forward, depthwise_backward};
    return (struct fog_layer){&type, in, .out = in, .n_parameters = TAPS * in.channels,
                              .n_penalised = TAPS * in.channels};
}
