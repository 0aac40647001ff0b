/* The one compiled form of trees, and its evaluator.  A row's result is the sum of its leaves' vectors.
 *
 * A batch is first turned into integer "views" of its columns, so that every node is the same test,
 * (view & mask) > limit, with no case for missing values or categories:
 *
 *     view                     holds                                     mask         limit
 *     a number, missing left   its fog_float_key(), or INT32_MIN         all ones     the threshold's key
 *     a number, missing right  its fog_float_key(), or INT32_MAX         all ones     the threshold's key
 *     a window of a category   the one bit of its code, or 0             a set        0
 *
 * The plain kernel walks each row down each tree.  The vector kernels instead try every node of a small tree on 128
 * rows at once.  That is more tests, but they need no gathers.  Large trees and small batches are always walked. */
#pragma once

#include "learn/method.h"
#include "learn/trees/grow.h"

enum {
    FOG_LEAF_PADDING = 8 /* Zeros after a tree's last vector. */
};

struct fog_node {
    uint32_t view;
    uint32_t mask; /* In a leaf: which vector of 'values' it holds. */
    int32_t limit; /* In a leaf: INT32_MAX, which nothing exceeds. */
    uint32_t left; /* Within its tree; the right child is next.  A leaf points at itself. */
};

struct fog_tree {
    struct fog_node *nodes;
    size_t n_nodes;
    float *values; /* 'n_classes' for each vector. */
    size_t n_values;
    size_t depth;
    struct fog_test *tests; /* For the vector kernels, or NULL. */
};

struct fog_view {
    uint32_t column;
    uint32_t variant; /* For a number, whether missing values go right.  For a category, the window. */
};

struct fog_ensemble {
    struct fog_tree *trees;
    size_t n_trees;
    struct fog_view *views;
    size_t n_views;
};

/* Compiles the grower's tree, in which a learner has replaced each leaf's sum with the leaf's vector. */
struct fog_tree fog_tree_compile(const struct fog_grower *grower, struct fog_arena *arena);
/* Call once all of the trees are compiled. */
void fog_ensemble_finish(struct fog_ensemble *ensemble, const struct fog_binned *binned, struct fog_arena *arena);
/* A method's 'pass', for a stage whose state is an ensemble. */
void fog_ensemble_pass(struct fog_stage *stage, struct fog_archive *archive);

enum fog_kernel { FOG_KERNEL_PLAIN, FOG_KERNEL_AVX2, FOG_KERNEL_AVX512 };

/* The last that this processor runs.  All give the same bits. */
enum fog_kernel fog_best_kernel(void);
/* Writes the sums for a stage whose state is an ensemble. */
void fog_ensemble_sum(const struct fog_stage *stage, enum fog_kernel kernel, struct fog_frame in,
                      struct fog_arena *scratch, float *sums);

/* A node as the vector kernels see it.  A row is labelled with the leftmost leaf under its node, so going left changes
 * nothing, and rows labelled 'from' that pass the test are labelled 'to'. */
struct fog_test {
    uint32_t view, mask;
    int32_t limit;
    uint32_t from, to;
};
