/* Why a model put a row in a class.  The explained score is the lead of that class over a rival, and a column's
 * contribution is its Shapley value in the step from the model's reference rows to this row.  So the contributions add
 * up to the row's score less the references' mean score.
 *
 * Trees give exact values, also behind steps that treat each column alone.  Any other recipe gives estimates. */
#pragma once

#include "learn/model.h"

enum { FOG_MOST_DRIVERS = 3 };

struct fog_contrast {
    size_t class, rival;
    uint64_t references; /* A bit for each one to compare with. */
};

struct fog_drivers {
    size_t count;
    struct fog_driver {
        size_t input;
        float contribution;
    } items[FOG_MOST_DRIVERS]; /* The strongest first. */
};

struct fog_explainer;

/* 'model' must outlast it.  Threads may share it, and each brings its own 'scratch'. */
struct fog_explainer *fog_explainer_new(const struct fog_model *model);
void fog_explainer_free(struct fog_explainer *explainer);

/* Against the benign class, the references are the benign ones.  Otherwise they are those of all other classes. */
struct fog_contrast fog_contrast_between(const struct fog_model *model, size_t class, size_t rival);
/* For the class that the model decides on.  An attack's rival is the benign class, and any other's the runner-up. */
struct fog_contrast fog_contrast_of(const struct fog_model *model, const float *probs);
/* 'rows' and 'contributions' have, row after row, a number for each of the model's inputs.  A row's result never
 * depends on the others. */
void fog_explain(const struct fog_explainer *explainer, const float *rows, size_t count, struct fog_contrast contrast,
                 struct fog_arena *scratch, double *contributions);
/* Writes for each row the inputs that did most for the class. */
void fog_explain_drivers(const struct fog_explainer *explainer, const float *rows, size_t count,
                         struct fog_contrast contrast, struct fog_arena *scratch, struct fog_drivers *drivers);
/* Likewise for the decision on each row of a frame of the model's inputs, on all threads. */
struct fog_drivers *fog_explain_all(const struct fog_explainer *explainer, struct fog_frame inputs, const float *probs,
                                    struct fog_arena *arena);
