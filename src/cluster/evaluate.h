/* Scoring on a cluster: a model over the parts of a table, and recipes and folds as tasks. */
#pragma once

#include "cluster/spread.h"
#include "learn/evaluation/compare.h"

/* Surveys the model's columns and, unless it is NULL, 'target'.  Returns the binding, or NULL. */
const size_t *fog_spread_read_for_model(struct fog_spread_table *spread, const char *operand,
                                        const struct fog_model *model, const char *target, struct fog_table *table,
                                        struct fog_error *err);
/* Labels the spread as the model was.  Returns fog_score_sums() over all its rows, in its arena; or NULL. */
double *fog_spread_score(struct fog_spread_table *spread, const struct fog_model *model, struct fog_error *err);
/* After that: brings a sample of the rows, or all of them, into its table.  Returns their classes, or NULL. */
uint8_t *fog_spread_sample(struct fog_spread_table *spread, size_t n_features, uint64_t seed, struct fog_error *err);

/* Gives the task of fog_spread_read_task() all its rows and labels, if a worker can hold them. */
bool fog_spread_gather_task(struct fog_spread_table *spread, struct fog_task *task, struct fog_error *err);
/* As fog_compare(), with a task for each run of each recipe. */
json_t *fog_cluster_compare(struct fog_cluster *cluster, const struct fog_task *task, const struct fog_plan *plan,
                            struct fog_contender *contenders, size_t n_contenders, struct fog_training training,
                            json_t *curves, struct fog_error *err);

bool fog_work_score(struct fog_work *work, struct fog_error *err);
bool fog_work_compare(struct fog_work *work, struct fog_error *err);
