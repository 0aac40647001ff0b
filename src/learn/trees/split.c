#include "learn/trees/split.h"

enum {
    LANES = 8,
    MOST_PARTS = 2 * (FOG_MOST_CLASSES + 1) / LANES,
    LOOK_AHEAD = 16 /* Samples.  Those of a deep node lie far apart in a large table. */
};

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));

/* The rules with the vector's length in 'parts'.  Passed by value, so that the usual ones become constants. */
struct kernel {
    enum fog_criterion criterion;
    size_t parts;
    float min_leaf, l2;
};

size_t fog_vector_width(enum fog_criterion criterion, size_t n_classes)
{
    return (n_classes / LANES + 1) * LANES * (criterion == FOG_NEWTON ? 2 : 1);
}

struct fog_histograms fog_histograms_new(size_t most_bins, size_t width, struct fog_arena *arena)
{
    most_bins = (most_bins + 63) / 64 * 64;
    return (struct fog_histograms){
        .sums = fog_arena_alloc(arena, FOG_FEATURES_AT_ONCE * most_bins * width, sizeof(float)),
        .touched = fog_arena_alloc(arena, FOG_FEATURES_AT_ONCE * most_bins / 64, sizeof(uint64_t)),
        .order = fog_arena_take(arena, most_bins + 1, sizeof(uint16_t)),
        .right_scores = fog_arena_take(arena, most_bins, sizeof(float)),
        .right_weights = fog_arena_take(arena, most_bins, sizeof(float)),
        .most_bins = most_bins,
    };
}

FOG_INLINE void clear(lanes *sum, size_t parts)
{
    for (size_t p = 0; p < parts; p++) {
        sum[p] = (lanes){0};
    }
}

FOG_INLINE void add(lanes *restrict sum, const lanes *restrict more, float times, size_t parts)
{
    for (size_t p = 0; p < parts; p++) {
        sum[p] += more[p] * times;
    }
}

FOG_INLINE float sum_of_lanes(const lanes *terms)
{
    lanes sum = *terms + __builtin_shufflevector(*terms, *terms, 4, 5, 6, 7, 0, 1, 2, 3);
    sum += __builtin_shufflevector(sum, sum, 2, 3, 0, 1, 6, 7, 4, 5);
    return sum[0] + sum[1];
}

/* How good a leaf these sums make.  A cut gains the scores of its sides less that of the whole. */
FOG_INLINE float score(struct kernel kernel, const lanes *sum)
{
    lanes terms = {0};
    float weight = sum[0][0];
    if (kernel.criterion == FOG_NEWTON) {
        for (size_t p = 0, half = kernel.parts / 2; p < half; p++) {
            terms += sum[half + p] * sum[half + p] / (sum[p] + kernel.l2);
        }
        return sum_of_lanes(&terms);
    }
    for (size_t p = 0; p < kernel.parts; p++) {
        lanes shares = sum[p] / weight;
        if (kernel.criterion == FOG_ENTROPY) {
            for (int lane = 0; lane < LANES; lane++) {
                shares[lane] = fog_log(shares[lane]);
            }
        } else {
            shares -= 1;
        }
        terms += sum[p] * shares; /* The weight's own lane has a share of 1, and adds nothing. */
    }
    return sum_of_lanes(&terms);
}

struct best {
    float score;
    size_t after; /* The place in the order of the last bin on the left. */
    float left, right;
};

/* Tries every cut in an order of bins.  Each side is summed afresh: a difference of sums would lose small weights. */
FOG_INLINE struct best best_in_order(struct kernel kernel, const lanes *sums, const uint16_t *order, size_t count,
                                     const struct fog_histograms *room)
{
    lanes side[MOST_PARTS];
    clear(side, kernel.parts);
    for (size_t i = count - 1; i > 0; i--) {
        add(side, sums + order[i] * kernel.parts, 1, kernel.parts);
        room->right_weights[i] = side[0][0];
        room->right_scores[i] = side[0][0] >= kernel.min_leaf ? score(kernel, side) : -INFINITY;
    }
    struct best best = {.score = -INFINITY};
    clear(side, kernel.parts);
    for (size_t i = 0; i + 1 < count; i++) {
        add(side, sums + order[i] * kernel.parts, 1, kernel.parts);
        float both = score(kernel, side) + room->right_scores[i + 1];
        if (both > best.score && side[0][0] >= kernel.min_leaf) {
            best = (struct best){both, i, side[0][0], room->right_weights[i + 1]};
        }
    }
    return best;
}

