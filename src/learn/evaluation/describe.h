/* Tables and models as JSON, for 'inspect' and for reports. */
#pragma once

#include "learn/evaluation/metrics.h"
#include "table/task.h"

/* Its size, hash, classes and columns, and what is left out. */
json_t *fog_describe_task(const struct fog_task *task);
json_t *fog_describe_model(const struct fog_model *model);
json_t *fog_describe_inputs(const struct fog_model *model);
/* What fitting found out: rankings, and searches round by round. */
json_t *fog_describe_findings(const struct fog_model *model);
/* {"ranking", "correlation"}: the columns by information gain, and Pearson's r between the best of them. */
json_t *fog_describe_features(const struct fog_rows *rows);
/* What a report shows of the data: {"table", "survey"}. */
json_t *fog_describe_data(const struct fog_task *task, struct fog_subset subset);

json_t *fog_json_hash(uint64_t hash);
