#include "learn/trees/ensemble.h"

#include "learn/trees/sieve.h"

enum { NODE_WORDS = sizeof(struct fog_node) / sizeof(uint32_t) };

/* Until the ensemble is finished, a node's view is twice its feature, plus whether missing values go right. */
static struct fog_node compile_cut(const struct fog_binned *binned, struct fog_cut cut, uint32_t left)
{
    const struct fog_feature *feature = &binned->features[cut.feature];
    return feature->category
               ? (struct fog_node){2 * cut.feature, cut.bins >> 1, 0, left}
               : (struct fog_node){2 * cut.feature + cut.missing_right, UINT32_MAX, feature->limits[cut.bins], left};
}

/* The class of a leaf that is sure of one, or FOG_NONE.  Such leaves, most of a forest's, share their vectors. */
static size_t only_class(const float *vector, size_t n_classes)
{
    size_t nonzero = 0, class = FOG_NONE;
    for (size_t k = 0; k < n_classes; k++) {
        nonzero += vector[k] != 0;
        class = vector[k] == 1 ? k : class;
    }
    return nonzero == 1 ? class : FOG_NONE;
}

struct fog_tree fog_tree_compile(const struct fog_grower *grower, struct fog_arena *arena)
{
    size_t n_classes = grower->binned->n_classes;
    struct fog_node *nodes = fog_resize(NULL, grower->n_nodes, sizeof *nodes);
    float *values = fog_resize(NULL, grower->n_nodes * n_classes + FOG_LEAF_PADDING, sizeof *values);
    uint32_t *grown = fog_alloc(grower->n_nodes, sizeof *grown), shared[FOG_MOST_CLASSES] = {0};
    struct fog_tree tree = {.n_nodes = 1};
    for (uint32_t n = 0; n < tree.n_nodes; n++) { /* Breadth first, which leaves out what pruning has cut off. */
        const struct fog_grown_node *node = &grower->nodes[grown[n]];
        if (node->left) {
            nodes[n] = compile_cut(grower->binned, node->cut, tree.n_nodes);
            grown[tree.n_nodes++] = node->left;
            grown[tree.n_nodes++] = node->left + 1;
            continue;
        }
        size_t class = only_class(node->sum, n_classes);
        uint32_t own = 0, *number = class == FOG_NONE ? &own : &shared[class];
        if (!*number) {
            memcpy(values + tree.n_values * n_classes, node->sum, n_classes * sizeof *values);
            *number = ++tree.n_values;
        }
        nodes[n] = (struct fog_node){0, *number - 1, INT32_MAX, n};
    }
    memset(values + tree.n_values * n_classes, 0, FOG_LEAF_PADDING * sizeof *values);
#pragma omp critical(fog_tree_compile)
    {
        tree.nodes = fog_arena_copy(arena, nodes, tree.n_nodes, sizeof *nodes);
        tree.values = fog_arena_copy(arena, values, tree.n_values * n_classes + FOG_LEAF_PADDING, sizeof *values);
    }
    free(nodes);
    free(values);
    free(grown);
    return tree;
}

static void measure_depth(struct fog_tree *tree)
{
    for (size_t level_end = 1, next_end = 1, n = 0; n < tree->n_nodes; n++) {
        if (n == level_end) {
            tree->depth++;
            level_end = next_end;
        }
        next_end += tree->nodes[n].left == n ? 0 : 2;
    }
}

void fog_ensemble_finish(struct fog_ensemble *ensemble, const struct fog_binned *binned, struct fog_arena *arena)
{
    uint32_t *numbers = fog_alloc(2 * binned->n_features, sizeof *numbers);
    ensemble->views = fog_arena_take(arena, 2 * binned->n_features, sizeof *ensemble->views);
    for (struct fog_tree *tree = ensemble->trees; tree < ensemble->trees + ensemble->n_trees; tree++) {
        for (size_t n = 0; n < tree->n_nodes; n++) {
            uint32_t view = tree->nodes[n].view;
            if (tree->nodes[n].left == n) {
                continue;
            }
            if (!numbers[view]) {
                const struct fog_feature *feature = &binned->features[view / 2];
                ensemble->views[ensemble->n_views] =
                    (struct fog_view){feature->column, feature->category ? feature->window : view % 2};
                numbers[view] = ++ensemble->n_views;
            }
            tree->nodes[n].view = numbers[view] - 1;
        }
        measure_depth(tree);
    }
    ensemble->sieve = fog_sieve_new(ensemble, arena);
    free(numbers);
}

/* Nodes must be in breadth-first order, which rules out cycles and shared children. */
static bool tree_is_sound(const struct fog_tree *tree, size_t n_views)
{
    size_t reached = 1;
    bool sound = true;
    for (size_t n = 0; n < tree->n_nodes; n++) {
        struct fog_node node = tree->nodes[n];
        bool leaf = node.left == n;
        sound &= n < reached && (leaf ? node.limit == INT32_MAX && node.mask < tree->n_values && node.view == 0
                                      : node.left == reached && node.view < n_views && node.limit != INT32_MAX);
        reached += leaf ? 0 : 2;
    }
    return sound && reached == tree->n_nodes;
}

void fog_ensemble_pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct fog_ensemble *ensemble = stage->state;
    fog_archive_length(archive, &ensemble->n_views);
    ensemble->views = fog_archive_words(archive, ensemble->views, 2 * ensemble->n_views);
    for (size_t v = 0; v < ensemble->n_views && !archive->damaged; v++) {
        fog_archive_check(archive, ensemble->views[v].column < stage->in.count &&
                                       ensemble->views[v].variant < FOG_MOST_LEVELS / FOG_WINDOW);
    }
    fog_archive_length(archive, &ensemble->n_trees);
    ensemble->trees = fog_archive_room(archive, ensemble->trees, ensemble->n_trees, sizeof *ensemble->trees);
    for (struct fog_tree *tree = ensemble->trees; tree < ensemble->trees + ensemble->n_trees; tree++) {
        fog_archive_length(archive, &tree->n_nodes);
        fog_archive_length(archive, &tree->n_values);
        tree->nodes = fog_archive_words(archive, tree->nodes, tree->n_nodes * NODE_WORDS);
        tree->values = fog_archive_floats(archive, tree->values, tree->n_values * stage->n_classes + FOG_LEAF_PADDING);
        archive->parameters += tree->n_nodes / 2 - FOG_LEAF_PADDING;
        if (fog_archive_loading(archive) && !archive->damaged &&
            fog_archive_check(archive, tree_is_sound(tree, ensemble->n_views))) {
            measure_depth(tree);
        }
    }
    if (fog_archive_loading(archive) && !archive->damaged) {
        ensemble->sieve = fog_sieve_new(ensemble, archive->arena);
    }
}
