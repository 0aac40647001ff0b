/* What the deep learners share.  Each begins with an embedding of the columns, and says only how its net goes on. */
#pragma once

#include "learn/deep/knots.h"
#include "learn/nets/trainer.h"

enum {
    FOG_DEEP_SIZES = 3,   /* Every deep learner's first options are the sizes of its net, which its model keeps. */
    FOG_DEEP_CHANNELS = 8 /* Of each column's embedding. */
};

/* Then come these. */
enum {
    FOG_DEEP_EPOCHS = FOG_DEEP_SIZES,
    FOG_DEEP_RATE,
    FOG_DEEP_BATCH,
    FOG_DEEP_DROPOUT,
    FOG_DEEP_VALIDATION,
    FOG_DEEP_KNOTS,
    FOG_DEEP_OPTIONS
};
/* clang-format off */
#define FOG_DEEP_OPTION_LIST(epochs, rate, validation, knots) \
    FOG_WHOLE("epochs", epochs, 1, 100000), FOG_REAL("rate", rate, 1e-6, 1), FOG_WHOLE("batch", 256, 2, 4096), \
    FOG_REAL("dropout", 0.15, 0, 0.9), FOG_REAL("validation", validation, 0, 0.5), \
    FOG_WHOLE("knots", knots, 2, FOG_MOST_SLOTS - 1)
/* clang-format on */

struct fog_deep {
    size_t sizes[FOG_DEEP_SIZES];
    float dropout; /* Only while training. */
    struct fog_knots knots;
    struct fog_net net;
};

/* A deep method's 'design'. */
struct fog_design {
    /* Adds the layers to 'deep->net'. */
    void (*build)(struct fog_deep *deep, size_t n_classes, struct fog_arena *arena);
    fog_loss *loss;
    size_t shard_rows;     /* That go through the net together in training. */
    size_t tile_positions; /* Likewise in scoring: rows, times the embedding's length. */
};

/* Adds the first layer, which shares out the columns among 'length' positions. */
void fog_deep_embed(struct fog_deep *deep, size_t length, struct fog_arena *arena);
void fog_deep_drop_out(struct fog_deep *deep, struct fog_arena *arena);

/* For a stage whose state begins with a struct fog_deep.  fog_deep_score() is for a net that ends in logits. */
bool fog_deep_fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                  const struct fog_fitting *fitting);
void fog_deep_pass(struct fog_stage *stage, struct fog_archive *archive);
void fog_deep_score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs);
