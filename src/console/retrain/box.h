/* The rows that a marked incident's traffic can give: those that it gave, and a margin for what another run of the same
 * traffic, or a longer window of it, would. */
#pragma once

#include "detect/evidence/evidence.h"

/* One condition for each input that the incident's record tells of. */
struct fog_box {
    struct fog_condition seen[FOG_MOST_FEATURES], allowed[FOG_MOST_FEATURES];
    size_t count;
};

/* 'ranges' is one witness's part of an alert's evidence.ranges.  Without 'takes_any_window' the margin is only for
 * another run. */
void fog_box_of(struct fog_box *box, const struct fog_model *model, unsigned witness, const json_t *ranges,
                bool takes_any_window);
/* Gives up as little of the margin as it takes to leave 'row' out, if that can be done. */
void fog_box_avoid(struct fog_box *box, const float *row);

/* A value of an alert's evidence, as the model reads it. */
float fog_input_value(const struct fog_model_column *input, const json_t *value);
