/* Trees whose leaves hold the shares of the classes: CART, C4.5 and Breiman's random forest. */
#include "base/progress.h"
#include "base/random.h"
#include "base/team.h"
#include "learn/trees/ensemble.h"

enum { DEPTH, MIN_LEAF, BINS, CONFIDENCE };

enum { FOREST_TREES, FOREST_DEPTH, FOREST_MIN_LEAF, FOREST_COLUMNS, FOREST_BINS };

static struct fog_tree compile_shares(struct fog_grower *grower, struct fog_arena *arena)
{
    size_t n_classes = grower->binned->n_classes;
    for (struct fog_grown_node *node = grower->nodes; node < grower->nodes + grower->n_nodes; node++) {
        if (!node->left) {
            memmove(node->sum, node->sum + 1, n_classes * sizeof *node->sum);
            fog_normalise(node->sum, 1, n_classes);
        }
    }
    return fog_tree_compile(grower, arena);
}

/* The z that a normal variable exceeds with this probability. */
static double normal_deviate(double probability)
{
    double low = 0, high = 10;
    while (high - low > 1e-9) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) / 2 > probability ? &low : &high) = middle;
    }
    return low;
}

/* Quinlan's pessimistic count of a leaf's errors: the upper confidence limit of the binomial. */
static double expected_errors(double weight, double errors, double confidence, double z)
{
    if (errors < 1) {
        double none = weight * (1 - pow(confidence, 1 / weight));
        return errors > 0 ? none + errors * (expected_errors(weight, 1, confidence, z) - none) : none;
    }
    if (errors + 0.5 >= weight) {
        return weight;
    }
    double rate = (errors + 0.5) / weight, spread = z * z / weight;
    return weight * (rate + spread / 2 + sqrt(spread * rate * (1 - rate) + spread * spread / 4)) / (1 + spread);
}

/* Replaces each subtree that is not expected to do better than a leaf. */
static void prune(struct fog_grower *grower, double confidence, struct fog_arena *scratch)
{
    double *errors = fog_arena_take(scratch, grower->n_nodes, sizeof *errors), z = normal_deviate(confidence);
    for (size_t n = grower->n_nodes; n-- > 0;) {
        struct fog_grown_node *node = &grower->nodes[n];
        float right = node->sum[1 + fog_argmax(node->sum + 1, grower->binned->n_classes)];
        errors[n] = expected_errors(node->sum[0], node->sum[0] - right, confidence, z);
        if (node->left && errors[n] > errors[node->left] + errors[node->left + 1] + 0.1) {
            errors[n] = errors[node->left] + errors[node->left + 1];
        } else {
            node->left = 0;
        }
    }
}

static bool fit_one(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                    const struct fog_fitting *fitting)
{
    bool c45 = stage->method == &fog_method_c45;
    struct fog_rows merged = fog_rows_merge(rows, fitting->scratch);
    struct fog_binned binned = fog_bin_rows(&merged, (size_t)recipe->options[BINS], fitting->scratch);
    struct fog_sample *samples = fog_arena_take(fitting->scratch, binned.n_rows, sizeof *samples);
    for (size_t row = 0; row < binned.n_rows; row++) {
        samples[row] = (struct fog_sample){row, binned.labels[row], binned.weights[row]};
    }
    struct fog_growth growth = {
        .rules = fog_counting_rules(c45 ? FOG_ENTROPY : FOG_GINI, stage->n_classes, (float)recipe->options[MIN_LEAF],
                                    fitting->scratch),
        .depth = (size_t)recipe->options[DEPTH],
        .min_gain = c45 ? 0 : -INFINITY,
        .per_node = binned.n_features,
    };
    struct fog_grower grower = {.binned = &binned};
    FOG_TEAM
    {
        grower.n_threads = fog_team_size();
        fog_grow_tree(&grower, &growth, samples, binned.n_rows, fitting->seed);
    }
    if (c45) {
        prune(&grower, recipe->options[CONFIDENCE], fitting->scratch);
    }
    struct fog_tree tree = compile_shares(&grower, fitting->arena);
    struct fog_ensemble *ensemble = stage->state;
    *ensemble = (struct fog_ensemble){fog_arena_copy(fitting->arena, &tree, 1, sizeof tree), .n_trees = 1};
    fog_ensemble_finish(ensemble, &binned, fitting->arena);
    fog_grower_free(&grower);
    return true;
}

/* In a bootstrap sample, a row that stands for 'weight' copies is drawn a Poisson number of times.  'none' is
 * e^-weight. */
