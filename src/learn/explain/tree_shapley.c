/* A hybrid takes some inputs from the row and the others from a reference.  Say that on the path to a leaf the
 * reference fails the tests of 'a' inputs, and the row those of 'b' others.  A hybrid then reaches the leaf when the
 * former come from the row and the latter from the reference.  Of the leaf's value, Shapley gives each of the former
 * (a-1)! b! / (a+b)!, and takes a! (b-1)! / (a+b)! from each of the latter.  If both fail one input, no hybrid gets
 * there.
 *
 * Many rows go down every path together.  The path's inputs get slots, so that what a row fails is a set of bits, as
 * are the references that are still of use to it.  Rows that fail the same slots get the same from a leaf, which is
 * worked out once for them all. */
#include "learn/explain/tree_shapley.h"

#include "learn/stage.h"
#include "learn/trees/ensemble.h"

enum {
    DEEPEST = 1000, /* The walk is recursive. */
    SLOTS = 64,
    MEMO_BITS = 8
};

struct fog_tree_shapley {
    const struct fog_model *model;
    const struct fog_stage *learner;
    uint32_t *input_of_view;
    uint64_t **go_right; /* By tree and node: the references that pass its test. */
    double scale;
    double weights[SLOTS + 1][SLOTS + 1]; /* a! b! / (a+b+1)! */
};

struct traveller {
    uint64_t failed, references;
    size_t row;
};

struct walk {
    const struct fog_tree_shapley *shapley;
    const struct fog_tree *tree;
    const uint64_t *go_right;
    const int32_t *views;
    size_t n_rows;
    struct fog_contrast contrast;
    double *contributions;
    struct fog_arena *scratch;

    size_t n_slots;
    uint32_t inputs[SLOTS];
    uint64_t failing[SLOTS]; /* The references that fail each slot. */

    /* What a leaf gives each slot, for the rows that came last. */
    uint64_t leaves_seen;
    struct memo {
        uint64_t leaf, failed;
    } memos[1 << MEMO_BITS];
    double *credits; /* 'n_slots' for each memo. */
};

static bool passes(const struct fog_node *node, int32_t value)
{
    return (value & (int32_t)node->mask) > node->limit;
}

/* For each view in turn, its value in each row. */
static const int32_t *views_of(const struct fog_tree_shapley *shapley, const float *const *inputs, size_t n_rows,
                               struct fog_arena *scratch)
{
    const struct fog_model *model = shapley->model;
    const float **columns = fog_arena_alloc(scratch, model->n_columns, sizeof *columns);
    for (size_t i = 0; i < model->n_inputs; i++) {
        columns[model->column_of_input[i]] = inputs[i];
    }
    struct fog_frame prepared = fog_stage_prepare(model->first, (struct fog_frame){columns, n_rows}, scratch);
    size_t n_views = ((const struct fog_ensemble *)shapley->learner->state)->n_views;
    int32_t *views = fog_arena_take(scratch, n_views * n_rows, sizeof *views);
    for (size_t v = 0; v < n_views; v++) {
        fog_view_fill(shapley->learner, v, prepared, 0, n_rows, views + v * n_rows);
    }
    return views;
}

static bool is_of_trees(const struct fog_model *model)
{
    const struct fog_stage *stage = model->first;
    while (stage->next && !stage->method->mixes_columns) {
        stage = stage->next;
    }
    return stage->method->pass == fog_ensemble_pass;
}

/* The most inputs that a path from 'at' tests, beyond those in 'uses'. */
static size_t count_slots(const struct fog_tree_shapley *shapley, const struct fog_tree *tree, uint32_t at,
                          uint32_t *uses)
{
    const struct fog_node *node = &tree->nodes[at];
    if (node->left == at) {
        return 0;
    }
    uint32_t *own = &uses[shapley->input_of_view[node->view]];
    ++*own;
    size_t left = count_slots(shapley, tree, node->left, uses),
           right = count_slots(shapley, tree, node->left + 1, uses);
    return FOG_MAX(left, right) + (--*own == 0);
}

static bool is_walkable(const struct fog_tree_shapley *shapley, struct fog_arena *arena)
{
    const struct fog_ensemble *ensemble = shapley->learner->state;
    uint32_t *uses = fog_arena_alloc(arena, shapley->model->n_inputs, sizeof *uses);
    bool walkable = ensemble->n_trees > 0;
    for (const struct fog_tree *tree = ensemble->trees; walkable && tree < ensemble->trees + ensemble->n_trees;
         tree++) {
        walkable = tree->depth <= SLOTS || (tree->depth <= DEEPEST && count_slots(shapley, tree, 0, uses) <= SLOTS);
    }
    return walkable;
}

