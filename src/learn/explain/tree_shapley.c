/* A hybrid takes some inputs from the row and the others from a reference.  It reaches a leaf when 'a' particular
 * inputs come from the row and 'b' from the reference, whatever the rest do.  Of the leaf's value, Shapley gives each
 * of the former (a-1)! b! / (a+b)!, and takes a! (b-1)! / (a+b)! from each of the latter.  So the walk forks only where
 * a reference parts from the row, and references that have gone the same way so far travel together, as a set of bits.
 */
#include "learn/explain/tree_shapley.h"

#include "learn/stage.h"
#include "learn/trees/ensemble.h"

enum { DEEPEST = 1000 }; /* The walk is recursive. */

struct fog_tree_shapley {
    const struct fog_model *model;
    const struct fog_stage *learner;
    uint32_t *input_of_view;
    uint64_t **go_right; /* By tree and node: the references that pass its test. */
    double scale;
};

enum origin { UNDECIDED, FROM_ROW, FROM_REFERENCE };

struct walk {
    const struct fog_tree *tree;
    const uint64_t *go_right;
    const uint32_t *input_of_view;
    const int32_t *views; /* Of the row. */
    size_t n_classes;
    struct fog_contrast contrast;
    uint8_t *origins; /* By input. */
    double *contributions;
};

/* What the leaves below a node give each input from the row, and take from each one from the reference. */
struct credit {
    double given, taken;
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

static bool is_walkable(const struct fog_model *model)
{
    const struct fog_stage *stage = model->first;
    while (stage->next && !stage->method->mixes_columns) {
        stage = stage->next;
    }
    if (stage->method->pass != fog_ensemble_pass) {
        return false;
    }
    const struct fog_ensemble *ensemble = stage->state;
    bool walkable = ensemble->n_trees > 0;
    for (size_t t = 0; t < ensemble->n_trees; t++) {
        walkable &= ensemble->trees[t].depth <= DEEPEST;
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
    if (!is_walkable(model)) {
        return NULL;
    }
    const struct fog_stage *learner = fog_stage_last(model->first);
    const struct fog_ensemble *ensemble = learner->state;
    struct fog_tree_shapley shapley = {
        .model = model,
        .learner = learner,
        .input_of_view = fog_arena_alloc(arena, ensemble->n_views, sizeof(uint32_t)),
        .scale = learner->method == &fog_method_boost ? 1 : 1 / (double)ensemble->n_trees,
    };
    uint32_t *input_of_column = fog_arena_alloc(arena, model->n_columns, sizeof *input_of_column);
    for (size_t i = 0; i < model->n_inputs; i++) {
        input_of_column[model->column_of_input[i]] = i;
    }
    for (size_t v = 0; v < ensemble->n_views; v++) {
        shapley.input_of_view[v] = input_of_column[learner->in.fields[ensemble->views[v].column].source];
    }
    route_references(&shapley, arena);
    return fog_arena_copy(arena, &shapley, 1, sizeof shapley);
}

/* 'weight' is a! b! / (a+b)!, times what one reference counts for. */
FOG_VECTORISED static struct credit descend(const struct walk *walk, uint32_t at, uint64_t references, int a, int b,
                                            double weight)
{
    struct credit sum = {0, 0};
    const struct fog_node *node;
    while ((node = &walk->tree->nodes[at])->left != at) {
        uint32_t input = walk->input_of_view[node->view];
        uint8_t *origin = &walk->origins[input];
        bool right = passes(node, walk->views[node->view]);
        uint64_t parting = *origin == FROM_ROW ? 0 : references & (walk->go_right[at] ^ -(uint64_t)right);
        at = node->left + right;
        if (!parting) {
            continue;
        }
        struct credit own = {0, 0}, other;
        if (*origin == FROM_REFERENCE) {
            other = descend(walk, node->left + !right, parting, a, b, weight);
        } else {
            double part = weight / (a + b + 1);
            *origin = FROM_ROW;
            own = descend(walk, at, parting, a + 1, b, part * (a + 1));
            *origin = FROM_REFERENCE;
            other = descend(walk, node->left + !right, parting, a, b + 1, part * (b + 1));
            *origin = UNDECIDED;
            walk->contributions[input] += own.given - other.taken;
        }
        sum.given += own.given + other.given;
        sum.taken += own.taken + other.taken;
        references ^= parting;
        if (!references) {
            return sum;
        }
    }
    const float *values = walk->tree->values + node->mask * walk->n_classes;
    double value =
        weight * __builtin_popcountll(references) * (values[walk->contrast.class] - values[walk->contrast.rival]);
    return (struct credit){sum.given + value / FOG_MAX(a, 1), sum.taken + value / FOG_MAX(b, 1)};
}

void fog_tree_shapley_add(const struct fog_tree_shapley *shapley, const float *row, struct fog_contrast contrast,
                          struct fog_arena *scratch, double *contributions)
{
    const struct fog_model *model = shapley->model;
    const struct fog_ensemble *ensemble = shapley->learner->state;
    const float **inputs = fog_arena_take(scratch, model->n_inputs, sizeof *inputs);
    for (size_t i = 0; i < model->n_inputs; i++) {
        inputs[i] = &row[i];
    }
    struct walk walk = {
        .input_of_view = shapley->input_of_view,
        .views = views_of(shapley, inputs, 1, scratch),
        .n_classes = shapley->learner->n_classes,
        .contrast = contrast,
        .origins = fog_arena_alloc(scratch, model->n_inputs, sizeof *walk.origins),
    };
    walk.contributions = contributions;
    for (size_t t = 0; t < ensemble->n_trees; t++) {
        walk.tree = &ensemble->trees[t];
        walk.go_right = shapley->go_right[t];
        descend(&walk, 0, contrast.references, 0, 0, shapley->scale / __builtin_popcountll(contrast.references));
    }
}
