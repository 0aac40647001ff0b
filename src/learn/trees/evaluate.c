/* The evaluator that ensemble.h describes. */
#include "learn/trees/ensemble.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    TILE = 128,        /* Rows whose views lie together. */
    TREES_AT_ONCE = 32 /* Their leaves are found, and then added up. */
};

FOG_VECTORISED static void fill_views(const struct fog_stage *stage, struct fog_frame in, size_t first, size_t count,
                                      int32_t *restrict tile)
{
    const struct fog_ensemble *ensemble = stage->state;
    for (size_t v = 0; v < ensemble->n_views; v++, tile += TILE) {
        struct fog_view view = ensemble->views[v];
        const float *restrict values = in.columns[view.column] + first;
        if (stage->in.fields[view.column].levels) {
            for (size_t i = 0; i < count; i++) {
                float bit = fog_clamp(values[i] - (float)(view.variant * FOG_WINDOW), -1, FOG_WINDOW);
                tile[i] = (int32_t)(1U << ((int32_t)bit & 31) & INT32_MAX); /* Both ends land on the sign bit. */
            }
        } else {
            int32_t missing = view.variant ? INT32_MAX : INT32_MIN;
            for (size_t i = 0; i < count; i++) {
                tile[i] = isnan(values[i]) ? missing : fog_float_key(values[i]);
            }
        }
    }
}

/* Walks 'count' rows down each of 'n_trees' trees, and writes their leaves, TILE apart for each tree.  All walks take
 * one step in turn, so that their loads overlap, and those that have arrived drop out without a branch. */
static void walk(const struct fog_tree *trees, size_t n_trees, const int32_t *tile, size_t count, uint32_t *leaves)
{
    struct walker {
        const struct fog_node *nodes;
        uint32_t at, place;
    } walkers[TREES_AT_ONCE * TILE];
    size_t n_walking = 0;
    for (size_t t = 0; t < n_trees; t++) {
        for (size_t row = 0; row < count; row++) {
            walkers[n_walking++] = (struct walker){trees[t].nodes, 0, t * TILE + row};
        }
    }
    while (n_walking) {
        size_t kept = 0;
        for (size_t w = 0; w < n_walking; w++) {
            struct walker walker = walkers[w];
            const struct fog_node *node = &walker.nodes[walker.at];
            int32_t value = tile[node->view * TILE + walker.place % TILE];
            leaves[walker.place] = walker.at = node->left + ((value & (int32_t)node->mask) > node->limit);
            walkers[kept] = walker;
            kept += node->limit != INT32_MAX;
        }
        n_walking = kept;
    }
}

#ifdef __x86_64__
static uint32_t first_label(const struct fog_tree *tree)
{
    return tree->n_nodes > 1 ? tree->tests[0].from : 0;
}

__attribute__((target("avx512f"))) static void test_avx512(const struct fog_tree *tree, const int32_t *tile,
                                                           uint32_t *leaves)
{
    __m512i labels[TILE / 16];
    for (size_t i = 0; i < FOG_COUNT(labels); i++) {
        labels[i] = _mm512_set1_epi32((int)first_label(tree));
    }
    for (const struct fog_test *test = tree->tests; test < tree->tests + tree->n_nodes / 2; test++) {
        const __m512i *view = (const __m512i *)(tile + test->view * TILE);
        __m512i mask = _mm512_set1_epi32((int)test->mask), limit = _mm512_set1_epi32(test->limit);
        __m512i from = _mm512_set1_epi32((int)test->from), to = _mm512_set1_epi32((int)test->to);
        for (size_t i = 0; i < FOG_COUNT(labels); i++) {
            __mmask16 passes = _mm512_cmpgt_epi32_mask(_mm512_and_si512(view[i], mask), limit);
            labels[i] = _mm512_mask_mov_epi32(labels[i], _mm512_mask_cmpeq_epi32_mask(passes, labels[i], from), to);
        }
    }
    for (size_t i = 0; i < FOG_COUNT(labels); i++) {
        ((__m512i *)leaves)[i] = labels[i];
    }
}

__attribute__((target("avx2"))) static void test_avx2(const struct fog_tree *tree, const int32_t *tile,
                                                      uint32_t *leaves)
{
    __m256i labels[TILE / 8];
    for (size_t i = 0; i < FOG_COUNT(labels); i++) {
        labels[i] = _mm256_set1_epi32((int)first_label(tree));
    }
    for (const struct fog_test *test = tree->tests; test < tree->tests + tree->n_nodes / 2; test++) {
        const __m256i *view = (const __m256i *)(tile + test->view * TILE);
        __m256i mask = _mm256_set1_epi32((int)test->mask), limit = _mm256_set1_epi32(test->limit);
        __m256i from = _mm256_set1_epi32((int)test->from), to = _mm256_set1_epi32((int)test->to);
        for (size_t i = 0; i < FOG_COUNT(labels); i++) {
            __m256i passes = _mm256_cmpgt_epi32(_mm256_and_si256(view[i], mask), limit);
            labels[i] =
                _mm256_blendv_epi8(labels[i], to, _mm256_and_si256(passes, _mm256_cmpeq_epi32(labels[i], from)));
        }
    }
    for (size_t i = 0; i < FOG_COUNT(labels); i++) {
        ((__m256i *)leaves)[i] = labels[i];
    }
}
#endif

