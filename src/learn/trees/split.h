/* The inner loops of growing a tree: add up a node's rows by bin, and find the best place to cut.
 *
 * Whatever is added up is a vector of floats, padded to a multiple of 8, with the weight first:
 *
 *     counting classes   weight, weight of class 0, of class 1, ...
 *     boosting           weight, hessian of class 0, of class 1, ...  |  0, gradient of class 0, of class 1, ...
 *
 * Only the bins that a node touches are read and cleared, so a small node costs little however many bins there are. */
#pragma once

#include "learn/trees/bins.h"

enum {
    FOG_FEATURES_AT_ONCE = 4 /* Their additions overlap, which hides the wait when rows share a bin. */
};

enum fog_criterion {
    FOG_GINI,
    FOG_ENTROPY,
    FOG_NEWTON /* Gradient squared over hessian, summed over the classes. */
};

/* A row in a tree's training set.  It adds 'weight' times the vector numbered 'vector'. */
struct fog_sample {
    uint32_t row;
    uint32_t vector;
    float weight;
};

struct fog_split_rules {
    enum fog_criterion criterion;
    size_t width; /* Of a vector. */
    const float *vectors;
    float min_leaf, l2;
};

struct fog_cut {
    float gain;  /* -INFINITY when the feature cannot part these rows. */
    float ratio; /* C4.5's gain ratio. */
    uint32_t feature;
    uint32_t bins; /* For a number, the last bin that goes left.  For a category, a mask of those that go right. */
    bool missing_right;
    bool constant; /* All of the rows are in one bin. */
};

FOG_INLINE bool fog_cut_goes_right(struct fog_cut cut, bool category, uint16_t bin)
{
    return category ? cut.bins >> bin & 1 : (bin > cut.bins) | ((bin == 0) & cut.missing_right);
}

/* One thread's room to work. */
struct fog_histograms {
    float *sums; /* All zero between calls, as is 'touched'. */
    uint64_t *touched;
    uint16_t *order;
    float *right_scores, *right_weights;
    size_t most_bins;
};

size_t fog_vector_width(enum fog_criterion criterion, size_t n_classes);
struct fog_histograms fog_histograms_new(size_t most_bins, size_t width, struct fog_arena *arena);

void fog_sum_samples(const struct fog_split_rules *rules, const struct fog_sample *samples, size_t n_samples,
                     float *sum);
/* Fills up to FOG_FEATURES_AT_ONCE cuts, whose 'feature' the caller has set.  'total' is the sum of the samples. */
void fog_find_cuts(const struct fog_split_rules *rules, const struct fog_binned *binned,
                   const struct fog_sample *samples, size_t n_samples, const float *total, struct fog_histograms *room,
                   struct fog_cut *cuts, size_t n_cuts);
