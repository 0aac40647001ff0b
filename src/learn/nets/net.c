#include "learn/nets/net.h"

void fog_net_branch(struct fog_net *net, size_t source, struct fog_layer layer, struct fog_arena *arena)
{
    struct fog_layer *layers = fog_arena_take(arena, net->n_layers + 1, sizeof *layers);
    for (size_t i = 0; i < net->n_layers; i++) {
        layers[i] = net->layers[i];
    }
    layer.offset = net->n_parameters;
    layer.source = source;
    if (source) {
        layers[source - 1].last_reader = net->n_layers;
    }
    net->widest = FOG_MAX(net->widest, fog_extent_size(layer.out));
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
    net->layers[source - 1].last_reader = net->n_layers - 1;
}

struct fog_extent fog_net_output(const struct fog_net *net)
{
    return net->layers[net->n_layers - 1].out;
}

/* Batches that are no longer needed.  The last one back is the first one out, since it is still in the cache. */
struct spares {
    float **batches;
    size_t count, size;
    struct fog_arena *arena;
};

static struct spares new_spares(const struct fog_net *net, size_t n_rows, struct fog_arena *arena)
{
    return (struct spares){fog_arena_take(arena, net->n_layers, sizeof(float *)), 0, n_rows * net->widest, arena};
}

static float *take(struct spares *spares)
{
    return spares->count ? spares->batches[--spares->count]
                         : fog_arena_take(spares->arena, spares->size, sizeof(float));
}

static void release_input(struct spares *spares, const struct fog_layer_run *runs, size_t source, size_t reader)
{
    if (source && runs[source - 1].layer->last_reader == reader) {
        spares->batches[spares->count++] = runs[source - 1].out;
    }
}

/* Whether the layer after the 'i'th alone reads its output, and so may be folded into it. */
static bool feeds_only_next(const struct fog_net *net, size_t i)
{
    const struct fog_layer *layer = &net->layers[i], *next = layer + 1;
    return i + 1 < net->n_layers && !layer->link && layer->last_reader == i + 1 && next->source == i + 1 &&
           next->link != i + 1;
}

/* Folds what it can into the product that is the 'first' layer, and returns the last of those layers. */
static size_t fold_layers(const struct fog_net *net, struct fog_layer_run *runs, size_t first)
{
    struct fog_finish *finish = &runs[first].finish;
    size_t last = first;
    runs[first].layer->type->fold(&runs[first], finish);
    while (!runs->training && feeds_only_next(net, last)) {
        const struct fog_layer_type *next = net->layers[last + 1].type;
        if (next->is_product || !next->fold || !next->fold(&runs[last + 1], finish)) {
            break;
        }
        last++;
    }
    return last;
}

struct fog_layer_run *fog_net_forward(const struct fog_net *net, const float *in, size_t n_rows,
                                      struct fog_random *training, struct fog_arena *scratch)
{
    struct fog_layer_run *runs = fog_arena_take(scratch, net->n_layers, sizeof *runs);
    for (size_t i = 0; i < net->n_layers; i++) {
        runs[i] = (struct fog_layer_run){&net->layers[i], net->parameters + net->layers[i].offset, n_rows, training,
                                         .scratch = scratch};
    }
    struct spares spares = new_spares(net, n_rows, scratch);
    for (size_t first = 0, last; first < net->n_layers; first = last + 1) {
        struct fog_layer_run *run = &runs[first];
        const struct fog_layer *layer = run->layer;
        last = layer->type->is_product ? fold_layers(net, runs, first) : first;
        size_t count = n_rows * fog_extent_size(layer->out), link = net->layers[last].link;
        run->in = layer->source ? runs[layer->source - 1].out : in;
        run->out = runs[last].out = training ? fog_arena_take(scratch, count, sizeof(float)) : take(&spares);
        run->finish.added = link && layer->type->is_product && !training ? runs[link - 1].out : NULL;
        layer->type->forward(run);
        if (link && !run->finish.added) {
            fog_add_scaled(run->out, runs[link - 1].out, 1, count);
        }
        if (!training) {
            release_input(&spares, runs, link == layer->source && first == last ? 0 : link, last);
            release_input(&spares, runs, layer->source, first);
        }
    }
    return runs;
}

/* Hands on a gradient by the output of the first 'count' layers.  An output that several read gets their sum. */
static void deliver(const struct fog_layer_run *runs, float **by_outs, size_t count, float *gradient,
                    struct spares *spares)
{
    if (count && !by_outs[count - 1]) {
        by_outs[count - 1] = gradient;
        return;
    }
    if (count) {
        fog_add_scaled(by_outs[count - 1], gradient, 1, runs->n_rows * fog_extent_size(runs[count - 1].layer->out));
    }
    spares->batches[spares->count++] = gradient;
}

void fog_net_backward(const struct fog_net *net, const struct fog_layer_run *runs, const float *by_out,
                      struct fog_arena *scratch, float *by_parameters)
{
    struct spares spares = new_spares(net, runs->n_rows, scratch);
    float **by_outs = fog_arena_alloc(scratch, net->n_layers, sizeof *by_outs);
    size_t size = runs->n_rows * fog_extent_size(fog_net_output(net)) * sizeof *by_out;
    by_outs[net->n_layers - 1] = memcpy(take(&spares), by_out, size);
    for (size_t i = net->n_layers; i-- > 0;) {
        const struct fog_layer *layer = &net->layers[i];
        float *by_in = layer->source ? take(&spares) : NULL;
        layer->type->backward(&runs[i], by_outs[i], by_parameters + layer->offset, by_in);
        if (layer->source) {
            deliver(runs, by_outs, layer->source, by_in, &spares);
        }
        deliver(runs, by_outs, layer->link, by_outs[i], &spares);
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
