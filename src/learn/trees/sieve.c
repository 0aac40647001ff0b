#include "learn/trees/sieve.h"

#include <stdatomic.h>

enum {
    ROWS = FOG_SIEVE_ROWS,
    LANES = ROWS / 32,
    RANK_BITS = 16,
    MOST_LEAVES = (1 << RANK_BITS) - 1,
    QUESTIONS_AT_ONCE = 4,
    SEARCHES_AT_ONCE = 8,
    WORTH_SEARCHING = 160, /* Questions about one view. */
    LOOK_AHEAD = 24,       /* Splits whose answers are fetched early. */
    TREES_AT_ONCE = 4      /* Their vectors are added in one pass over the sums. */
};

/* Row r is bit r / LANES of lane r % LANES. */
typedef uint32_t row_set __attribute__((vector_size(LANES * sizeof(uint32_t))));

struct question {
    uint32_t mask;
    int32_t limit;
};

/* A tree's sets are kept in the order of its splits, after those of its two outer borders. */
enum { EVERY_ROW, NO_ROW, FIRST_SPLIT };

struct split {
    uint32_t question;
    uint16_t low, high; /* The sets of the borders that enclose it. */
};

enum progress { UNPLANNED, PLANNING, PLANNED };

struct fog_sieve {
    size_t n_splits, most_leaves;
    size_t least_rows; /* For it to pay. */
    _Atomic enum progress progress;

    struct question *questions; /* View after view, by rising limit. */
    uint32_t *view_ends;        /* Where each view's questions end. */
    size_t n_questions;
    struct split *splits; /* Tree after tree, parents first. */
    uint16_t *borders;    /* Tree after tree, by rank: the set of the border to the left of the leaf. */
    uint32_t *offsets;    /* Tree after tree, by rank: where the leaf's vector is in the tree's values. */
};

/* How much longer the work on sets takes where one does not fit a register. */
static double narrowness(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512f") ? 1 : 3;
#else
    return 3;
#endif
}

/* Rough costs in cycles: for a batch, and for each of its rows. */
static size_t rows_to_pay(const struct fog_ensemble *ensemble, size_t n_splits, size_t n_steps)
{
    double n_questions = (double)FOG_MIN(n_splits / 2, 500 * ensemble->n_views);
    double fixed = 10 * (double)n_splits + 4 * n_questions + 200 * (double)ensemble->n_trees;
    double asking = fmin(n_questions / 12, 11 * (double)ensemble->n_views);
    double step = n_splits > 30000 ? 8 : 4; /* Of a walk, which then misses the cache. */
    double saved = step * (double)n_steps + 8 * (double)ensemble->n_trees - asking;
    return saved > 0 ? (size_t)(narrowness() * fixed / saved) + 1 : SIZE_MAX;
}

struct fog_sieve *fog_sieve_new(const struct fog_ensemble *ensemble, struct fog_arena *arena)
{
    size_t n_splits = 0, most_leaves = 0, n_steps = 0;
    for (const struct fog_tree *tree = ensemble->trees; tree < ensemble->trees + ensemble->n_trees; tree++) {
        n_splits += tree->n_nodes / 2;
        n_steps += tree->depth;
        most_leaves = FOG_MAX(most_leaves, tree->n_nodes / 2 + 1);
    }
    size_t least_rows = rows_to_pay(ensemble, n_splits, n_steps);
    if (most_leaves > MOST_LEAVES || least_rows > ROWS) {
        return NULL;
    }
    struct fog_sieve *sieve = fog_arena_take(arena, 1, sizeof *sieve);
    *sieve = (struct fog_sieve){
        n_splits,
        most_leaves,
        least_rows,
        .view_ends = fog_arena_alloc(arena, ensemble->n_views, sizeof *sieve->view_ends),
        .questions = fog_arena_take(arena, n_splits + QUESTIONS_AT_ONCE, sizeof *sieve->questions),
        .splits = fog_arena_take(arena, n_splits + LOOK_AHEAD, sizeof *sieve->splits),
        .borders = fog_arena_take(arena, n_splits + ensemble->n_trees, sizeof *sieve->borders),
        .offsets = fog_arena_take(arena, n_splits + ensemble->n_trees, sizeof *sieve->offsets),
    };
    return sieve;
}

