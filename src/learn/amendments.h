/* What a model has been taught since it was trained.  An amendment is a box in the space of the model's inputs, and the
 * class of the rows in it.  Rows outside every box score exactly as before, whatever the model's recipe. */
#pragma once

#include <math.h>

#include "learn/archive.h"

struct fog_model;

/* With 'low' above 'high', no value meets it. */
struct fog_condition {
    size_t input;
    float low, high; /* Of a number, or of a category's code. */
    bool takes_missing;
};

struct fog_amendment {
    size_t class;      /* It gets the probability of all attack classes... */
    bool takes_benign; /* ...and of the benign one. */
    struct fog_condition *conditions;
    size_t n_conditions;
};

/* Where boxes overlap, the last counts.  They may name classes that follow those which the model was trained on. */
struct fog_amendments {
    struct fog_amendment *items;
    size_t count;
};

static inline bool fog_condition_holds(const struct fog_condition *condition, float value)
{
    return isnan(value) ? condition->takes_missing : value >= condition->low && value <= condition->high;
}

/* The one that counts for a row, or NULL.  'inputs' is as for fog_model_score(). */
const struct fog_amendment *fog_amendment_for(const struct fog_model *model, const float *const *inputs, size_t row);
/* Turns the probabilities of the trained classes into those of all of the model's.  'trained' may be 'probs'. */
void fog_amendments_apply(const struct fog_model *model, const float *const *inputs, size_t n_rows,
                          const float *trained, float *probs);

/* Copies it.  The model has a benign class. */
void fog_amendments_add(struct fog_model *model, const struct fog_amendment *amendment);
/* Back to the model as it was trained. */
void fog_amendments_clear(struct fog_model *model);
/* They end a model file, and a model without any has no bytes for them. */
void fog_amendments_pass(struct fog_model *model, struct fog_archive *archive);
