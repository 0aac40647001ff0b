/* Arithmetic on one column, for the scaling steps and for learners that scale their own input.  NaN stays NaN. */
#pragma once

#include <stddef.h>

/* x becomes (x - centre) * factor. */
struct fog_scale {
    float centre, factor;
};

/* To a weighted mean of 0 and a deviation of 1.  A column that never varies becomes 0. */
struct fog_scale fog_scale_standard(const float *values, const float *weights, size_t count);
void fog_scale_apply(struct fog_scale scale, const float *values, size_t count, float *out);
/* ln(1 + |x|), with the sign of x. */
void fog_signed_log(const float *values, size_t count, float *out);
