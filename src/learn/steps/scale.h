/* Arithmetic on one column, for the scaling steps and for learners that scale their own input.  NaN stays NaN. */
#pragma once

#include <stddef.h>

/* x becomes (x - centre) * factor. */
struct fog_scale {
    float centre, factor;
};

enum { FOG_MOMENTS = 3 };

struct fog_moments {
    double weight, mean, variance;
};

struct fog_moments fog_moments_of(const float *values, const float *weights, size_t count);
/* For fog_sums_total(): 'count' is of their numbers. */
void fog_moments_join(double *into, const double *from, size_t count);
/* A spread of 0 turns every value into 0. */
struct fog_scale fog_scale_by(double centre, double spread);
/* To a mean of 0 and a deviation of 1. */
struct fog_scale fog_scale_standard(struct fog_moments moments);
void fog_scale_apply(struct fog_scale scale, const float *values, size_t count, float *out);
/* ln(1 + |x|), with the sign of x. */
void fog_signed_log(const float *values, size_t count, float *out);

/* Writes how many of one or more 'rising' numbers are below each value: 0 for NaN. */
void fog_count_below(const float *rising, size_t n_rising, const float *values, size_t count, float *out);
