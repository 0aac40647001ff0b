/* Stacked bidirectional LSTMs that read a row as a few steps, each a run of its columns.  No step spans rows. */
#include "learn/deep/deep.h"

enum { LAYERS, HIDDEN, STEPS };

static void build(struct fog_deep *deep, size_t n_classes, struct fog_arena *arena)
{
    struct fog_net *net = &deep->net;
    fog_deep_embed(deep, FOG_MIN(deep->sizes[STEPS], deep->knots.shape.count), arena);
    for (size_t i = 0; i < deep->sizes[LAYERS]; i++) {
        fog_net_add(net, fog_layer_bilstm(fog_net_output(net), deep->sizes[HIDDEN]), arena);
    }
    fog_net_add(net, fog_layer_final_states(fog_net_output(net)), arena);
    fog_deep_drop_out(deep, arena);
    fog_net_add(net, fog_layer_dense(fog_net_output(net), n_classes), arena);
}

static const struct fog_design design = {build, fog_loss_cross_entropy, .shard_rows = 128, .tile_positions = 660};

const struct fog_method fog_method_bilstm = {
    .name = "bilstm",
    .kind = FOG_LEARNER,
    .summary = "stacked bidirectional LSTMs that read the row in 'steps' parts",
    .options = {FOG_WHOLE("layers", 1, 1, 8), FOG_WHOLE("hidden", 100, 1, 1024), FOG_WHOLE("steps", 3, 1, 64),
                FOG_DEEP_OPTION_LIST(3, 0.003, 0.04, 127)},
    .state_size = sizeof(struct fog_deep),
    .is_slow = true,
    .design = &design,
    .fit = fog_deep_fit,
    .pass = fog_deep_pass,
    .score = fog_deep_score,
};
