#include "learn/trees/grow.h"

#include "base/random.h"
#include "base/team.h"

enum {
    WORTH_THREADS = 8000, /* Samples times features. */
    TRACKED_FEATURES = 128
};

/* A node that may yet be split. */
struct bud {
    uint32_t node;
    bool all_features; /* None of those that it drew could part its rows. */
    struct fog_cut *cuts;
    size_t n_cuts;
    uint64_t constant[TRACKED_FEATURES / 64]; /* Features known not to vary in it, and so in its children. */
};

struct job {
    const struct bud *bud;
    size_t first, count; /* Of its cuts. */
};

struct fog_split_rules fog_counting_rules(enum fog_criterion criterion, size_t n_classes, float min_leaf,
                                          struct fog_arena *arena)
{
    size_t width = fog_vector_width(criterion, n_classes);
    float *vectors = fog_arena_alloc(arena, n_classes * width, sizeof *vectors);
    for (size_t k = 0; k < n_classes; k++) {
        vectors[k * width] = vectors[k * width + 1 + k] = 1;
    }
    return (struct fog_split_rules){criterion, width, vectors, min_leaf, 0};
}

static void add_node(struct fog_grower *grower, size_t width, uint32_t depth)
{
    grower->nodes = fog_grow(grower->nodes, &grower->capacity, grower->n_nodes + 1, sizeof *grower->nodes);
    grower->nodes[grower->n_nodes++] =
        (struct fog_grown_node){.depth = depth, .sum = fog_arena_take(&grower->tree_arena, width, sizeof(float))};
}

static bool is_pure(const float *counts, size_t n_classes)
{
    size_t classes_present = 0;
    for (size_t k = 1; k <= n_classes; k++) {
        classes_present += counts[k] > 0;
    }
    return classes_present < 2;
}

static bool may_split(const struct fog_growth *growth, const struct fog_grown_node *node, size_t n_classes)
{
    return node->depth < growth->depth && node->count > 1 && node->sum[0] >= 2 * growth->rules.min_leaf &&
           (growth->rules.criterion == FOG_NEWTON || !is_pure(node->sum, n_classes));
}

/* Draws 'count' features by moving them to the front of 'pool'.  Those known to be constant need no search. */
static void draw_features(uint32_t *pool, size_t n_pool, size_t count, struct bud *bud, struct fog_random *random)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = count == n_pool ? i : i + fog_random_below(random, n_pool - i);
        uint32_t feature = pool[other];
        pool[other] = pool[i];
        pool[i] = feature;
        bud->cuts[bud->n_cuts] = (struct fog_cut){.feature = feature};
        bud->n_cuts += feature >= TRACKED_FEATURES || !(bud->constant[feature / 64] >> feature % 64 & 1);
    }
}

static struct bud bud_after(const struct bud *parent, uint32_t node)
{
    struct bud bud = {node, .all_features = node == parent->node};
    memcpy(bud.constant, parent->constant, sizeof bud.constant);
    for (const struct fog_cut *cut = parent->cuts; cut < parent->cuts + parent->n_cuts; cut++) {
        if (cut->feature < TRACKED_FEATURES) {
            bud.constant[cut->feature / 64] |= (uint64_t)cut->constant << cut->feature % 64;
        }
    }
    return bud;
}

/* The most gain; but for C4.5, the best ratio among cuts with at least average gain.  NULL when there is no cut. */
static const struct fog_cut *choose_cut(const struct bud *bud, enum fog_criterion criterion)
{
    const struct fog_cut *best = NULL;
    float total = 0, gainful = 0;
    for (const struct fog_cut *cut = bud->cuts; cut < bud->cuts + bud->n_cuts; cut++) {
        best = cut->gain > (best ? best->gain : -INFINITY) ? cut : best;
        total += FOG_MAX(cut->gain, 0);
        gainful += (float)(cut->gain > 0);
    }
    for (size_t i = 0; best && criterion == FOG_ENTROPY && i < bud->n_cuts; i++) {
        const struct fog_cut *cut = &bud->cuts[i];
        best = cut->gain > 0 && cut->gain * gainful >= total && cut->ratio > best->ratio ? cut : best;
    }
    return best;
}

