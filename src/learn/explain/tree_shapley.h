/* Exact Shapley values for trees: the interventional TreeSHAP of Lundberg and others, "From local explanations to
 * global understanding with explainable AI for trees" (2020), here for many rows and references in one walk.  The score
 * is in log-odds for boosted trees, and in probability for the others. */
#pragma once

#include "learn/explain/explainer.h"

struct fog_tree_shapley;

/* NULL unless the model's learner is made of trees, each column that it reads comes from one input, and no path tests
 * more than 64 inputs. */
const struct fog_tree_shapley *fog_tree_shapley_new(const struct fog_model *model, struct fog_arena *arena);
void fog_tree_shapley_add(const struct fog_tree_shapley *shapley, const float *rows, size_t count,
                          struct fog_contrast contrast, struct fog_arena *scratch, double *contributions);