static void route_references(struct fog_tree_shapley *shapley, struct fog_arena *arena)
{
    const struct fog_model *model = shapley->model;
    const struct fog_ensemble *ensemble = shapley->learner->state;
    struct fog_arena scratch = {0};
    const float **inputs = fog_arena_take(&scratch, model->n_inputs, sizeof *inputs);
    for (size_t i = 0; i < model->n_inputs; i++) {
        inputs[i] = model->profile.columns[i].references;
    }
    const int32_t *views = views_of(shapley, inputs, FOG_REFERENCES, &scratch);
    shapley->go_right = fog_arena_take(arena, ensemble->n_trees, sizeof *shapley->go_right);
    for (size_t t = 0; t < ensemble->n_trees; t++) {
        const struct fog_tree *tree = &ensemble->trees[t];
        uint64_t *go_right = shapley->go_right[t] = fog_arena_alloc(arena, tree->n_nodes, sizeof *go_right);
        for (size_t n = 0; n < tree->n_nodes; n++) {
            const struct fog_node *node = &tree->nodes[n];
            for (size_t r = 0; node->left != n && r < FOG_REFERENCES; r++) {
                go_right[n] |= (uint64_t)passes(node, views[node->view * FOG_REFERENCES + r]) << r;
            }
        }
    }
    fog_arena_free(&scratch);
}

const struct fog_tree_shapley *fog_tree_shapley_new(const struct fog_model *model, struct fog_arena *arena)
{
    if (!is_of_trees(model)) {
        return NULL;
    }
    struct fog_tree_shapley *shapley = fog_arena_alloc(arena, 1, sizeof *shapley);
    const struct fog_stage *learner = shapley->learner = fog_stage_last(model->first);
    const struct fog_ensemble *ensemble = learner->state;
    shapley->model = model;
    uint32_t *input_of_column = fog_arena_alloc(arena, model->n_columns, sizeof *input_of_column);
    for (size_t i = 0; i < model->n_inputs; i++) {
        input_of_column[model->column_of_input[i]] = i;
    }
    shapley->input_of_view = fog_arena_take(arena, ensemble->n_views, sizeof *shapley->input_of_view);
    for (size_t v = 0; v < ensemble->n_views; v++) {
        shapley->input_of_view[v] = input_of_column[learner->in.fields[ensemble->views[v].column].source];
    }
    if (!is_walkable(shapley, arena)) {
        return NULL;
    }
    shapley->scale = learner->method == &fog_method_boost ? 1 : 1 / (double)ensemble->n_trees;
    for (int a = 0; a <= SLOTS; a++) {
        for (int b = 0; b <= SLOTS; b++) {
            shapley->weights[a][b] = (b ? shapley->weights[a][b - 1] * b : 1) / (a + b + 1);
        }
    }
    route_references(shapley, arena);
    return shapley;
}

FOG_INLINE void share_out(const struct walk *walk, struct traveller traveller, double value, double *credits)
{
    const double(*weights)[SLOTS + 1] = walk->shapley->weights;
    uint64_t sets[SLOTS + 2]; /* The references by how many slots they fail, up to 'most'. */
    size_t most = 0;
    sets[0] = traveller.references;
    for (size_t slot = 0; slot < walk->n_slots; slot++) {
        uint64_t moved = 0;
        for (size_t a = 0; a <= most; a++) {
            uint64_t failing = sets[a] & walk->failing[slot];
            sets[a] = (sets[a] ^ failing) | moved;
            moved = failing;
        }
        sets[most + 1] = moved;
        most += moved != 0;
    }
    int b = __builtin_popcountll(traveller.failed);
    double taken = 0;
    for (size_t a = 0; b && a <= most; a++) {
        taken += weights[b - 1][a] * __builtin_popcountll(sets[a]);
    }
    for (size_t slot = 0; slot < walk->n_slots; slot++) {
        double given = 0;
        for (size_t a = 1; a <= most; a++) {
            given += weights[b][a - 1] * __builtin_popcountll(sets[a] & walk->failing[slot]);
        }
        credits[slot] = value * (traveller.failed >> slot & 1 ? -taken : given);
    }
}

