/* An outside method's predictions, in the form that 'fogbell predict' prints: a header, then the class of each row and
 * perhaps, in columns named after the classes, its probabilities. */
#pragma once

#include "learn/evaluation/metrics.h"
#include "table/task.h"

/* Returns them for every row of the task in 'out', where only 'predicted' and 'probs' are set.  The file has a line for
 * every row, or else one for each row whose 'fold_of' is not 0. */
bool fog_outside_read(const char *path, const struct fog_task *task, const float *fold_of, struct fog_arena *arena,
                      struct fog_outcomes *out, struct fog_error *err);
