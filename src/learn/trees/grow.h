/* The one engine that grows every tree, a level at a time.  Trees differ in their split score, and in what their
 * learner makes of a leaf's sums.  Threads take whole features of a node, so no sum depends on their number. */
#pragma once

#include "learn/trees/split.h"

struct fog_growth {
    struct fog_split_rules rules;
    size_t depth;
    float min_gain;
    const uint32_t *features; /* Those that may be used; NULL for all. */
    size_t n_features;
    size_t per_node; /* How many of them a node draws. */
};

struct fog_grown_node {
    uint32_t left; /* 0 in a leaf.  The right child is the next node, and both come after their parent. */
    struct fog_cut cut;
    uint32_t first, count; /* Its samples. */
    uint32_t depth;
    float *sum;
};

/* Holds the last tree that it grew.  Start from {.binned = ...}, and keep the vectors' width the same. */
struct fog_grower {
    const struct fog_binned *binned;
    size_t n_threads; /* May be set to the size of the team, when it is used inside FOG_TEAM. */
    struct fog_grown_node *nodes;
    size_t n_nodes, capacity;

    struct fog_histograms *rooms; /* By thread. */
    struct fog_sample *spare;
    struct fog_arena arena, tree_arena, level_arena;
};

/* Reorders 'samples', which name each row at most once. */
void fog_grow_tree(struct fog_grower *grower, const struct fog_growth *growth, struct fog_sample *samples,
                   size_t n_samples, uint64_t seed);
void fog_grower_free(struct fog_grower *grower);

/* Rules that count classes: a sample's vector is its class. */
struct fog_split_rules fog_counting_rules(enum fog_criterion criterion, size_t n_classes, float min_leaf,
                                          struct fog_arena *arena);

enum {
    FOG_ROUTE_ROWS = 512,
    FOG_ROUTE_DEPTH = 15 /* So that a node's number fits 16 bits. */
};

/* Finds the leaf of each of up to FOG_ROUTE_ROWS binned rows, in a tree no deeper than FOG_ROUTE_DEPTH. */
void fog_route_rows(const struct fog_grower *grower, size_t first, size_t count, uint16_t *leaves);
