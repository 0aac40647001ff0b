/* Cyborg's classifier: dense layers make primary capsules, routing makes a capsule for each class, and a Markov step
 * reconciles their lengths with the class priors and with the row's neighbours. */
#include "learn/deep/deep.h"
#include "learn/deep/markov.h"
#include "learn/nets/encoder.h"

enum { HIDDEN, LAYERS, ROUTINGS, TAU = FOG_DEEP_OPTIONS, NEIGHBOURS, PRIOR_ROUNDS };

enum {
    SAMPLE_ROWS = 20000 /* That the Markov step is fitted to. */
};

struct rmml {
    struct fog_deep deep;
    struct fog_markov markov;
};

static void build(struct fog_deep *deep, size_t n_classes, struct fog_arena *arena)
{
    struct fog_net *net = &deep->net;
    struct fog_layer capsules = fog_layer_capsules(n_classes, deep->sizes[ROUTINGS]);
    fog_deep_embed(deep, 1, arena);
    for (size_t i = 0; i < deep->sizes[LAYERS]; i++) {
        fog_net_add(net, fog_layer_dense(fog_net_output(net), deep->sizes[HIDDEN]), arena);
        fog_net_add(net, fog_layer_relu(fog_net_output(net)), arena);
    }
    fog_deep_drop_out(deep, arena);
    fog_net_add(net, fog_layer_dense(fog_net_output(net), fog_extent_size(capsules.in)), arena);
    fog_net_add(net, capsules, arena);
    fog_net_add(net, fog_layer_lengths(capsules.out), arena);
}

static const struct fog_design design = {build, fog_loss_margin, .shard_rows = 128, .tile_positions = FOG_TILE_ROWS};

/* Writes the probabilities before the Markov step, and returns the rows' class capsules. */
static const float *run_net(const struct rmml *rmml, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    struct fog_net body = rmml->deep.net;
    struct fog_layer lengths = body.layers[--body.n_layers];
    float *capsules = fog_arena_take(scratch, in.n_rows * rmml->markov.width, sizeof *capsules);
    fog_net_score(&body, fog_knots_places(&rmml->deep.knots, in, scratch), in.n_rows, FOG_TILE_ROWS, scratch, capsules);
    lengths.type->forward(&(struct fog_layer_run){&lengths, .n_rows = in.n_rows, .in = capsules, .out = probs});
    fog_margin_probabilities(probs, in.n_rows, rmml->markov.n_classes);
    return capsules;
}

static struct rmml *sized_state(struct fog_stage *stage)
{
    struct rmml *rmml = stage->state;
    rmml->markov.n_classes = stage->n_classes;
    rmml->markov.width = stage->n_classes * FOG_CAPSULE_SIZE;
    return rmml;
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    if (!fog_deep_fit(stage, recipe, rows, fitting)) {
        return false;
    }
    struct rmml *rmml = sized_state(stage);
    rmml->markov.tau = (float)recipe->options[TAU];
    rmml->markov.neighbours = (size_t)recipe->options[NEIGHBOURS];
    struct fog_random random = fog_random_start(fitting->seed, 0);
    struct fog_rows sample = fog_rows_sample(rows, SAMPLE_ROWS, &random, fitting->scratch);
    float *probs = fog_arena_take(fitting->scratch, sample.frame.n_rows * stage->n_classes, sizeof *probs);
    const float *capsules = run_net(rmml, sample.frame, fitting->scratch, probs);
    fog_markov_fit(&rmml->markov, &sample, capsules, probs, (size_t)recipe->options[PRIOR_ROUNDS], fitting);
    return true;
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    fog_deep_pass(stage, archive);
    fog_markov_pass(&sized_state(stage)->markov, archive);
}

static void score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    const struct rmml *rmml = stage->state;
    fog_markov_apply(&rmml->markov, run_net(rmml, in, scratch, probs), in.n_rows, scratch, probs);
}

const struct fog_method fog_method_rmml = {
    .name = "rmml",
    .kind = FOG_LEARNER,
    .summary = "capsules with routing, then a Markov step, which tau=0, prior_rounds=0 leaves out",
    .options = {FOG_WHOLE("hidden", 128, 1, 4096), FOG_WHOLE("layers", 1, 0, 8), FOG_WHOLE("routings", 3, 1, 8),
                FOG_DEEP_OPTION_LIST(10, 0.005, 0.08, 48), FOG_REAL("tau", 0.05, 0, 1),
                FOG_WHOLE("neighbours", 8, 1, FOG_MOST_NEIGHBOURS), FOG_WHOLE("prior_rounds", 3, 0, 100)},
    .state_size = sizeof(struct rmml),
    .is_slow = true,
    .design = &design,
    .fit = fit,
    .pass = pass,
    .score = score,
};