/* Missing values are tried on both sides.  Where the node has none, they will follow most of its rows. */
FOG_INLINE struct best cut_number(struct kernel kernel, const lanes *sums, size_t count, size_t n_bins,
                                  const struct fog_histograms *room, struct fog_cut *cut)
{
    uint16_t *order = room->order;
    struct best best = best_in_order(kernel, sums, order, count, room);
    cut->missing_right = order[0] != 0 && best.right > best.left;
    if (order[0] == 0) {
        order[count] = 0;
        struct best other = best_in_order(kernel, sums, order + 1, count, room);
        if (other.score > best.score) {
            best = other;
            order++;
            cut->missing_right = true;
        }
    }
    uint32_t last = order[best.after], next = order[best.after + 1];
    cut->bins = !next ? n_bins - 1 : !last ? 0 : (last + next - 1) / 2;
    return best;
}

/* Orders the categories by their leaf value for the class in which they differ most. */
static void order_categories(const float *sums, struct kernel kernel, const float *total, uint16_t *order, size_t count)
{
    size_t width = kernel.parts * LANES, chosen = 1;
    bool newton = kernel.criterion == FOG_NEWTON;
    size_t tops = newton ? width / 2 : 0;
    float widest = -INFINITY, keys[FOG_WINDOW + 1];
    for (size_t k = 1; k < width - tops; k++) {
        size_t bottom = newton ? k : 0;
        if (total[k] == 0) {
            continue;
        }
        float spread = -total[tops + k] * total[tops + k] / (total[bottom] + kernel.l2);
        for (size_t i = 0; i < count; i++) {
            const float *sum = sums + order[i] * width;
            spread += sum[tops + k] * sum[tops + k] / (sum[bottom] + kernel.l2);
        }
        chosen = spread > widest ? k : chosen;
        widest = FOG_MAX(widest, spread);
    }
    for (size_t i = 0; i < count; i++) {
        uint16_t bin = order[i];
        keys[bin] = sums[bin * width + tops + chosen] / (sums[bin * width + (newton ? chosen : 0)] + kernel.l2);
        size_t at = i;
        for (; at > 0 && keys[order[at - 1]] > keys[bin]; at--) {
            order[at] = order[at - 1];
        }
        order[at] = bin;
    }
}

/* Bin 0 always goes left.  Categories that the node lacks follow most of its rows. */
FOG_INLINE struct best cut_category(struct kernel kernel, const lanes *sums, size_t count, const float *total,
                                    const struct fog_histograms *room, struct fog_cut *cut)
{
    order_categories((const float *)sums, kernel, total, room->order, count);
    struct best best = best_in_order(kernel, sums, room->order, count, room);
    uint32_t lighter = 0;
    for (size_t i = 0; i < count; i++) {
        lighter |= (uint32_t)((i > best.after) == (best.right < best.left)) << room->order[i];
    }
    cut->bins = lighter & 1 ? ~lighter : lighter;
    return best;
}

FOG_INLINE void cut_feature(struct kernel kernel, const struct fog_feature *feature, lanes *sums, uint64_t *touched,
                            const float *total, const struct fog_histograms *room, struct fog_cut *cut)
{
    size_t count = 0;
    for (size_t word = 0; word * 64 < feature->n_bins; word++) {
        for (uint64_t bits = touched[word]; bits; bits &= bits - 1) {
            room->order[count++] = word * 64 + __builtin_ctzll(bits);
        }
        touched[word] = 0;
    }
    cut->gain = -INFINITY;
    cut->constant = count < 2;
    if (count > 1) {
        struct best best = feature->category ? cut_category(kernel, sums, count, total, room, cut)
                                             : cut_number(kernel, sums, count, feature->n_bins, room, cut);
        cut->gain = best.score - score(kernel, (const lanes *)total);
        if (kernel.criterion == FOG_ENTROPY && best.score > -INFINITY) {
            /* Quinlan charges a cut for having been chosen among many. */
            cut->gain -= fog_log((float)count - 1);
            float spread = -best.left * fog_log(best.left / total[0]) - best.right * fog_log(best.right / total[0]);
            cut->ratio = cut->gain / spread;
        }
    }
    for (size_t i = 0; i < count; i++) {
        clear(sums + room->order[i] * kernel.parts, kernel.parts);
    }
}

