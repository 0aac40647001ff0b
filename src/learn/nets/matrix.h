/* Matrix products for training, by oneDNN and OpenBLAS, which are loaded on first use.  Each call runs on the calling
 * thread: callers share out fixed blocks and add them in order, so results do not depend on threads.  Matrices are
 * row-major. */
#pragma once

#include "base/error.h"

/* Call this before any of the following. */
bool fog_matrix_load(struct fog_error *err);
enum fog_transpose { FOG_AS_IS, FOG_TRANSPOSE_A, FOG_TRANSPOSE_B };

/* c = a b + keep c, where c is m by n, and k is summed over. */
void fog_matrix_multiply(enum fog_transpose transpose, size_t m, size_t n, size_t k, const float *a, const float *b,
                         float keep, float *c);

/* Adds aᵀa to the upper triangle of 'gram', on all threads.  'a' is n_rows by 'width'. */
void fog_matrix_add_gram(const double *a, size_t n_rows, size_t width, double *gram);
/* Solves A x = b for a positive definite A, given as the upper triangle of the first 'size' rows of a matrix that is
 * 'stride' wide.  Each of the 'count' b's lies in one piece.  Overwrites A, and each b with its x. */
bool fog_matrix_solve(double *a, size_t size, size_t stride, double *b, size_t count);
