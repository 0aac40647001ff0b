/* Fits a recipe to a spread table, a stage at a time.
 *
 *     a stage that is fitted from sums    every share's sums are added: the result is one machine's
 *     any other step or selector          is fitted to the first share, for all of them
 *     any other learner                   is fitted to each of the first few shares, and these vote
 *
 * A table that one worker can hold is one share, and gives the very model that one machine would. */
#pragma once

#include "cluster/spread.h"

/* Returns a model that the caller frees, or NULL.  Adds "findings", "shares", "voters" and "unused_rows" to 'facts'.
 * With 'data', sets that to fog_describe_data() of the first share. */
struct fog_model *fog_spread_train(struct fog_spread_table *spread, struct fog_task *task,
                                   const struct fog_training *training, json_t *facts, json_t **data,
                                   struct fog_error *err);

bool fog_work_fit(struct fog_work *work, struct fog_error *err);
