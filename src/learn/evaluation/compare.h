/* Runs recipes over the same splits, and sets their scores side by side. */
#pragma once

#include "learn/evaluation/metrics.h"
#include "learn/evaluation/plan.h"
#include "learn/train.h"

/* A recipe, or else a CSV file of an outside method's predictions. */
struct fog_contender {
    const char *name;
    const struct fog_recipe *recipe;
    const char *predictions;
};

/* Returns {"protocol", "results", "differences", "audit"}, or NULL.  'training' gives all but the recipe.  With
 * 'curves', an array, each contender's are added to it. */
json_t *fog_compare(const struct fog_task *task, const struct fog_plan *plan, const struct fog_contender *contenders,
                    size_t n_contenders, struct fog_training training, json_t *curves, struct fog_error *err);
