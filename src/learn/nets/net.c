#include "learn/nets/net.h"

void fog_net_branch(struct fog_net *net, size_t source, struct fog_layer layer, struct fog_arena *arena)
{
    struct fog_layer *layers = fog_arena_take(arena, net->n_layers + 1, sizeof *layers);
    for (size_t i = 0; i < net->n_layers; i++) {
        layers[i] = net->layers[i];
    }
    layer.offset = net->n_parameters;
    layer.source = source;
    net->n_parameters += layer.n_parameters;
    net->layers = layers;
    layers[net->n_layers++] = layer;
}

void fog_net_add(struct fog_net *net, struct fog_layer layer, struct fog_arena *arena)
{
    fog_net_branch(net, net->n_layers, layer, arena);
}

void fog_net_link(struct fog_net *net, size_t source)
{
    net->layers[net->n_layers - 1].link = source;
}

struct fog_extent fog_net_output(const struct fog_net *net)
{
    return net->layers[net->n_layers - 1].out;
}

struct fog_layer_run *fog_net_forward(const struct fog_net *net, const float *in, size_t n_rows,
                                      struct fog_random *training, struct fog_arena *scratch)
{
    struct fog_layer_run *runs = fog_arena_take(scratch, net->n_layers, sizeof *runs);
    for (size_t i = 0; i < net->n_layers; i++) {
        const struct fog_layer *layer = &net->layers[i];
        size_t count = n_rows * fog_extent_size(layer->out);
        runs[i] = (struct fog_layer_run){layer,
                                         net->parameters + layer->offset,
                                         n_rows,
                                         training,
                                         scratch,
                                         .in = layer->source ? runs[layer->source - 1].out : in,
                                         .out = fog_arena_take(scratch, count, sizeof(float))};
        layer->type->forward(&runs[i]);
        if (layer->link) {
            fog_add_scaled(runs[i].out, runs[layer->link - 1].out, 1, count);
        }
    }
    return runs;
}

/* An output that several layers read gets the sum of their gradients. */
static void deliver(float **total, float *gradient, size_t count)
{
    if (*total) {
        fog_add_scaled(*total, gradient, 1, count);
    } else {
        *total = gradient;
    }
}

void fog_net_backward(const struct fog_net *net, const struct fog_layer_run *runs, float *by_out,
                      struct fog_arena *scratch, float *by_parameters)
{
    float **by_outs = fog_arena_alloc(scratch, net->n_layers, sizeof *by_outs);
    by_outs[net->n_layers - 1] = by_out;
    for (size_t i = net->n_layers; i-- > 0;) {
        const struct fog_layer *layer = &net->layers[i];
        size_t count = runs[i].n_rows * fog_extent_size(layer->in);
        float *by_in = layer->source ? fog_arena_take(scratch, count, sizeof *by_in) : NULL;
        layer->type->backward(&runs[i], by_outs[i], by_parameters + layer->offset, by_in);
        if (layer->source) {
            deliver(&by_outs[layer->source - 1], by_in, count);
        }
        if (layer->link) {
            deliver(&by_outs[layer->link - 1], by_outs[i], runs[i].n_rows * fog_extent_size(layer->out));
        }
    }
}

void fog_net_score(const struct fog_net *net, const float *in, size_t n_rows, size_t tile_rows,
                   struct fog_arena *scratch, float *out)
{
    size_t n_in = fog_extent_size(net->layers[0].in), n_out = fog_extent_size(fog_net_output(net));
    for (size_t row = 0; row < n_rows; row += tile_rows) {
        struct fog_arena before = *scratch;
        size_t count = FOG_MIN(tile_rows, n_rows - row);
        const struct fog_layer_run *runs = fog_net_forward(net, in + row * n_in, count, NULL, scratch);
        memcpy(out + row * n_out, runs[net->n_layers - 1].out, count * n_out * sizeof *out);
        fog_arena_rewind(scratch, before);
    }
}
