/* Whether rows have left a model's training distribution, column by column.
 *
 * A column's distance is the share of the rows that its training distribution cannot account for, where a band of
 * values accounts for up to 'crowding' times its share in training.  With a crowding of 1 that is the total variation
 * distance, for a table that should be like the training table.  Live traffic is at any time only a part of all that a
 * model has learned, and gets more. */
#pragma once

#include <jansson.h>

#include "learn/model.h"

struct fog_drift_rules {
    double crowding;
    bool any_mix; /* The rows may be all benign or all attacks, whatever the training rows were. */
    double limit; /* A column has drifted when its distance exceeds this by more than chance would explain. */
    size_t least_rows;
    bool spares_one; /* One column alone is no drift. */
};

struct fog_drift;

/* 'model' must outlast it. */
struct fog_drift *fog_drift_new(const struct fog_model *model, struct fog_drift_rules rules);
void fog_drift_free(struct fog_drift *drift);

/* Counts one row of the model's inputs. */
void fog_drift_add(struct fog_drift *drift, const float *const *inputs, size_t row);
/* Halves the weight of the rows so far, if they count for 'rows' or more. */
void fog_drift_fade(struct fog_drift *drift, size_t rows);

/* {"state": "too few rows", "steady" or "drifted", "columns": [{"name", "distance"}]}: those that have drifted, the
 * farthest first. */
json_t *fog_drift_json(const struct fog_drift *drift);
/* The same for a whole table of the model's inputs. */
json_t *fog_drift_of_table(const struct fog_model *model, struct fog_frame inputs);
/* Adds the first few columns of such a result to a sentence. */
void fog_drift_name_columns(const json_t *result, struct fog_buffer *out);