FOG_VECTORISED static void arrive(struct walk *walk, const struct fog_node *leaf, const struct traveller *travellers,
                                  size_t count)
{
    const struct fog_model *model = walk->shapley->model;
    const float *values = walk->tree->values + leaf->mask * walk->shapley->learner->n_classes;
    double value = ((double)values[walk->contrast.class] - values[walk->contrast.rival]) * walk->shapley->scale /
                   __builtin_popcountll(walk->contrast.references);
    size_t n_slots = walk->n_slots;
    uint64_t serial = ++walk->leaves_seen;
    for (const struct traveller *one = travellers; value != 0 && one < travellers + count; one++) {
        size_t place = n_slots <= MEMO_BITS ? one->failed : one->failed * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS);
        double *credits = walk->credits + place * n_slots, *own = walk->contributions + one->row * model->n_inputs;
        if (walk->memos[place].leaf != serial || walk->memos[place].failed != one->failed) {
            walk->memos[place] = (struct memo){serial, one->failed};
            share_out(walk, *one, value, credits);
        }
        for (size_t slot = 0; slot < n_slots; slot++) {
            own[walk->inputs[slot]] += credits[slot];
        }
    }
}

/* Writes those of 'from' that a hybrid can still take to one side of the node, and returns their number. */
static size_t send_on(const struct walk *walk, struct fog_node node, size_t slot, bool right,
                      const struct traveller *from, size_t count, struct traveller *to)
{
    const int32_t *view = walk->views + node.view * walk->n_rows;
    uint64_t failing = walk->failing[slot];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t failed = from[i].failed | (uint64_t)(passes(&node, view[from[i].row]) != right) << slot;
        uint64_t references = from[i].references & ~(failing & -(failed >> slot & 1));
        to[kept] = (struct traveller){failed, references, from[i].row};
        kept += references != 0;
    }
    return kept;
}

static void descend(struct walk *walk, uint32_t at, const struct traveller *travellers, size_t count)
{
    const struct fog_node *node = &walk->tree->nodes[at];
    if (node->left == at) {
        arrive(walk, node, travellers, count);
        return;
    }
    uint32_t input = walk->shapley->input_of_view[node->view];
    size_t n_slots = walk->n_slots, slot = 0;
    while (slot < n_slots && walk->inputs[slot] != input) {
        slot++;
    }
    uint64_t failing = slot < n_slots ? walk->failing[slot] : 0;
    walk->inputs[slot] = input;
    walk->n_slots += slot == n_slots;

    struct fog_arena before = *walk->scratch;
    struct traveller *next = fog_arena_take(walk->scratch, count, sizeof *next);
    for (uint32_t right = 0; right < 2; right++) {
        walk->failing[slot] = failing | (right ? ~walk->go_right[at] : walk->go_right[at]);
        size_t n_next = send_on(walk, *node, slot, right, travellers, count, next);
        if (n_next) {
            descend(walk, node->left + right, next, n_next);
        }
    }
    fog_arena_rewind(walk->scratch, before);
    walk->failing[slot] = failing;
    walk->n_slots = n_slots;
}

void fog_tree_shapley_add(const struct fog_tree_shapley *shapley, const float *rows, size_t count,
                          struct fog_contrast contrast, struct fog_arena *scratch, double *contributions)
{
    size_t n_inputs = shapley->model->n_inputs;
    const float **inputs = fog_arena_take(scratch, n_inputs, sizeof *inputs);
    for (size_t i = 0; i < n_inputs; i++) {
        float *column = fog_arena_take(scratch, count, sizeof *column);
        for (size_t row = 0; row < count; row++) {
            column[row] = rows[row * n_inputs + i];
        }
        inputs[i] = column;
    }
    struct traveller *travellers = fog_arena_take(scratch, count, sizeof *travellers);
    for (size_t row = 0; row < count; row++) {
        travellers[row] = (struct traveller){0, contrast.references, row};
    }
    struct walk walk = {
        .shapley = shapley,
        .views = views_of(shapley, inputs, count, scratch),
        .n_rows = count,
        .contrast = contrast,
        .scratch = scratch,
        .credits = fog_arena_take(scratch, FOG_MIN(n_inputs, SLOTS) << MEMO_BITS, sizeof(double)),
    };
    walk.contributions = contributions;
    const struct fog_ensemble *ensemble = shapley->learner->state;
    for (size_t t = 0; t < ensemble->n_trees; t++) {
        walk.tree = &ensemble->trees[t];
        walk.go_right = shapley->go_right[t];
        descend(&walk, 0, travellers, count);
    }
}
