/* Runs recipes over the same splits, and sets their scores side by side. */
#pragma once

#include "learn/evaluation/metrics.h"
#include "learn/evaluation/plan.h"
#include "learn/train.h"

/* What a recipe made of the test rows of one run: a fold of a repeat. */
struct fog_run {
    json_t *facts; /* The model's description, with its times. */
    size_t n_rows;
    uint8_t *predicted;
    float *probs;
};

/* Fills 'result' in 'arena'.  The caller owns its 'facts'. */
bool fog_compare_run(const struct fog_task *task, const struct fog_plan *plan, size_t run, struct fog_training training,
                     struct fog_arena *arena, struct fog_run *result, struct fog_error *err);

/* A recipe, or else a CSV file of an outside method's predictions. */
struct fog_contender {
    const char *name;
    const struct fog_recipe *recipe;
    const char *predictions;
    const struct fog_run *runs; /* The recipe's, if they were made elsewhere; or NULL. */
};

/* Returns {"protocol", "results", "differences", "audit"}, or NULL.  'training' gives all but the recipe.  With
 * 'curves', an array, each contender's are added to it. */
json_t *fog_compare(const struct fog_task *task, const struct fog_plan *plan, const struct fog_contender *contenders,
                    size_t n_contenders, struct fog_training training, json_t *curves, struct fog_error *err);
