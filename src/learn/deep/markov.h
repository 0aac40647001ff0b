/* RMML's Markov step.  A class's probability is divided by its share of the training rows, multiplied by a prior that
 * was re-estimated by iteration, and raised by e^tau for each neighbour of that class.  Neighbours are the nearest of
 * some training rows, in capsule space.  All of it is fixed in training, so scored rows never affect each other. */
#pragma once

#include "learn/method.h"

enum { FOG_MOST_NEIGHBOURS = 64 };

struct fog_markov {
    size_t n_classes, width;
    size_t neighbours;
    float tau;
    float *ratios; /* For each class: the new prior over the old. */
    size_t n_prototypes;
    float *prototypes; /* 'width' rows with a column for each, and one more row of minus half their squared lengths. */
    uint32_t *labels;
};

/* Needs the first four fields.  'points' and 'probs' are the net's for 'sample', which is in random order; 'probs' is
 * overwritten. */
void fog_markov_fit(struct fog_markov *markov, const struct fog_rows *sample, const float *points, float *probs,
                    size_t rounds, const struct fog_fitting *fitting);
/* Needs 'n_classes' and 'width'. */
void fog_markov_pass(struct fog_markov *markov, struct fog_archive *archive);
void fog_markov_apply(const struct fog_markov *markov, const float *points, size_t n_rows, struct fog_arena *scratch,
                      float *probs);
