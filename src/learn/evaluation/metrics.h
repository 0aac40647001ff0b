/* Scores.  They are built as JSON, from which the terminal tables and the HTML report are both drawn. */
#pragma once

#include <jansson.h>

#include "learn/model.h"

/* What a method made of some test rows. */
struct fog_outcomes {
    const struct fog_classes *classes;
    size_t n_rows;
    uint8_t *truth, *predicted;
    float *probs; /* For each row, one for each class; NULL when the method gives none. */
    bool *seen;   /* Whether each row also occurs in training; NULL when that is unknown. */
};

struct fog_outcomes fog_outcomes_new(const struct fog_classes *classes, size_t n_rows, struct fog_arena *arena);
struct fog_outcomes fog_outcomes_slice(struct fog_outcomes outcomes, size_t first, size_t count);
/* Fills 'predicted' and 'probs' from a model's probabilities.  Its classes are all among those of 'outcomes'. */
void fog_outcomes_fill(struct fog_outcomes outcomes, const struct fog_model *model, const float *probs);
/* Fills 'seen' from the model's inputs for these rows, or makes it NULL if the model does not remember its own. */
void fog_outcomes_mark_seen(struct fog_outcomes *outcomes, const struct fog_model *model, struct fog_frame inputs,
                            struct fog_arena *arena);

/* Every measure, as docs/evaluation.md lists them.  One that is undefined for these rows is null. */
json_t *fog_scores(struct fog_outcomes outcomes);
/* The same in two steps.  The sums of several sets of rows add up, and give every measure but the areas under curves,
 * which come from 'outcomes', a sample of them. */
double *fog_score_sums(struct fog_outcomes outcomes, struct fog_arena *arena);
size_t fog_score_sums_count(size_t n_classes);
json_t *fog_scores_from(const double *sums, struct fog_outcomes outcomes);
/* For each class that the rows have: points of its ROC and precision-recall curves. */
json_t *fog_curves(struct fog_outcomes outcomes);

/* Null for NaN. */
json_t *fog_json_number(double value);
json_t *fog_json_texts(const char *const *texts, size_t count);
