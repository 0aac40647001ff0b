#include "learn/deep/deep.h"

void fog_deep_embed(struct fog_deep *deep, size_t length, struct fog_arena *arena)
{
    fog_net_add(&deep->net, fog_layer_embedding(deep->knots.shape.count, deep->knots.slots, FOG_DEEP_CHANNELS, length),
                arena);
}

void fog_deep_drop_out(struct fog_deep *deep, struct fog_arena *arena)
{
    if (deep->dropout > 0) {
        fog_net_add(&deep->net, fog_layer_dropout(fog_net_output(&deep->net), deep->dropout), arena);
    }
}

/* Flow tables are full of copies, which teach a net little.  n copies become √n rows that share their weight: fewer
 * rows, and yet none so heavy that it swamps its batch. */
static struct fog_rows thin_copies(const struct fog_rows *rows, struct fog_arena *scratch)
{
    struct fog_rows merged = fog_rows_merge(rows, scratch);
    size_t count = 0, room = 2 * rows->frame.n_rows;
    uint32_t *picked = fog_arena_take(scratch, room, sizeof *picked);
    float *weights = fog_arena_take(scratch, room, sizeof *weights);
    double total = 0;
    for (size_t row = 0; row < merged.frame.n_rows; row++) {
        total += merged.weights[row];
    }
    for (size_t row = 0; row < merged.frame.n_rows; row++) {
        double weight = merged.weights[row] * (double)rows->frame.n_rows / total;
        size_t copies = (size_t)fmax(sqrt(weight), 1);
        for (size_t i = 0; i < copies; i++, count++) {
            picked[count] = row;
            weights[count] = (float)(weight / (double)copies);
        }
    }
    for (size_t i = 0; i < count; i++) {
        weights[i] *= (float)count / (float)rows->frame.n_rows;
    }
    struct fog_rows thinned = fog_rows_pick(&merged, (struct fog_subset){picked, count}, scratch);
    thinned.weights = weights;
    return thinned;
}

bool fog_deep_fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                  const struct fog_fitting *fitting)
{
    struct fog_deep *deep = stage->state;
    const struct fog_design *design = stage->method->design;
    const double *options = recipe->options;
    struct fog_rows thinned = thin_copies(rows, fitting->scratch);
    for (size_t i = 0; i < FOG_DEEP_SIZES; i++) {
        deep->sizes[i] = (size_t)options[i];
    }
    deep->dropout = (float)options[FOG_DEEP_DROPOUT];
    deep->knots = fog_knots_fit(&thinned, (size_t)options[FOG_DEEP_KNOTS] + 1, fitting->arena);
    design->build(deep, stage->n_classes, fitting->arena);
    struct fog_schedule schedule = {
        stage->method->name,
        design->loss,
        .epochs = (size_t)options[FOG_DEEP_EPOCHS],
        .batch = (size_t)options[FOG_DEEP_BATCH],
        .rate = options[FOG_DEEP_RATE],
        .validation = options[FOG_DEEP_VALIDATION],
        .warm_up = 0.05,
        .least_rounds = 10,
        .shard_rows = design->shard_rows,
    };
    const float *places = fog_knots_places(&deep->knots, thinned.frame, fitting->scratch);
    return fog_net_train(&deep->net, &schedule, places, &thinned, fitting);
}

void fog_deep_pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct fog_deep *deep = stage->state;
    const struct fog_design *design = stage->method->design;
    for (size_t i = 0; i < FOG_DEEP_SIZES; i++) {
        const struct fog_option *option = &stage->method->options[i];
        fog_archive_count(archive, &deep->sizes[i], (size_t)option->most);
        fog_archive_check(archive, (double)deep->sizes[i] >= option->least);
    }
    fog_knots_pass(&deep->knots, stage->in, archive);
    if (fog_archive_loading(archive) && !archive->damaged) {
        design->build(deep, stage->n_classes, archive->arena);
    }
    deep->net.parameters = fog_archive_floats(archive, deep->net.parameters, deep->net.n_parameters);
}

void fog_deep_score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    const struct fog_deep *deep = stage->state;
    const struct fog_design *design = stage->method->design;
    size_t tile_rows = FOG_MAX(design->tile_positions / deep->net.layers[0].out.length, 1);
    fog_net_score(&deep->net, fog_knots_places(&deep->knots, in, scratch), in.n_rows, tile_rows, scratch, probs);
    fog_softmax(probs, in.n_rows, stage->n_classes);
}
