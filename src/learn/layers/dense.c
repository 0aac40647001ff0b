/* The parameters are a matrix from input to output channels, then a bias for each output.  They start as Glorot's. */
#include <math.h>

#include "learn/layers/layer.h"
#include "learn/nets/matrix.h"

static void start(const struct fog_layer *layer, float *parameters, struct fog_random *random)
{
    double bound = sqrt(6 / (double)(layer->in.channels + layer->out.channels));
    fog_start_uniform(parameters, layer->n_penalised, bound, random);
}

static bool has_bias(const struct fog_layer *layer)
{
    return layer->n_parameters > layer->n_penalised;
}

static bool fold(const struct fog_layer_run *run, struct fog_finish *finish)
{
    finish->shifts = has_bias(run->layer) ? run->parameters + run->layer->n_penalised : NULL;
    return true;
}

static void forward(struct fog_layer_run *run)
{
    const struct fog_layer *layer = run->layer;
    fog_layer_multiply(run, run->n_rows * layer->in.length, layer->out.channels, layer->in.channels, run->in,
                       run->parameters, run->finish, run->out);
}

static void backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in)
{
    size_t n_in = run->layer->in.channels, n_out = run->layer->out.channels;
    size_t count = run->n_rows * run->layer->in.length;
    fog_matrix_multiply(FOG_TRANSPOSE_A, n_in, n_out, count, run->in, by_out, 0, by_parameters);
    if (has_bias(run->layer)) {
        fog_sum_rows(by_out, count, n_out, by_parameters + n_in * n_out);
    }
    if (by_in) {
        fog_matrix_multiply(FOG_TRANSPOSE_B, count, n_in, n_out, by_out, run->parameters, 0, by_in);
    }
}

struct fog_layer fog_layer_dense(struct fog_extent in, size_t channels)
{
    static const struct fog_layer_type type = {
        .start = start, .forward = forward, .backward = backward, .fold = fold, .is_product = true};
    return (struct fog_layer){&type, in, .out = {in.length, channels}, .n_parameters = (in.channels + 1) * channels,
                              .n_penalised = in.channels * channels};
}

struct fog_layer fog_layer_linear(struct fog_extent in, size_t channels)
{
    struct fog_layer layer = fog_layer_dense(in, channels);
    layer.n_parameters = layer.n_penalised;
    return layer;
}
