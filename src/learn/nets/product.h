/* The matrix product for scoring.  It is not BLAS, whose rounding depends on a row's place among the others and on the
 * processor.  Every sum is made in the same order, with fused multiply-adds; only a processor without those, such as
 * an x86 before AVX2, rounds differently.  Matrices are row-major. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What is done to each sum, in this order, while it is still in a register.  {0} does nothing. */
struct fog_finish {
    const float *factors, *shifts; /* By column. */
    bool rectify;
    const float *added; /* A matrix like the result.  It may be the result's own room. */
};

/* c = a b, finished, where c is m by n and k is summed over. */
void fog_product(size_t m, size_t n, size_t k, const float *a, const float *b, struct fog_finish finish, float *c);