/* The distinct questions so far, in the order of their arrival. */
struct asked {
    struct fog_node *nodes;
    size_t count;
    uint32_t *slots; /* A hash table of their numbers, plus 1. */
    size_t n_slots;  /* A power of two. */
};

FOG_INLINE uint32_t *slot_of(const struct asked *asked, struct fog_node node)
{
    uint64_t hash =
        ((uint64_t)(node.mask + node.view * 0x9e3779b9U) << 32 | (uint32_t)node.limit) * 0xd1342543de82ef95U;
    for (size_t at = (hash >> 32) * asked->n_slots >> 32;; at = (at + 1) & (asked->n_slots - 1)) {
        if (!asked->slots[at] ||
            memcmp(&asked->nodes[asked->slots[at] - 1], &node, offsetof(struct fog_node, left)) == 0) {
            return &asked->slots[at];
        }
    }
}

static void make_room(struct asked *asked, size_t more)
{
    if (asked->n_slots > 2 * (asked->count + more)) {
        return;
    }
    while (asked->n_slots <= 2 * (asked->count + more)) {
        asked->n_slots *= 4;
    }
    free(asked->slots);
    asked->slots = fog_alloc(asked->n_slots, sizeof *asked->slots);
    asked->nodes = fog_resize(asked->nodes, asked->n_slots / 2, sizeof *asked->nodes);
    for (size_t q = 0; q < asked->count; q++) {
        *slot_of(asked, asked->nodes[q]) = q + 1;
    }
}

static uint32_t number_question(struct asked *asked, struct fog_node node)
{
    uint32_t *slot = slot_of(asked, node);
    if (!*slot) {
        asked->nodes[asked->count++] = node;
        *slot = asked->count;
    }
    return *slot - 1;
}

/* What lies under a node. */
struct branch {
    uint16_t first_rank, n_leaves, low, high;
};

/* 'order' is room for the nodes.  Splits and leaves are taken apart first, since no branch could predict which is
 * next.  The children of the s'th split are nodes 2 s + 1 and 2 s + 2. */
static void plan_tree(const struct fog_tree *tree, size_t n_classes, struct asked *asked, struct branch *branches,
                      uint32_t *order, struct split *splits, uint16_t *borders, uint32_t *offsets)
{
    size_t n_splits = tree->n_nodes / 2;
    for (size_t n = 0, splits_before = 0; n < tree->n_nodes; n++) {
        bool is_leaf = tree->nodes[n].left == n;
        size_t as_leaf = n_splits + n - splits_before;
        order[splits_before + is_leaf * (as_leaf - splits_before)] = n;
        splits_before += !is_leaf;
        branches[n].n_leaves = 1;
    }
    for (size_t s = n_splits; s-- > 0;) {
        branches[order[s]].n_leaves = branches[2 * s + 1].n_leaves + branches[2 * s + 2].n_leaves;
    }
    branches[0] = (struct branch){0, branches[0].n_leaves, EVERY_ROW, NO_ROW};
    make_room(asked, n_splits);
    for (size_t s = 0; s < n_splits; s++) {
        struct branch own = branches[order[s]], *left = &branches[2 * s + 1], *right = left + 1;
        *left = (struct branch){own.first_rank, left->n_leaves, own.low, FIRST_SPLIT + s};
        *right = (struct branch){own.first_rank + left->n_leaves, right->n_leaves, FIRST_SPLIT + s, own.high};
        splits[s] = (struct split){number_question(asked, tree->nodes[order[s]]), own.low, own.high};
    }
    for (size_t i = n_splits; i < tree->n_nodes; i++) {
        struct branch leaf = branches[order[i]];
        borders[leaf.first_rank] = leaf.low;
        offsets[leaf.first_rank] = tree->nodes[order[i]].mask * n_classes;
    }
}

/* One stable pass of a radix sort: by a byte of the limit, and last by view.  Leaves in 'ends' where each digit's
 * questions end. */
