/* What in the data, and not in the method, lies behind a score. */
#pragma once

#include "learn/evaluation/metrics.h"

/* {"repeated_rows", "ceiling", "giveaways", "unfair_columns"} for the columns of 'rows', which 'columns' describe.
 * The ceiling is the accuracy that identical rows with different labels leave to any model.  A giveaway is a column
 * that alone all but settles the class, or attack versus benign. */
json_t *fog_audit(const struct fog_rows *rows, const struct fog_model_column *columns);

/* Sets 'seen[i]' when the hash of the i'th test row is also that of a training row. */
void fog_mark_seen(const uint32_t *first_copies, size_t n_rows, struct fog_subset train, struct fog_subset test,
                   bool *seen);
