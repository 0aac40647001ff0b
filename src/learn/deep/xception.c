/* Chollet's Xception in one dimension, along the columns of a row.  With the usual width of 128:
 *
 *     entry    convolution 32 at stride 2, convolution 64; two separable 128 and pooling, with a projected link
 *     middle   blocks of three separable 128, each block with a link
 *     exit     separable 256, the mean over positions, dropout, a dense layer
 */
#include "learn/deep/deep.h"

enum { MIDDLE, WIDTH, STRIDE };

static void add_relu(struct fog_net *net, struct fog_arena *arena)
{
    fog_net_add(net, fog_layer_relu(fog_net_output(net)), arena);
}

static void add_pointwise(struct fog_net *net, size_t channels, struct fog_arena *arena)
{
    fog_net_add(net, fog_layer_linear(fog_net_output(net), channels), arena);
    fog_net_add(net, fog_layer_normalise(fog_net_output(net)), arena);
}

static void add_convolution(struct fog_net *net, size_t channels, size_t stride, struct fog_arena *arena)
{
    fog_net_add(net, fog_layer_window(fog_net_output(net), 3, stride), arena);
    add_pointwise(net, channels, arena);
    add_relu(net, arena);
}

static void add_separable(struct fog_net *net, bool rectify, size_t channels, struct fog_arena *arena)
{
    fog_net_add(net, fog_layer_depthwise(fog_net_output(net), rectify), arena);
    add_pointwise(net, channels, arena);
}

static void add_entry_flow(struct fog_net *net, size_t width, size_t stride, struct fog_arena *arena)
{
    add_convolution(net, width / 4, stride, arena);
    add_convolution(net, width / 2, 1, arena);
    size_t fork = net->n_layers;
    struct fog_extent at_fork = fog_net_output(net);
    add_separable(net, false, width, arena);
    add_separable(net, true, width, arena);
    fog_net_add(net, fog_layer_max_pool(fog_net_output(net)), arena);
    size_t pooled = net->n_layers;
    fog_net_branch(net, fork, fog_layer_window(at_fork, 1, 2), arena);
    add_pointwise(net, width, arena);
    fog_net_link(net, pooled);
}

static void build(struct fog_deep *deep, size_t n_classes, struct fog_arena *arena)
{
    struct fog_net *net = &deep->net;
    size_t width = deep->sizes[WIDTH];
    fog_deep_embed(deep, deep->knots.shape.count, arena);
    add_entry_flow(net, width, deep->sizes[STRIDE], arena);
    for (size_t block = 0; block < deep->sizes[MIDDLE]; block++) {
        size_t fork = net->n_layers;
        for (int i = 0; i < 3; i++) {
            add_separable(net, true, width, arena);
        }
        fog_net_link(net, fork);
    }
    add_separable(net, false, 2 * width, arena);
    add_relu(net, arena);
    fog_net_add(net, fog_layer_mean_pool(fog_net_output(net)), arena);
    fog_deep_drop_out(deep, arena);
    fog_net_add(net, fog_layer_dense(fog_net_output(net), n_classes), arena);
}

static const struct fog_design design = {build, fog_loss_cross_entropy, .shard_rows = 32, .tile_positions = 960};

const struct fog_method fog_method_xception = {
    .name = "xception",
    .kind = FOG_LEARNER,
    .summary = "separable convolutions along the row, with 'middle' residual blocks of 'width' channels",
    .options = {FOG_WHOLE("middle", 2, 0, 16), FOG_WHOLE("width", 128, 4, 1024), FOG_WHOLE("stride", 2, 1, 3),
                FOG_DEEP_OPTION_LIST(4, 0.005, 0.04, 127)},
    .state_size = sizeof(struct fog_deep),
    .is_slow = true,
    .design = &design,
    .fit = fog_deep_fit,
    .pass = fog_deep_pass,
    .score = fog_deep_score,
};