static void sort_questions(const struct asked *asked, size_t pass, uint32_t *ends, size_t n_digits,
                           const uint32_t *from, uint32_t *to)
{
    uint32_t *digits = fog_resize(NULL, asked->count, sizeof *digits);
    memset(ends, 0, n_digits * sizeof *ends);
    for (size_t q = 0; q < asked->count; q++) {
        struct fog_node node = asked->nodes[q];
        digits[q] = pass < sizeof node.limit ? ((uint32_t)node.limit ^ 1U << 31) >> 8 * pass & 0xff : node.view;
        ends[digits[q]]++;
    }
    for (size_t digit = 0, total = 0; digit < n_digits; digit++) {
        total += ends[digit];
        ends[digit] = total - ends[digit];
    }
    for (size_t i = 0; i < asked->count; i++) {
        size_t q = pass ? from[i] : i;
        to[ends[digits[q]]++] = q;
    }
    free(digits);
}

/* Lists the questions by view and rising limit, and renumbers those of the splits to match. */
static void list_questions(struct fog_sieve *sieve, const struct asked *asked, size_t n_views)
{
    uint32_t *order = fog_alloc(2 * asked->count, sizeof *order), *other = order + asked->count, byte_ends[256];
    for (size_t pass = 0; pass < sizeof(int32_t); pass += 2) {
        sort_questions(asked, pass, byte_ends, FOG_COUNT(byte_ends), other, order);
        sort_questions(asked, pass + 1, byte_ends, FOG_COUNT(byte_ends), order, other);
    }
    sort_questions(asked, sizeof(int32_t), sieve->view_ends, n_views, other, order);
    sieve->n_questions = asked->count;
    for (size_t i = 0; i < asked->count; i++) {
        sieve->questions[i] = (struct question){asked->nodes[order[i]].mask, asked->nodes[order[i]].limit};
        other[order[i]] = i;
    }
    for (size_t s = 0; s < sieve->n_splits; s++) {
        sieve->splits[s].question = other[sieve->splits[s].question];
    }
    memset(sieve->questions + sieve->n_questions, 0, QUESTIONS_AT_ONCE * sizeof *sieve->questions);
    memset(sieve->splits + sieve->n_splits, 0, LOOK_AHEAD * sizeof *sieve->splits);
    free(order);
}

static void plan(struct fog_sieve *sieve, const struct fog_ensemble *ensemble, size_t n_classes)
{
    struct asked asked = {.n_slots = 1};
    make_room(&asked, 1);
    uint32_t *order = fog_alloc(2 * sieve->most_leaves, sizeof *order);
    struct branch *branches = fog_alloc(2 * sieve->most_leaves, sizeof *branches);
    for (size_t t = 0, n_splits = 0; t < ensemble->n_trees; n_splits += ensemble->trees[t++].n_nodes / 2) {
        plan_tree(&ensemble->trees[t], n_classes, &asked, branches, order, sieve->splits + n_splits,
                  sieve->borders + n_splits + t, sieve->offsets + n_splits + t);
    }
    list_questions(sieve, &asked, ensemble->n_views);
    free(branches);
    free(order);
    free(asked.nodes);
    free(asked.slots);
}

bool fog_sieve_ready(const struct fog_stage *stage, size_t n_rows)
{
    const struct fog_ensemble *ensemble = stage->state;
    struct fog_sieve *sieve = ensemble->sieve;
    if (!sieve || n_rows < sieve->least_rows) {
        return false;
    }
    if (atomic_compare_exchange_strong(&sieve->progress, &(enum progress){UNPLANNED}, PLANNING)) {
        plan(sieve, ensemble, stage->n_classes);
        sieve->progress = PLANNED;
    }
    return sieve->progress == PLANNED;
}

/* Answers a few questions about one view, so that their work overlaps. */
FOG_INLINE void ask(const struct question *questions, bool category, const int32_t *keys, size_t count,
                    row_set *answers)
{
    uint32_t yes[QUESTIONS_AT_ONCE][LANES] = {0}, bit = 1;
    for (size_t row = 0; row < count; row += LANES, bit <<= 1) {
#pragma GCC unroll 8
        for (size_t q = 0; q < QUESTIONS_AT_ONCE; q++) {
            int32_t mask = category ? (int32_t)questions[q].mask : -1, limit = questions[q].limit;
#pragma omp simd
            for (size_t l = 0; l < LANES; l++) {
                uint32_t with = yes[q][l] | bit;
                yes[q][l] = (keys[row + l] & mask) > limit ? with : yes[q][l];
            }
        }
    }
    memcpy(answers, yes, sizeof yes);
}

