/* Scores many rows at once, with one bit for each row, so that a single vector instruction takes 512 rows through a
 * node.  There are no gathers and no branches, and the same plain loops suit AVX-512, AVX2 and NEON.
 *
 * First every distinct question that the trees ask is answered, once, as a set of rows.  Then a tree's leaves are
 * ranked from left to right, so that each split stands at the border between two ranks:
 *
 *                  A                    beyond[j] is the set of rows that end in a leaf of rank j or more.  A split
 *               /     \                 finds its own from those of the borders that enclose it:
 *              B       C
 *             / \     / \                   beyond[2] = A ? beyond[0] : beyond[4]
 *     rank   0   1   2   3                  beyond[1] = B ? beyond[0] : beyond[2]
 *     border 0  1   2   3  4                beyond[3] = C ? beyond[2] : beyond[4]
 *
 * with all rows in beyond[0] and none in beyond[4].  Bit b of a row's rank flips at every border that is a multiple of
 * 2^b, so it is the parity of those sets.  Transposing the bits gives the ranks, and so the leaves to add up. */
#pragma once

#include "learn/trees/ensemble.h"

enum { FOG_SIEVE_ROWS = 512 };

/* Reserves memory but leaves it untouched, so a model that only meets a few rows at a time pays nothing.  NULL where
 * walking is always quicker, as for one large tree. */
struct fog_sieve *fog_sieve_new(const struct fog_ensemble *ensemble, struct fog_arena *arena);
/* Whether to sieve a batch of this size.  The first thread to want it fills the sieve, and others walk meanwhile. */
bool fog_sieve_ready(const struct fog_stage *stage, size_t n_rows);
/* Gives the bits of fog_ensemble_walk(). */
void fog_sieve_sum(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *sums);
