#include "learn/nets/net.h"

void fog_net_add(struct fog_net *net, struct fog_layer layer, struct fog_arena *arena)
{
    struct fog_layer *layers = fog_arena_take(arena, net->n_layers + 1, sizeof *layers);
    for (size_t i = 0; i < net->n_layers; i++) {
        layers[i] = net->layers[i];
    }
    layer.offset = net->n_parameters;
    net->n_parameters += layer.n_parameters;
    net->layers = layers;
    layers[net->n_layers++] = layer;
}

struct fog_layer_run *fog_net_forward(const struct fog_net *net, const float *in, size_t n_rows, bool training,
                                      struct fog_arena *scratch)
{
    struct fog_layer_run *runs = fog_arena_take(scratch, net->n_layers, sizeof *runs);
    for (size_t i = 0; i < net->n_layers; in = runs[i++].out) {
        const struct fog_layer *layer = &net->layers[i];
        runs[i] = (struct fog_layer_run){layer,  net->parameters + layer->offset,
                                         n_rows, training,
                                         in,     fog_arena_take(scratch, n_rows * layer->n_out, sizeof(float))};
        layer->type->forward(&runs[i]);
    }
    return runs;
}

void fog_net_backward(const struct fog_net *net, const struct fog_layer_run *runs, const float *by_out,
                      struct fog_arena *scratch, float *by_parameters)
{
    for (size_t i = net->n_layers; i-- > 0;) {
        const struct fog_layer *layer = &net->layers[i];
        float *by_in = i ? fog_arena_take(scratch, runs[i].n_rows * layer->n_in, sizeof *by_in) : NULL;
        layer->type->backward(&runs[i], by_out, by_parameters + layer->offset, by_in);
        by_out = by_in;
    }
}
