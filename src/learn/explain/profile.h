/* What a model remembers of its training rows, to explain its verdicts and to notice drift. */
#pragma once

#include "learn/archive.h"
#include "learn/rows.h"

enum {
    FOG_REFERENCES = 64, /* So that a set of them fits a word. */
    FOG_MOST_BANDS = FOG_MOST_LEVELS + 2
};

enum { FOG_BENIGN_ROWS, FOG_OTHER_ROWS };

/* A column's values fall in bands: one up to and including each edge, one above them all, and one for missing values.
 * A category's edges are its codes.  A number's are quantiles, which lie closer together in the tails. */
struct fog_column_profile {
    float *edges;
    size_t n_edges;
    float *shares[2];  /* Of the benign rows and of the others, for each of n_edges + 2 bands. */
    float usual;       /* The benign rows' median or commonest category; NaN if most of them have no value. */
    float *references; /* Its value in each reference row. */
};

/* The reference rows are training rows that a verdict is contrasted with: half benign and half of the other classes. */
struct fog_model_profile {
    struct fog_column_profile *columns; /* By input. */
    float benign_share;                 /* Of the training rows. */
    size_t n_sampled;                   /* The size of a plain sample of them that would be as precise as the shares. */
    uint32_t *reference_classes;
};

/* 'column_of_input' names the columns of 'rows' to describe. */
struct fog_model_profile fog_model_profile_of(const struct fog_rows *rows, const size_t *column_of_input,
                                              size_t n_inputs, struct fog_arena *arena);
void fog_model_profile_pass(struct fog_model_profile *profile, struct fog_shape shape, const size_t *column_of_input,
                            size_t n_inputs, struct fog_archive *archive);

size_t fog_model_profile_band(const struct fog_column_profile *column, float value);
