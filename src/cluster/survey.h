/* The first pass over a spread table.  It finds faults in the order of the rows, and counts what is needed to decide
 * classes and encodings for all parts together. */
#pragma once

#include "cluster/spread.h"

/* Before this, set how each column is read, and the spread's 'target' and 'weight'.  The table gets the counts of all
 * its rows and cells, but no cells beyond the start of its first column. */
bool fog_spread_survey(struct fog_spread_table *spread, struct fog_error *err);
/* The first gives the table a row for each distinct label, so that classes are found as in any other table.  The second
 * takes those rows' classes. */
void fog_spread_show_labels(struct fog_spread_table *spread);
void fog_spread_label(struct fog_spread_table *spread, const uint8_t *labels, const struct fog_labelling *labelling,
                      const struct fog_classes *classes);

/* As fog_task_read(), but the task gets no rows and no labels.  Free the task in any case. */
bool fog_spread_read_task(struct fog_spread_table *spread, struct fog_task *task, const char *const *operands,
                          size_t count, const struct fog_task_options *options, struct fog_error *err);
/* Returns, in the spread's arena, the encoding of each feature of such a task; or NULL. */
struct fog_model_column *fog_spread_encodings(struct fog_spread_table *spread, const struct fog_task *task,
                                              size_t *count, struct fog_error *err);

bool fog_work_survey(struct fog_work *work, struct fog_error *err);
