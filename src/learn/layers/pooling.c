/* Layers that shorten a row. */
#include "learn/layers/layer.h"

/* How far from a pair's first position its second lies.  An odd position at the end pairs with itself. */
FOG_INLINE size_t to_partner(struct fog_extent in, size_t at)
{
    return at + 1 < in.length ? in.channels : 0;
}

FOG_VECTORISED static void max_forward(struct fog_layer_run *run)
{
    struct fog_extent extent = run->layer->in;
    float *out = run->out;
    for (size_t row = 0; row < run->n_rows; row++) {
        for (size_t at = 0; at < extent.length; at += 2, out += extent.channels) {
            const float *first = run->in + (row * extent.length + at) * extent.channels;
            const float *second = first + to_partner(extent, at);
#pragma omp simd
            for (size_t c = 0; c < extent.channels; c++) {
                out[c] = FOG_MAX(first[c], second[c]);
            }
        }
    }
}

FOG_VECTORISED static void max_backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters,
                                        float *by_in)
{
    (void)by_parameters;
    struct fog_extent extent = run->layer->in;
    for (size_t row = 0; row < run->n_rows; row++) {
        for (size_t at = 0; at < extent.length; at += 2, by_out += extent.channels) {
            size_t first = (row * extent.length + at) * extent.channels, second = first + to_partner(extent, at);
#pragma omp simd
            for (size_t c = 0; c < extent.channels; c++) {
                float whole = by_out[c], to_second = run->in[second + c] > run->in[first + c] ? whole : 0;
                by_in[second + c] = to_second;
                by_in[first + c] = whole - to_second;
            }
        }
    }
}

struct fog_layer fog_layer_max_pool(struct fog_extent in)
{
    static const struct fog_layer_type type = {.forward = max_forward, .backward = max_backward};
    return (struct fog_layer){&type, in, .out = {(in.length + 1) / 2, in.channels}};
}

static void mean_forward(struct fog_layer_run *run)
{
    size_t length = run->layer->in.length, width = run->layer->in.channels;
    memset(run->out, 0, run->n_rows * width * sizeof *run->out);
    for (size_t i = 0; i < run->n_rows * length; i++) {
        fog_add_scaled(run->out + i / length * width, run->in + i * width, 1 / (float)length, width);
    }
}

static void mean_backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in)
{
    (void)by_parameters;
    size_t length = run->layer->in.length, width = run->layer->in.channels;
    for (size_t row = 0; row < run->n_rows; row++, by_in += length * width) {
        memset(by_in, 0, width * sizeof *by_in);
        fog_add_scaled(by_in, by_out + row * width, 1 / (float)length, width);
        fog_repeat_row(by_in, length - 1, width, by_in + width);
    }
}

struct fog_layer fog_layer_mean_pool(struct fog_extent in)
{
    static const struct fog_layer_type type = {.forward = mean_forward, .backward = mean_backward};
    return (struct fog_layer){&type, in, .out = {1, in.channels}};
}