static size_t workers_for(const struct fog_grower *grower, size_t work)
{
    return work > WORTH_THREADS ? grower->n_threads : 1;
}

static void search_level(struct fog_grower *grower, const struct fog_growth *growth, const struct bud *buds,
                         size_t n_buds, const struct fog_sample *samples)
{
    size_t n_jobs = 0, work = 0;
    for (size_t b = 0; b < n_buds; b++) {
        n_jobs += (buds[b].n_cuts + FOG_FEATURES_AT_ONCE - 1) / FOG_FEATURES_AT_ONCE;
        work += buds[b].n_cuts * grower->nodes[buds[b].node].count;
    }
    struct job *jobs = fog_arena_take(&grower->level_arena, n_jobs, sizeof *jobs), *next = jobs;
    for (const struct bud *bud = buds; bud < buds + n_buds; bud++) {
        for (size_t first = 0; first < bud->n_cuts; first += FOG_FEATURES_AT_ONCE) {
            *next++ = (struct job){bud, first, FOG_MIN(FOG_FEATURES_AT_ONCE, bud->n_cuts - first)};
        }
    }
    FOG_SHARE (worker, j, n_jobs, workers_for(grower, work)) {
        const struct fog_grown_node *node = &grower->nodes[jobs[j].bud->node];
        fog_find_cuts(&growth->rules, grower->binned, samples + node->first, node->count, node->sum,
                      &grower->rooms[worker], jobs[j].bud->cuts + jobs[j].first, jobs[j].count);
    }
}

/* Keeps each side in row order, so that its bins are read front to back. */
static void share_out(const struct fog_grower *grower, const struct fog_split_rules *rules,
                      const struct fog_grown_node *node, struct fog_sample *samples)
{
    struct fog_feature feature = grower->binned->features[node->cut.feature];
    struct fog_cut cut = node->cut;
    struct fog_sample *mine = samples + node->first, *right = grower->spare + node->first;
    uint32_t n_left = 0, n_right = 0;
    for (uint32_t i = 0, count = node->count; i < count; i++) {
        struct fog_sample sample = mine[i];
        bool goes_right = fog_cut_goes_right(cut, feature.category, feature.bins[sample.row]);
        mine[n_left] = right[n_right] = sample;
        n_left += !goes_right;
        n_right += goes_right;
    }
    memcpy(mine + n_left, right, n_right * sizeof *mine);
    for (uint32_t side = 0; side < 2; side++) {
        struct fog_grown_node *child = &grower->nodes[node->left + side];
        child->first = node->first + side * n_left;
        child->count = side ? n_right : n_left;
        fog_sum_samples(rules, samples + child->first, child->count, child->sum);
    }
}

/* Splits the buds that have a good cut.  Returns those of the next level, in '*n_buds'. */
static struct bud *split_level(struct fog_grower *grower, const struct fog_growth *growth, const struct bud *buds,
                               size_t *n_buds, struct fog_sample *samples, size_t n_features)
{
    struct bud *next = fog_arena_alloc(&grower->tree_arena, 2 * *n_buds, sizeof *next);
    size_t n_next = 0, work = 0, count = *n_buds;
    for (const struct bud *bud = buds; bud < buds + count; bud++) {
        const struct fog_cut *cut = choose_cut(bud, growth->rules.criterion);
        if (cut && cut->gain > growth->min_gain) {
            struct fog_grown_node *node = &grower->nodes[bud->node];
            node->cut = *cut;
            node->left = grower->n_nodes;
            work += 2 * node->count;
            for (uint32_t side = 0, depth = node->depth + 1; side < 2; side++) {
                add_node(grower, growth->rules.width, depth);
            }
        } else if (!cut && !bud->all_features && growth->per_node < n_features) {
            next[n_next++] = bud_after(bud, bud->node);
        }
    }
    FOG_SHARE (worker, b, count, workers_for(grower, work)) {
        if (grower->nodes[buds[b].node].left) {
            share_out(grower, &growth->rules, &grower->nodes[buds[b].node], samples);
        }
    }
    for (const struct bud *bud = buds; bud < buds + count; bud++) {
        for (uint32_t left = grower->nodes[bud->node].left, child = left; left && child < left + 2; child++) {
            if (may_split(growth, &grower->nodes[child], grower->binned->n_classes)) {
                next[n_next++] = bud_after(bud, child);
            }
        }
    }
    *n_buds = n_next;
    return next;
}

