/* Views, and the plain way to sum an ensemble: walking. */
#include "learn/trees/sieve.h"

enum {
    TILE = 128,         /* Rows whose views lie together. */
    TREES_AT_ONCE = 32, /* Their leaves are found, and then added up. */
    ABREAST = 8,
    STEPS = 4,
    LARGE_TREE = 1024 /* Nodes. */
};

FOG_VECTORISED static void fill_view(struct fog_view view, bool category, const float *restrict values, size_t count,
                                     int32_t *restrict keys)
{
    if (category) {
        for (size_t i = 0; i < count; i++) {
            float bit = fog_clamp(values[i] - (float)(view.variant * FOG_WINDOW), -1, FOG_WINDOW);
            keys[i] = (int32_t)(1U << ((int32_t)bit & 31) & INT32_MAX); /* Both ends land on the sign bit. */
        }
        return;
    }
    int32_t missing = view.variant ? INT32_MAX : INT32_MIN;
    for (size_t i = 0; i < count; i++) {
        keys[i] = isnan(values[i]) ? missing : fog_float_key(values[i]);
    }
}

void fog_view_fill(const struct fog_stage *stage, size_t view, struct fog_frame in, size_t first, size_t count,
                   int32_t *keys)
{
    struct fog_view which = ((const struct fog_ensemble *)stage->state)->views[view];
    /* The processor cannot follow so many columns by itself. */
    fog_prefetch(in.columns[which.column] + first + count, FOG_MIN(TILE, in.n_rows - first - count) * sizeof(float));
    fill_view(which, stage->in.fields[which.column].levels, in.columns[which.column] + first, count, keys);
}

static void fill_views(const struct fog_stage *stage, struct fog_frame in, size_t first, size_t count, int32_t *tile)
{
    for (size_t v = 0; v < ((const struct fog_ensemble *)stage->state)->n_views; v++) {
        fog_view_fill(stage, v, in, first, count, tile + v * TILE);
    }
}

/* Walks 'count' rows down each of 'n_trees' trees, and writes their leaves, TILE apart for each tree.  Walks go side by
 * side, so that their loads overlap, and every few steps those that have arrived drop out without a branch. */
static void walk(const struct fog_tree *trees, size_t n_trees, const int32_t *tile, size_t count, uint32_t *leaves)
{
    struct walker {
        const struct fog_node *nodes;
        uint32_t at, place;
    } walkers[TREES_AT_ONCE * TILE + ABREAST];
    size_t n_walking = 0;
    for (size_t t = 0; t < n_trees; t++) {
        for (size_t row = 0; row < count; row++) {
            walkers[n_walking++] = (struct walker){trees[t].nodes, 0, t * TILE + row};
        }
    }
    while (n_walking) {
        for (size_t i = 0; i < ABREAST; i++) { /* Copies fill the last group. */
            walkers[n_walking + i] = walkers[n_walking - 1];
        }
        for (struct walker *group = walkers; group < walkers + n_walking; group += ABREAST) {
            size_t at[ABREAST];
#pragma GCC unroll 8
            for (size_t step = 0; step < STEPS; step++) {
#pragma GCC unroll 8
                for (size_t i = 0; i < ABREAST; i++) {
                    const struct fog_node *node = &group[i].nodes[step ? at[i] : group[i].at];
                    int32_t value = tile[(size_t)node->view * TILE + group[i].place % TILE];
                    at[i] = node->left + ((value & (int32_t)node->mask) > node->limit);
                }
            }
#pragma GCC unroll 8
            for (size_t i = 0; i < ABREAST; i++) {
                group[i].at = at[i];
            }
        }
        size_t kept = 0;
        for (size_t w = 0; w < n_walking; w++) {
            struct walker walker = walkers[w];
            leaves[walker.place] = walker.at;
            walkers[kept] = walker;
            kept += walker.nodes[walker.at].limit != INT32_MAX;
        }
        n_walking = kept;
    }
}

/* A row's parts lie 'apart' in 'sums'. */
FOG_VECTORISED static void add_leaves(const struct fog_tree *trees, size_t n_trees, const uint32_t *leaves,
                                      size_t count, size_t n_classes, size_t apart, fog_leaf_part *sums)
{
    for (size_t t = 0; t < n_trees; t++, leaves += TILE) {
        const struct fog_node *nodes = trees[t].nodes;
        for (size_t part = 0; part < fog_leaf_parts(n_classes); part++) {
            const float *values = trees[t].values + part * FOG_LEAF_PADDING;
            for (size_t i = 0; i < count; i++) {
                sums[part * apart + i] += *(const fog_leaf_part *)(values + nodes[leaves[i]].mask * n_classes);
            }
        }
    }
}

void fog_leaf_parts_join(const fog_leaf_part *parts, size_t apart, size_t count, size_t n_classes, float *sums)
{
    for (size_t row = 0; row < count; row++) {
        for (size_t k = 0; k < n_classes; k += FOG_LEAF_PADDING) {
            const fog_leaf_part *part = &parts[k / FOG_LEAF_PADDING * apart + row];
            size_t at = row * n_classes + k;
            if (at + FOG_LEAF_PADDING <= count * n_classes) { /* The next row overwrites what is too much. */
                memcpy(sums + at, part, sizeof *part);
            } else {
                memcpy(sums + at, part, (count * n_classes - at) * sizeof *sums);
            }
        }
    }
}

void fog_ensemble_walk(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *sums)
{
    const struct fog_ensemble *ensemble = stage->state;
    size_t n_classes = stage->n_classes, tile_size = FOG_MAX(ensemble->n_views, 1) * TILE;
    size_t n_tiles = ensemble->n_trees > 1 ? (in.n_rows + TILE - 1) / TILE : 1; /* One tree needs each only once. */
    int32_t *tiles = fog_arena_take(scratch, n_tiles * tile_size, sizeof *tiles);
    uint32_t *leaves = fog_arena_take(scratch, TREES_AT_ONCE * TILE, sizeof *leaves);
    fog_leaf_part *parts = fog_arena_alloc(scratch, fog_leaf_parts(n_classes) * in.n_rows, sizeof *parts);
    for (size_t t = 0, n_trees; t < ensemble->n_trees; t += n_trees) {
        /* A large tree goes alone, so that it stays in the cache from tile to tile. */
        bool alone = ensemble->trees[t].n_nodes > LARGE_TREE && in.n_rows > TILE;
        n_trees = alone ? 1 : FOG_MIN(TREES_AT_ONCE, ensemble->n_trees - t);
        for (size_t row = 0; row < in.n_rows; row += TILE) {
            size_t count = FOG_MIN(TILE, in.n_rows - row);
            int32_t *tile = tiles + row / TILE % n_tiles * tile_size;
            if (t == 0) {
                fill_views(stage, in, row, count, tile);
            }
            walk(ensemble->trees + t, n_trees, tile, count, leaves);
            add_leaves(ensemble->trees + t, n_trees, leaves, count, n_classes, in.n_rows, parts + row);
        }
    }
    fog_leaf_parts_join(parts, in.n_rows, in.n_rows, n_classes, sums);
}

void fog_ensemble_sum(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *sums)
{
    (fog_sieve_ready(stage, in.n_rows) ? fog_sieve_sum : fog_ensemble_walk)(stage, in, scratch, sums);
}
