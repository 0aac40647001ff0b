/* Teaches one model the marks, as amendments.  Each starts as the box around its incident's traffic, and keeps just the
 * conditions that tell that traffic from the reference rows and the other marks (sequential covering). */
#pragma once

#include "console/retrain/reference.h"

/* What one mark has to say to one model. */
struct fog_lesson {
    const char *label;
    bool is_confirmation; /* The label is the incident's own kind. */
    unsigned witness;
    const json_t *ranges; /* That witness's part of the evidence. */
    const float *row;     /* Its strongest row, by input; NULL if another witness had that. */
};

/* In place of what it was taught before.  'lessons' are oldest first: where they contradict, the last wins. */
void fog_teach(struct fog_model *model, const struct fog_lesson *lessons, size_t count,
               const struct fog_reference *reference);

/* The class that it gives one row. */
size_t fog_class_of_row(const struct fog_model *model, const float *row);
/* The class for a mark's label, or FOG_NONE. */
size_t fog_class_of_label(const struct fog_model *model, const char *label);