static void prepare(struct fog_grower *grower, size_t width)
{
    if (!grower->rooms) {
        grower->n_threads = FOG_MAX(grower->n_threads, 1);
        grower->rooms = fog_arena_take(&grower->arena, grower->n_threads, sizeof *grower->rooms);
        for (size_t t = 0; t < grower->n_threads; t++) {
            grower->rooms[t] = fog_histograms_new(grower->binned->most_bins, width, &grower->arena);
        }
        grower->spare = fog_arena_take(&grower->arena, grower->binned->n_rows, sizeof *grower->spare);
    }
    fog_arena_rewind(&grower->tree_arena, (struct fog_arena){0});
    grower->n_nodes = 0;
}

void fog_grow_tree(struct fog_grower *grower, const struct fog_growth *growth, struct fog_sample *samples,
                   size_t n_samples, uint64_t seed)
{
    prepare(grower, growth->rules.width);
    size_t n_features = growth->features ? growth->n_features : grower->binned->n_features;
    uint32_t *pool = fog_arena_take(&grower->tree_arena, n_features, sizeof *pool);
    for (size_t f = 0; f < n_features; f++) {
        pool[f] = growth->features ? growth->features[f] : f;
    }
    add_node(grower, growth->rules.width, 0);
    grower->nodes[0].count = n_samples;
    fog_sum_samples(&growth->rules, samples, n_samples, grower->nodes[0].sum);

    struct fog_random random = fog_random_start(seed, 0);
    struct bud *buds = fog_arena_alloc(&grower->tree_arena, 1, sizeof *buds);
    for (size_t n_buds = may_split(growth, grower->nodes, grower->binned->n_classes); n_buds;) {
        for (struct bud *bud = buds; bud < buds + n_buds; bud++) {
            size_t count = bud->all_features ? n_features : FOG_MIN(FOG_MAX(growth->per_node, 1), n_features);
            bud->cuts = fog_arena_take(&grower->level_arena, count, sizeof *bud->cuts);
            draw_features(pool, n_features, count, bud, &random);
        }
        search_level(grower, growth, buds, n_buds, samples);
        buds = split_level(grower, growth, buds, &n_buds, samples, n_features);
        fog_arena_rewind(&grower->level_arena, (struct fog_arena){0});
    }
}

void fog_grower_free(struct fog_grower *grower)
{
    free(grower->nodes);
    fog_arena_free(&grower->arena);
    fog_arena_free(&grower->tree_arena);
    fog_arena_free(&grower->level_arena);
}

/* Every node is tried on every row, which vectorises, and beats following each row down a shallow tree. */
FOG_VECTORISED void fog_route_rows(const struct fog_grower *grower, size_t first, size_t count,
                                   uint16_t *restrict leaves)
{
    memset(leaves, 0, count * sizeof *leaves);
    for (size_t n = 0; n < grower->n_nodes; n++) {
        struct fog_grown_node node = grower->nodes[n];
        if (!node.left) {
            continue;
        }
        const struct fog_feature *feature = &grower->binned->features[node.cut.feature];
        const uint16_t *restrict bins = feature->bins + first;
        uint16_t here = n, left = node.left;
        if (feature->category) {
            for (size_t i = 0; i < count; i++) {
                uint16_t child = left + (node.cut.bins >> bins[i] & 1);
                leaves[i] = leaves[i] == here ? child : leaves[i];
            }
            continue;
        }
        /* Taking 1 away wraps the missing bin round to the top. */
        uint16_t shift = node.cut.missing_right, limit = node.cut.bins - shift;
        for (size_t i = 0; i < count; i++) {
            uint16_t child = left + ((uint16_t)(bins[i] - shift) > limit);
            leaves[i] = leaves[i] == here ? child : leaves[i];
        }
    }
}
