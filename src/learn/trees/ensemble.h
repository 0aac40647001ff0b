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
 * A few rows, or the rows of a lone large tree, are walked down each tree.  Many rows go through sieve.h. */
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
    struct fog_sieve *sieve; /* Or NULL. */
};

/* Compiles the grower's tree, in which a learner has replaced each leaf's sum with the leaf's vector. */
struct fog_tree fog_tree_compile(const struct fog_grower *grower, struct fog_arena *arena);
/* Call once all of the trees are compiled. */
void fog_ensemble_finish(struct fog_ensemble *ensemble, const struct fog_binned *binned, struct fog_arena *arena);
/* A method's 'pass', for a stage whose state is an ensemble. */
void fog_ensemble_pass(struct fog_stage *stage, struct fog_archive *archive);

/* Write the sums for a stage whose state is an ensemble: the quickest way, or by walking. */
void fog_ensemble_sum(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *sums);
void fog_ensemble_walk(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *sums);

/* Writes one view of 'count' rows. */
void fog_view_fill(const struct fog_stage *stage, size_t view, struct fog_frame in, size_t first, size_t count,
                   int32_t *keys);

/* Leaves are added 8 classes at a time.  What that reads past a vector is the next one or the tree's padding. */
typedef float fog_leaf_part __attribute__((vector_size(FOG_LEAF_PADDING * sizeof(float)), aligned(sizeof(float))));

static inline size_t fog_leaf_parts(size_t n_classes)
{
    return (n_classes + FOG_LEAF_PADDING - 1) / FOG_LEAF_PADDING;
}

/* Writes 'n_classes' sums for each of 'count' rows, whose parts lie 'apart'. */
void fog_leaf_parts_join(const fog_leaf_part *parts, size_t apart, size_t count, size_t n_classes, float *sums);