FOG_INLINE void find_cuts(struct kernel kernel, const lanes *vectors, const struct fog_binned *binned,
                          const struct fog_sample *samples, size_t n_samples, const float *total,
                          struct fog_histograms *room, struct fog_cut *cuts, size_t n_cuts)
{
    const uint16_t *bins[FOG_FEATURES_AT_ONCE] = {0};
    for (size_t f = 0; f < n_cuts; f++) {
        bins[f] = binned->features[cuts[f].feature].bins;
    }
    lanes *sums = (lanes *)room->sums;
    uint64_t *touched = room->touched;
    size_t stride = room->most_bins;
    for (size_t i = 0; i < n_samples; i++) {
        struct fog_sample sample = samples[i];
        struct fog_sample later = samples[FOG_MIN(i + LOOK_AHEAD, n_samples - 1)];
        fog_prefetch(vectors + later.vector * kernel.parts, kernel.parts * sizeof(lanes));
        lanes weighted[MOST_PARTS];
        for (size_t p = 0; p < kernel.parts; p++) {
            weighted[p] = vectors[sample.vector * kernel.parts + p] * sample.weight;
        }
#pragma GCC unroll 4
        for (size_t f = 0; f < FOG_FEATURES_AT_ONCE; f++) {
            if (f < n_cuts) {
                __builtin_prefetch(&bins[f][later.row]);
                size_t slot = f * stride + bins[f][sample.row];
                add(sums + slot * kernel.parts, weighted, 1, kernel.parts);
                touched[slot / 64] |= UINT64_C(1) << slot % 64;
            }
        }
    }
    for (size_t f = 0; f < n_cuts; f++) {
        cut_feature(kernel, &binned->features[cuts[f].feature], sums + f * stride * kernel.parts,
                    touched + f * stride / 64, total, room, &cuts[f]);
    }
}

FOG_VECTORISED void fog_find_cuts(const struct fog_split_rules *rules, const struct fog_binned *binned,
                                  const struct fog_sample *samples, size_t n_samples, const float *total,
                                  struct fog_histograms *room, struct fog_cut *cuts, size_t n_cuts)
{
#define FIND_CUTS(criterion, parts)                                                                                    \
    find_cuts((struct kernel){criterion, parts, rules->min_leaf, rules->l2}, (const lanes *)rules->vectors, binned,    \
              samples, n_samples, total, room, cuts, n_cuts)
    size_t parts = rules->width / LANES;
    if (rules->criterion == FOG_NEWTON && parts == 2) {
        FIND_CUTS(FOG_NEWTON, 2);
    } else if (rules->criterion == FOG_NEWTON && parts == 4) {
        FIND_CUTS(FOG_NEWTON, 4);
    } else if (rules->criterion == FOG_NEWTON && parts == 8) {
        FIND_CUTS(FOG_NEWTON, 8);
    } else if (parts == 1) {
        FIND_CUTS(rules->criterion, 1);
    } else if (parts == 2) {
        FIND_CUTS(rules->criterion, 2);
    } else {
        FIND_CUTS(rules->criterion, parts);
    }
}

FOG_VECTORISED void fog_sum_samples(const struct fog_split_rules *rules, const struct fog_sample *samples,
                                    size_t n_samples, float *sum)
{
    size_t parts = rules->width / LANES;
    for (size_t p = 0; p < parts; p++) {
        const lanes *vectors = (const lanes *)rules->vectors + p;
        lanes even = {0}, odd = {0};
        for (size_t i = 0; i < n_samples; i += 2) {
            __builtin_prefetch(&vectors[samples[FOG_MIN(i + LOOK_AHEAD, n_samples - 1)].vector * parts]);
            __builtin_prefetch(&vectors[samples[FOG_MIN(i + LOOK_AHEAD + 1, n_samples - 1)].vector * parts]);
            even += vectors[samples[i].vector * parts] * samples[i].weight;
            if (i + 1 < n_samples) {
                odd += vectors[samples[i + 1].vector * parts] * samples[i + 1].weight;
            }
        }
        ((lanes *)sum)[p] = even + odd;
    }
}