/* For many questions about one number: puts each row in the set of the first limit that it does not exceed, by binary
 * search.  A question's answer is then the union of the sets after it. */
FOG_INLINE void ask_by_search(const struct question *questions, size_t n_questions, const int32_t *keys, size_t count,
                              row_set *answers)
{
    memset(answers, 0, (n_questions + 1) * sizeof *answers);
    for (size_t row = 0; row < count; row += SEARCHES_AT_ONCE) {
        size_t at[SEARCHES_AT_ONCE] = {0};
        for (size_t left = n_questions; left > 1; left -= left / 2) {
#pragma GCC unroll 8
            for (size_t i = 0; i < SEARCHES_AT_ONCE; i++) {
                size_t middle = at[i] + left / 2;
                at[i] = keys[row + i] > questions[middle].limit ? middle : at[i];
            }
        }
#pragma GCC unroll 8
        for (size_t i = 0; i < SEARCHES_AT_ONCE; i++) {
            size_t exceeded = at[i] + (keys[row + i] > questions[at[i]].limit);
            answers[exceeded][row % LANES + i] |= 1U << row / LANES;
        }
    }
    row_set after = answers[n_questions];
    for (size_t q = n_questions; q-- > 0;) {
        row_set own = answers[q];
        answers[q] = after;
        after |= own;
    }
}

/* Each view runs a little over into the next one's answers, which are then written again. */
FOG_VECTORISED static void answer(const struct fog_stage *stage, struct fog_frame in, size_t first, size_t count,
                                  row_set *answers)
{
    const struct fog_ensemble *ensemble = stage->state;
    const struct fog_sieve *sieve = ensemble->sieve;
    _Alignas(FOG_CACHE_LINE) int32_t keys[ROWS] = {0};
    for (size_t v = 0; v < ensemble->n_views; v++) {
        fog_view_fill(stage, v, in, first, count, keys);
        size_t q = v ? sieve->view_ends[v - 1] : 0, end = sieve->view_ends[v];
        if (stage->in.fields[ensemble->views[v].column].levels) {
            for (; q < end; q += QUESTIONS_AT_ONCE) {
                ask(sieve->questions + q, true, keys, count, answers + q);
            }
        } else if (end - q < WORTH_SEARCHING) {
            for (; q < end; q += QUESTIONS_AT_ONCE) {
                ask(sieve->questions + q, false, keys, count, answers + q);
            }
        } else {
            ask_by_search(sieve->questions + q, end - q, keys, count, answers + q);
        }
    }
}

/* In each half of each lane: afterwards bit b of sets[i] is what bit i of sets[b] was. */
FOG_INLINE void transpose(row_set sets[RANK_BITS])
{
    static const uint32_t masks[] = {0x55555555, 0x33333333, 0x0f0f0f0f, 0x00ff00ff};
#pragma GCC unroll 4
    for (size_t stage = 0; stage < FOG_COUNT(masks); stage++) {
#pragma GCC unroll 16
        for (size_t i = 0; i < RANK_BITS; i++) {
            size_t apart = (size_t)1 << stage;
            if (!(i & apart)) {
                row_set swapped = (sets[i] >> apart ^ sets[i + apart]) & masks[stage];
                sets[i + apart] ^= swapped;
                sets[i] ^= swapped << apart;
            }
        }
    }
}

