#include <math.h>

#include "base/simd.h"
#include "learn/nets/matrix.h"
#include "learn/nets/net.h"

/* A dense layer's parameters are an n_in by n_out matrix, then a bias for each output.  They start as Glorot's. */
static void dense_start(const struct fog_layer *layer, float *parameters, struct fog_random *random)
{
    double bound = sqrt(6 / (double)(layer->n_in + layer->n_out));
    for (size_t i = 0; i < layer->n_penalised; i++) {
        parameters[i] = (float)((2 * fog_random_unit(random) - 1) * bound);
    }
}

static void dense_forward(const struct fog_layer_run *run)
{
    size_t n_in = run->layer->n_in, n_out = run->layer->n_out;
    for (size_t row = 0; row < run->n_rows; row++) {
        memcpy(run->out + row * n_out, run->parameters + n_in * n_out, n_out * sizeof *run->out);
    }
    if (run->training) {
        fog_matrix_multiply(FOG_AS_IS, run->n_rows, n_out, n_in, run->in, run->parameters, 1, run->out);
    } else {
        fog_matrix_apply(run->n_rows, n_out, n_in, run->in, run->parameters, run->out);
    }
}

FOG_VECTORISED static void sum_rows(const float *restrict rows, size_t n_rows, size_t width, float *restrict sums)
{
    memset(sums, 0, width * sizeof *sums);
    for (size_t row = 0; row < n_rows; row++) {
        for (size_t j = 0; j < width; j++) {
            sums[j] += rows[row * width + j];
        }
    }
}

static void dense_backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in)
{
    size_t n_in = run->layer->n_in, n_out = run->layer->n_out;
    fog_matrix_multiply(FOG_TRANSPOSE_A, n_in, n_out, run->n_rows, run->in, by_out, 0, by_parameters);
    sum_rows(by_out, run->n_rows, n_out, by_parameters + n_in * n_out);
    if (by_in) {
        fog_matrix_multiply(FOG_TRANSPOSE_B, run->n_rows, n_in, n_out, by_out, run->parameters, 0, by_in);
    }
}

struct fog_layer fog_layer_dense(size_t n_in, size_t n_out)
{
    static const struct fog_layer_type type = {dense_start, dense_forward, dense_backward};
    return (struct fog_layer){&type, n_in, n_out, .n_parameters = (n_in + 1) * n_out, .n_penalised = n_in * n_out};
}

FOG_VECTORISED static void gate(const float *restrict gates, const float *restrict values, size_t count,
                                float *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        float value = values[i];
        out[i] = gates[i] > 0 ? value : 0;
    }
}

static void relu_forward(const struct fog_layer_run *run)
{
    gate(run->in, run->in, run->n_rows * run->layer->n_in, run->out);
}

static void relu_backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in)
{
    (void)by_parameters;
    if (by_in) {
        gate(run->in, by_out, run->n_rows * run->layer->n_in, by_in);
    }
}

struct fog_layer fog_layer_relu(size_t width)
{
    static const struct fog_layer_type type = {NULL, relu_forward, relu_backward};
    return (struct fog_layer){&type, .n_in = width, .n_out = width};
}
