/* Shapley values for any model, estimated as in Štrumbelj and Kononenko's "An efficient explanation of individual
 * classifications using game theory" (2010).  A path turns a reference into the row, one input at a time in a random
 * order, and credits each input with the change in the score, which is in log-odds. */
#pragma once

#include "learn/explain/explainer.h"

struct fog_sampled_shapley;

const struct fog_sampled_shapley *fog_sampled_shapley_new(const struct fog_model *model, struct fog_arena *arena);
void fog_sampled_shapley_add(const struct fog_sampled_shapley *shapley, const float *row, struct fog_contrast contrast,
                             struct fog_arena *scratch, double *contributions);