/* By kernel.  The plain one only walks. */
static void (*const test_every_node[FOG_KERNEL_AVX512 + 1])(const struct fog_tree *, const int32_t *, uint32_t *) = {
    NULL,
#ifdef __x86_64__
    test_avx2,
    test_avx512,
#endif
};

enum fog_kernel fog_best_kernel(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512f") ? FOG_KERNEL_AVX512
           : __builtin_cpu_supports("avx2")  ? FOG_KERNEL_AVX2
                                             : FOG_KERNEL_PLAIN;
#else
    return FOG_KERNEL_PLAIN;
#endif
}

static void find_leaves(const struct fog_tree *trees, size_t n_trees, enum fog_kernel kernel, const int32_t *tile,
                        size_t count, uint32_t *leaves)
{
    size_t walked = 0;
    for (size_t t = 0; t < n_trees && kernel != FOG_KERNEL_PLAIN; t++) {
        size_t test_cost = trees[t].n_nodes * (kernel == FOG_KERNEL_AVX2 ? 2 : 1);
        if (trees[t].tests && test_cost < count * trees[t].depth) {
            walk(trees + walked, t - walked, tile, count, leaves + walked * TILE);
            test_every_node[kernel](&trees[t], tile, leaves + t * TILE);
            walked = t + 1;
        }
    }
    walk(trees + walked, n_trees - walked, tile, count, leaves + walked * TILE);
}

/* Adds 8 classes at a time.  What it reads past a vector is the next one or the tree's padding, and is thrown away. */
FOG_VECTORISED static void add_leaves(const struct fog_tree *trees, size_t n_trees, const uint32_t *leaves,
                                      size_t count, size_t n_classes, float *sums)
{
    typedef float lanes __attribute__((vector_size(FOG_LEAF_PADDING * sizeof(float)), aligned(sizeof(float))));
    size_t parts = (n_classes + FOG_LEAF_PADDING - 1) / FOG_LEAF_PADDING;
    for (size_t t = 0; t < n_trees; t++, leaves += TILE) {
        const struct fog_node *nodes = trees[t].nodes;
        for (size_t p = 0; p < parts; p++) {
            const float *values = trees[t].values + p * FOG_LEAF_PADDING;
            for (size_t i = 0; i < count; i++) {
                ((lanes *)sums)[i * parts + p] += *(const lanes *)(values + nodes[leaves[i]].mask * n_classes);
            }
        }
    }
}

void fog_ensemble_sum(const struct fog_stage *stage, enum fog_kernel kernel, struct fog_frame in,
                      struct fog_arena *scratch, float *sums)
{
    const struct fog_ensemble *ensemble = stage->state;
    size_t n_classes = stage->n_classes, tile_size = FOG_MAX(ensemble->n_views, 1) * TILE;
    size_t width = (n_classes + FOG_LEAF_PADDING - 1) / FOG_LEAF_PADDING * FOG_LEAF_PADDING;
    int32_t *tiles = fog_arena_take(scratch, (in.n_rows + TILE - 1) / TILE * tile_size, sizeof *tiles);
    uint32_t *leaves = fog_arena_take(scratch, TREES_AT_ONCE * TILE, sizeof *leaves);
    float *padded = fog_arena_alloc(scratch, in.n_rows * width, sizeof *padded);
    for (size_t row = 0; row < in.n_rows; row += TILE) {
        fill_views(stage, in, row, FOG_MIN(TILE, in.n_rows - row), tiles + row / TILE * tile_size);
    }
    for (size_t t = 0, n_trees; t < ensemble->n_trees; t += n_trees) {
        /* A large tree goes alone, so that it stays in the cache from tile to tile. */
        n_trees = ensemble->trees[t].tests || in.n_rows <= TILE ? FOG_MIN(TREES_AT_ONCE, ensemble->n_trees - t) : 1;
        for (size_t row = 0; row < in.n_rows; row += TILE) {
            size_t count = FOG_MIN(TILE, in.n_rows - row);
            find_leaves(ensemble->trees + t, n_trees, kernel, tiles + row / TILE * tile_size, count, leaves);
            add_leaves(ensemble->trees + t, n_trees, leaves, count, n_classes, padded + row * width);
        }
    }
    for (size_t row = 0; row < in.n_rows; row++) {
        memcpy(sums + row * n_classes, padded + row * width, n_classes * sizeof *sums);
    }
}
