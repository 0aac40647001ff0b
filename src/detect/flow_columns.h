/* The columns that a model of flow rows can read: those that `flows` writes, and the columns of KDD99 and NSL-KDD that
 * follow from them. */
#pragma once

#include "learn/model.h"
#include "traffic/flow_row.h"

enum { FOG_FLOW_COLUMNS = FOG_FLOW_FEATURES + 6 };

void fog_flow_columns(struct fog_feature_column columns[FOG_FLOW_COLUMNS]);
/* Whether 'model' was trained on a KDD table. */
bool fog_model_reads_kdd(const struct fog_model *model);
/* Returns false for a flow of a sort that KDD's tables do not hold, if 'as_kdd' is set. */
bool fog_flow_column_values(const struct fog_flow *flow, const struct fog_flow_detail *detail, bool as_kdd,
                            float values[FOG_FLOW_COLUMNS]);
/* Words that follow the name of a column and say why it is not exact for flows with 'lacks'; or NULL if it is. */
const char *fog_flow_column_doubt(const char *name, unsigned lacks);