/* Writes the rank of row r at 2 r, and that of row ROWS / 2 + r after it. */
FOG_VECTORISED static void find_ranks(const struct split *splits, const uint16_t *borders, size_t n_leaves,
                                      const row_set *answers, row_set *beyond, uint16_t *ranks)
{
    beyond[NO_ROW] = (row_set){0};
    beyond[EVERY_ROW] = ~beyond[NO_ROW];
    for (size_t s = 0; s + 1 < n_leaves; s++) {
        __builtin_prefetch(&answers[splits[s + LOOK_AHEAD].question]);
        beyond[FIRST_SPLIT + s] = (answers[splits[s].question] & beyond[splits[s].low]) | beyond[splits[s].high];
    }
    row_set bits[RANK_BITS], parity = {0};
#pragma GCC unroll 16
    for (size_t b = RANK_BITS; b-- > 0;) {
        for (size_t border = (size_t)1 << b; border < n_leaves; border += (size_t)2 << b) {
            parity ^= beyond[borders[border]];
        }
        bits[b] = parity;
    }
    transpose(bits);
    memcpy(ranks, bits, sizeof bits);
}

struct sifted_tree {
    _Alignas(FOG_CACHE_LINE) uint16_t ranks[ROWS];
    const uint32_t *offsets;
    const float *values;
};

FOG_INLINE void add_some(const struct sifted_tree *trees, size_t n_trees, size_t count, size_t part,
                         fog_leaf_part *sums)
{
    const uint32_t *offsets[TREES_AT_ONCE];
    const float *values[TREES_AT_ONCE];
    for (size_t t = 0; t < n_trees; t++) {
        offsets[t] = trees[t].offsets;
        values[t] = trees[t].values + part * FOG_LEAF_PADDING;
    }
    for (size_t half = 0; half < 2 && half * ROWS / 2 < count; half++, sums += ROWS / 2) {
        for (size_t row = 0, end = FOG_MIN(count - half * ROWS / 2, ROWS / 2); row < end; row++) {
            fog_leaf_part sum = sums[row];
            for (size_t t = 0; t < n_trees; t++) {
                sum += *(const fog_leaf_part *)(values[t] + offsets[t][trees[t].ranks[2 * row + half]]);
            }
            sums[row] = sum;
        }
    }
}

/* 'sums' has ROWS vectors for each part. */
FOG_VECTORISED static void add_leaves(const struct sifted_tree *trees, size_t n_trees, size_t count, size_t n_parts,
                                      fog_leaf_part *sums)
{
    for (size_t part = 0; part < n_parts; part++, sums += ROWS) {
        if (n_trees == TREES_AT_ONCE) {
            add_some(trees, TREES_AT_ONCE, count, part, sums);
        }
        for (size_t t = 0; n_trees < TREES_AT_ONCE && t < n_trees; t++) {
            add_some(trees + t, 1, count, part, sums);
        }
    }
}

void fog_sieve_sum(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *sums)
{
    const struct fog_ensemble *ensemble = stage->state;
    const struct fog_sieve *sieve = ensemble->sieve;
    size_t n_parts = fog_leaf_parts(stage->n_classes);
    row_set *answers = fog_arena_take(scratch, sieve->n_questions + QUESTIONS_AT_ONCE, sizeof *answers);
    row_set *beyond = fog_arena_take(scratch, sieve->most_leaves + 1, sizeof *beyond);
    fog_leaf_part *parts = fog_arena_take(scratch, n_parts * ROWS, sizeof *parts);
    for (size_t first = 0; first < in.n_rows; first += ROWS) {
        size_t count = FOG_MIN(ROWS, in.n_rows - first), n_sifted = 0;
        answer(stage, in, first, count, answers);
        memset(parts, 0, n_parts * ROWS * sizeof *parts);
        struct sifted_tree sifted[TREES_AT_ONCE];
        for (size_t t = 0, n_splits = 0; t < ensemble->n_trees; n_splits += ensemble->trees[t++].n_nodes / 2) {
            find_ranks(sieve->splits + n_splits, sieve->borders + n_splits + t, ensemble->trees[t].n_nodes / 2 + 1,
                       answers, beyond, sifted[n_sifted].ranks);
            sifted[n_sifted].offsets = sieve->offsets + n_splits + t;
            sifted[n_sifted].values = ensemble->trees[t].values;
            if (++n_sifted == TREES_AT_ONCE || t + 1 == ensemble->n_trees) {
                add_leaves(sifted, n_sifted, count, n_parts, parts);
                n_sifted = 0;
            }
        }
        fog_leaf_parts_join(parts, ROWS, count, stage->n_classes, sums + first * stage->n_classes);
    }
}
