/* Layers that let each value through or not: ReLU by its sign, dropout by chance. */
#include "learn/layers/layer.h"

static size_t count_of(const struct fog_layer_run *run)
{
    return run->n_rows * fog_extent_size(run->layer->in);
}

FOG_VECTORISED static void gate(const float *restrict gates, const float *restrict values, float times, size_t count,
                                float *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        float value = values[i] * times;
        out[i] = gates[i] > 0 ? value : 0;
    }
}

static void relu_forward(struct fog_layer_run *run)
{
    gate(run->in, run->in, 1, count_of(run), run->out);
}

static void relu_backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in)
{
    (void)by_parameters;
    gate(run->in, by_out, 1, count_of(run), by_in);
}

static bool relu_fold(const struct fog_layer_run *run, struct fog_finish *finish)
{
    (void)run;
    finish->rectify = true;
    return true;
}

struct fog_layer fog_layer_relu(struct fog_extent in)
{
    static const struct fog_layer_type type = {.forward = relu_forward, .backward = relu_backward, .fold = relu_fold};
    return (struct fog_layer){&type, in, .out = in};
}

static void dropout_forward(struct fog_layer_run *run)
{
    size_t count = count_of(run);
    if (!run->training) {
        memcpy(run->out, run->in, count * sizeof *run->out);
        return;
    }
    float *gates = run->kept = fog_arena_take(run->scratch, count, sizeof *gates);
    for (size_t i = 0; i < count; i++) {
        gates[i] = (float)fog_random_unit(run->training) - run->layer->share;
    }
    gate(gates, run->in, 1 / (1 - run->layer->share), count, run->out);
}

static void dropout_backward(const struct fog_layer_run *run, const float *by_out, float *by_parameters, float *by_in)
{
    (void)by_parameters;
    gate(run->kept, by_out, 1 / (1 - run->layer->share), count_of(run), by_in);
}

struct fog_layer fog_layer_dropout(struct fog_extent in, float share)
{
    static const struct fog_layer_type type = {.forward = dropout_forward, .backward = dropout_backward};
    return (struct fog_layer){&type, in, .out = in, .share = share};
}