static float times_drawn(float weight, float none, struct fog_random *random)
{
    float luck = (float)fog_random_unit(random), times = 0;
    if (weight > 30) { /* Any spread of the right size will do. */
        return weight + (2 * luck - 1) * sqrtf(3 * weight);
    }
    /* The first few terms are taken without a branch, which could not be predicted. */
    float chance = none;
    for (int term = 1; term <= 4 || (luck >= 0 && term < 100); term++) {
        luck -= chance;
        times += (float)(luck >= 0);
        chance *= weight * (1 / (float)term);
    }
    return times;
}

static size_t bootstrap(const struct fog_binned *binned, const float *none, struct fog_random *random,
                        struct fog_sample *samples)
{
    size_t count = 0;
    while (!count) {
        for (size_t row = 0; row < binned->n_rows; row++) {
            samples[count] =
                (struct fog_sample){row, binned->labels[row], times_drawn(binned->weights[row], none[row], random)};
            count += samples[count].weight > 0;
        }
    }
    return count;
}

static bool fit_forest(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                       const struct fog_fitting *fitting)
{
    const double *options = recipe->options;
    struct fog_rows merged = fog_rows_merge(rows, fitting->scratch);
    struct fog_binned binned = fog_bin_rows(&merged, (size_t)options[FOREST_BINS], fitting->scratch);
    double n_features = (double)binned.n_features;
    struct fog_growth growth = {
        .rules = fog_counting_rules(FOG_GINI, stage->n_classes, (float)options[FOREST_MIN_LEAF], fitting->scratch),
        .depth = (size_t)options[FOREST_DEPTH],
        .min_gain = -INFINITY,
        .per_node =
            (size_t)lround(options[FOREST_COLUMNS] > 0 ? options[FOREST_COLUMNS] * n_features : sqrt(n_features)),
    };
    float *none = fog_arena_take(fitting->scratch, binned.n_rows, sizeof *none);
    for (size_t row = 0; row < binned.n_rows; row++) {
        none[row] = fog_exp(-FOG_MAX(binned.weights[row], 1e-4F));
    }

    struct fog_ensemble *ensemble = stage->state;
    ensemble->n_trees = (size_t)options[FOREST_TREES];
    ensemble->trees = fog_arena_take(fitting->arena, ensemble->n_trees, sizeof *ensemble->trees);
#pragma omp parallel
    {
        struct fog_grower grower = {.binned = &binned};
        struct fog_sample *samples = fog_resize(NULL, binned.n_rows, sizeof *samples);
#pragma omp for schedule(dynamic)
        for (size_t t = 0; t < ensemble->n_trees; t++) {
            struct fog_random random = fog_random_start(fitting->seed, t);
            size_t n_samples = bootstrap(&binned, none, &random, samples);
            fog_grow_tree(&grower, &growth, samples, n_samples, fog_random_bits(&random));
            ensemble->trees[t] = compile_shares(&grower, fitting->arena);
            fog_progress("growing a forest", t + 1, ensemble->n_trees);
        }
        free(samples);
        fog_grower_free(&grower);
    }
    fog_ensemble_finish(ensemble, &binned, fitting->arena);
    return true;
}

static void score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    fog_ensemble_sum(stage, in, scratch, probs);
    if (((const struct fog_ensemble *)stage->state)->n_trees != 1) {
        fog_normalise(probs, in.n_rows, stage->n_classes);
    }
}

#define LEARNER                                                                                                        \
    .kind = FOG_LEARNER, .state_size = sizeof(struct fog_ensemble), .pass = fog_ensemble_pass, .score = score
#define DEPTH_OPTION FOG_WHOLE("depth", 100, 1, 1000)
#define BINS_OPTION FOG_WHOLE("bins", 1024, 4, FOG_MOST_BINS)

const struct fog_method fog_method_tree = {
    .name = "tree",
    .summary = "one CART tree, split by Gini impurity",
    /* Any row may be a leaf, however light AdaBoost has made it. */
    .options = {DEPTH_OPTION, FOG_REAL("min_leaf", 0, 0, 1e9), BINS_OPTION},
    .fit = fit_one,
    LEARNER,
};

const struct fog_method fog_method_c45 = {
    .name = "c45",
    .summary = "one C4.5 (J48) tree, split by gain ratio and pruned",
    .options = {DEPTH_OPTION, FOG_REAL("min_leaf", 2, 0, 1e9), BINS_OPTION, FOG_REAL("confidence", 0.25, 0.0001, 0.5)},
    .fit = fit_one,
    LEARNER,
};

const struct fog_method fog_method_forest = {
    .name = "forest",
    .summary = "a random forest; columns=0 tries the square root of their number",
    .options = {FOG_WHOLE("trees", 100, 1, 100000), DEPTH_OPTION, FOG_REAL("min_leaf", 1, 0, 1e9),
                FOG_REAL("columns", 0, 0, 1), BINS_OPTION},
    .is_slow = true,
    .fit = fit_forest,
    LEARNER,
};
