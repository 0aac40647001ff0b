/* A dialect is one way to describe a flow: the columns that `flows` writes, or those of a public dataset that the
 * sensor can compute.  One name can mean different things in two of them, so a model reads one dialect only. */
#pragma once

#include "learn/model.h"
#include "table/task.h"
#include "traffic/flow_row.h"

enum { FOG_OWN_DIALECT = 0, FOG_N_DIALECTS = 9 };

/* Fills 'columns' and returns their number. */
size_t fog_dialect_columns(unsigned dialect, struct fog_feature_column columns[FOG_MOST_FEATURES]);
/* Returns how many values it wrote: none for a flow of a sort that the dataset does not hold. */
size_t fog_dialect_values(unsigned dialect, const struct fog_flow *flow, const struct fog_flow_detail *detail,
                          float values[FOG_MOST_FEATURES]);
/* Words that follow the name of a column and say why it is not exact for flows with 'lacks'; or NULL if it is. */
const char *fog_dialect_doubt(unsigned dialect, const char *column, unsigned lacks);

/* The one that has most of the model's inputs, and then most of the other columns of its table. */
unsigned fog_dialect_of_model(const struct fog_model *model);

#define FOG_NOT_LIVE "not in traffic"
/* Leaves out, as FOG_NOT_LIVE, the features that the sensor cannot compute.  Fails on a table in no dialect. */
bool fog_task_keep_live(struct fog_task *task, struct fog_error *err);
