/* Gradient boosting on the softmax loss: second-order, regularised, and with a learned direction for missing values, as
 * in Chen and Guestrin's "XGBoost: A Scalable Tree Boosting System".  Two things make it faster.  A leaf holds a score
 * for every class, so a round grows one tree.  And a row that is already fitted well is only sampled, in proportion to
 * its error and with its weight raised to match, so that late rounds see few rows.
 *
 * With very many classes, a tree's splits are chosen on a random sketch of the gradients, as in Iosipoi and
 * Vakhrushev's "SketchBoost", and only its leaves are worked out for every class. */
#include "base/progress.h"
#include "base/random.h"
#include "base/team.h"
#include "learn/trees/ensemble.h"
#include "table/split.h"

enum { ROUNDS, DEPTH, RATE, COLUMNS, MIN_LEAF, L2, MIN_GAIN, CAUTION, SAMPLE_BELOW, BALANCE, BINS, SHARE };

enum {
    BLOCK = FOG_ROUTE_ROWS,
    SKETCH_CLASSES = 31,
    SKETCH_WIDTH = 2 * (1 + SKETCH_CLASSES),
    LEAST_SAMPLES = 32000 /* Whatever the 'share'. */
};

/* Before the rate.  Newton's step is far too long for a class that is thought all but impossible. */
static const float longest_step = 4;

struct booster {
    struct fog_binned binned;
    struct fog_grower grower;
    size_t width;
    float sample_below;
    double last_error;
    float *scores;                         /* For each block of rows: for each class, BLOCK scores. */
    float *steps;                          /* The last tree: for each class, a value for each node. */
    float *vectors;                        /* Of the sampled rows.  Each block fills its share from the start, */
    struct fog_sample *samples;            /* and likewise here. */
    size_t *n_sampled;                     /* By block. */
    float *probs;                          /* For each thread: those of one block. */
    float *sketches;                       /* Of 'vectors', or NULL with no more than SKETCH_CLASSES. */
    uint8_t sketched_as[FOG_MOST_CLASSES]; /* For each class in this round: what it is added to, */
    float signs[FOG_MOST_CLASSES];         /* and with which sign. */
};

/* Adds the last tree to a block's scores, and writes its probabilities in the same layout. */
FOG_VECTORISED static void update_block(const struct booster *booster, size_t first, size_t count,
                                        float *restrict probs)
{
    size_t n_classes = booster->binned.n_classes, n_nodes = booster->grower.n_nodes;
    float *restrict scores = booster->scores + first * n_classes;
    uint16_t leaves[BLOCK];
    float top[BLOCK], total[BLOCK] = {0};
    fog_route_rows(&booster->grower, first, count, leaves);
    for (size_t k = 0; k < n_classes && n_nodes; k++) {
        const float *restrict steps = booster->steps + k * n_nodes;
        for (size_t i = 0; i < count; i++) {
            scores[k * BLOCK + i] += steps[leaves[i]];
        }
    }
    memcpy(top, scores, sizeof top);
    for (size_t k = 1; k < n_classes; k++) {
        for (size_t i = 0; i < BLOCK; i++) {
            top[i] = FOG_MAX(top[i], scores[k * BLOCK + i]);
        }
    }
    for (size_t k = 0; k < n_classes; k++) {
        for (size_t i = 0; i < BLOCK; i++) {
            /* The floor keeps squared gradients clear of subnormal floats, which are slow. */
            probs[k * BLOCK + i] = fog_exp(FOG_MAX(scores[k * BLOCK + i] - top[i], -25));
            total[i] += probs[k * BLOCK + i];
        }
    }
    for (size_t k = 0; k < n_classes; k++) {
        for (size_t i = 0; i < BLOCK; i++) {
            probs[k * BLOCK + i] /= total[i];
        }
    }
}

/* Systematic sampling: the chances are laid end to end from a random start, and a row is taken at each whole number. */
static size_t sample_block(const struct booster *booster, size_t first, size_t count, const float *probs, float start)
{
    const struct fog_binned *binned = &booster->binned;
    size_t n_sampled = 0, half = booster->width / 2;
    struct fog_sample *samples = booster->samples + first;
    uint32_t reach = (uint32_t)(start * 0x1p24F);
    for (size_t i = 0; i < count; i++) {
        float weight = binned->weights[first + i], error = 1 - probs[binned->labels[first + i] * BLOCK + i];
        float chance = weight * error >= booster->sample_below ? 1 : weight * error / booster->sample_below;
        samples[n_sampled] = (struct fog_sample){first + i, first + n_sampled, weight / chance};
        reach += (uint32_t)(int32_t)(chance * 0x1p24F);
        n_sampled += reach >> 24;
        reach &= 0xffffff;
    }
    float *vector = booster->vectors + first * booster->width;
    for (size_t s = 0; s < n_sampled; s++, vector += booster->width) {
        vector[0] = 1;
        for (size_t k = 0; k < binned->n_classes; k++) {
            float p = probs[k * BLOCK + samples[s].row - first];
            vector[1 + k] = p * (1 - p);
            vector[half + 1 + k] = p;
        }
        vector[half + 1 + binned->labels[samples[s].row]] -= 1;
    }
    return n_sampled;
}

static void draw_sketch(struct booster *booster, uint64_t seed)
{
    struct fog_arena scratch = {0};
    struct fog_random random = fog_random_start(seed, UINT64_MAX);
    const uint32_t *order = fog_permutation(booster->binned.n_classes, &random, &scratch);
    for (size_t k = 0; k < booster->binned.n_classes; k++) {
        booster->sketched_as[k] = order[k] % SKETCH_CLASSES;
        booster->signs[k] = fog_random_bits(&random) & 1 ? 1 : -1;
    }
    fog_arena_free(&scratch);
}

static void sketch_vectors(const struct booster *booster, size_t first, size_t count)
{
    for (size_t v = first; v < first + count; v++) {
        const float *hessians = booster->vectors + v * booster->width + 1, *gradients = hessians + booster->width / 2;
        float *sketch = memset(booster->sketches + v * SKETCH_WIDTH, 0, SKETCH_WIDTH * sizeof *sketch);
        sketch[0] = 1;
        for (size_t k = 0; k < booster->binned.n_classes; k++) {
            sketch[1 + booster->sketched_as[k]] += hessians[k];
            sketch[SKETCH_WIDTH / 2 + 1 + booster->sketched_as[k]] += booster->signs[k] * gradients[k];
        }
    }
}

/* Gives the leaves their sums for every class, in place of those of the sketches. */
static void sum_leaves_in_full(struct booster *booster)
{
    struct fog_grower *grower = &booster->grower;
    struct fog_split_rules full = {.width = booster->width, .vectors = booster->vectors};
    float *sums = fog_arena_alloc(&grower->tree_arena, grower->n_nodes * full.width, sizeof *sums);
    FOG_SHARE (worker, n, grower->n_nodes, grower->n_threads) {
        struct fog_grown_node *node = &grower->nodes[n];
        node->sum = sums + n * full.width;
        fog_sum_samples(&full, booster->samples + node->first, node->left ? 0 : node->count, node->sum);
    }
}

/* Returns how many samples the next tree gets. */
static size_t draw_samples(struct booster *booster, uint64_t seed)
{
    size_t n_rows = booster->binned.n_rows, n_blocks = (n_rows + BLOCK - 1) / BLOCK, total = 0;
    if (booster->sketches) {
        draw_sketch(booster, seed);
    }
    FOG_SHARE (worker, b, n_blocks, n_blocks > 4 ? fog_team_size() : 1) {
        size_t first = b * BLOCK, count = FOG_MIN(BLOCK, n_rows - first);
        float *probs = booster->probs + worker * booster->binned.n_classes * BLOCK;
        struct fog_random random = fog_random_start(seed, b + 1);
        update_block(booster, first, count, probs);
        booster->n_sampled[b] = sample_block(booster, first, count, probs, 0.999F * fog_random_unit(&random));
        if (booster->sketches) {
            sketch_vectors(booster, first, booster->n_sampled[b]);
        }
    }
    for (size_t b = 0; b < n_blocks; total += booster->n_sampled[b++]) {
        memmove(booster->samples + total, booster->samples + b * BLOCK,
                booster->n_sampled[b] * sizeof(struct fog_sample));
    }
    return total;
}

/* The weight of the rows, each times the probability that it gives to the wrong classes. */
static double error_left(const struct booster *booster, size_t n_samples)
{
    double error = 0;
    for (const struct fog_sample *sample = booster->samples; sample < booster->samples + n_samples; sample++) {
        size_t own_gradient = booster->width / 2 + 1 + booster->binned.labels[sample->row];
        error -= sample->weight * booster->vectors[sample->vector * booster->width + own_gradient];
    }
    return error;
}

/* Where the classes overlap, small gains are noise, and chasing them costs accuracy.  Where they do not, small gains
 * are the last real distinctions.  So the gain that a split needs follows the error that is left. */
static float gain_needed(double error, double total_weight, const double *options)
{
    double mean = error / total_weight;
    return (float)(options[MIN_GAIN] + fmin(options[CAUTION] * mean * mean, error / 1000));
}

/* In a noisy table the error stalls while most rows are still drawn.  From then on the threshold follows their number,
 * so that about 'share' of them are. */
static void adjust_sampling(struct booster *booster, size_t n_samples, double error, const double *options)
{
    double most = fmax(options[SHARE] * (double)booster->binned.n_rows, LEAST_SAMPLES);
    if (error > 0.95 * booster->last_error || booster->sample_below > (float)options[SAMPLE_BELOW]) {
        booster->sample_below = (float)fmax(options[SAMPLE_BELOW], booster->sample_below * (double)n_samples / most);
    }
    booster->last_error = error;
}

static void set_leaves(struct booster *booster, float rate, float l2)
{
    size_t n_classes = booster->binned.n_classes, n_nodes = booster->grower.n_nodes, half = booster->width / 2;
    /* Each class steps as if the others stood still, which overshoots by this factor (Friedman, 2001). */
    float overshoot = (float)n_classes / (float)FOG_MAX(n_classes - 1, 1);
    booster->steps = fog_resize(booster->steps, n_classes * n_nodes, sizeof *booster->steps);
    for (size_t n = 0; n < n_nodes; n++) {
        float *sum = booster->grower.nodes[n].sum;
        for (size_t k = 0; k < n_classes; k++) {
            float step = -sum[half + 1 + k] / (overshoot * sum[1 + k] + l2);
            booster->steps[k * n_nodes + n] = sum[k] = rate * fog_clamp(step, -longest_step, longest_step);
        }
    }
}

/* Multiplies each class's odds by its share to the power of -balance, through the first tree's leaves.  Training goes
 * on as if they had not changed. */
static void favour_rare_classes(const struct fog_grower *grower, const double *class_weights, double total,
                                double balance)
{
    for (size_t k = 0; k < grower->binned->n_classes; k++) {
        float offset = class_weights[k] > 0 ? (float)balance * fog_log((float)(total / class_weights[k])) : 0;
        for (size_t n = 0; n < grower->n_nodes; n++) {
            grower->nodes[n].sum[k] += offset;
        }
    }
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    const double *options = recipe->options;
    struct fog_arena *scratch = fitting->scratch;
    struct fog_rows merged = fog_rows_merge(rows, scratch);
    size_t n_rows = merged.frame.n_rows, width = fog_vector_width(FOG_NEWTON, stage->n_classes);
    struct booster booster = {
        .binned = fog_bin_rows(&merged, (size_t)options[BINS], scratch),
        .grower.binned = &booster.binned,
        .width = width,
        .sample_below = (float)options[SAMPLE_BELOW],
        .last_error = INFINITY,
        .scores = fog_arena_alloc(scratch, (n_rows + BLOCK) * stage->n_classes, sizeof(float)),
        .vectors = fog_arena_alloc(scratch, n_rows * width, sizeof(float)),
        .samples = fog_arena_take(scratch, n_rows, sizeof(struct fog_sample)),
        .probs = fog_arena_take(scratch, omp_get_max_threads() * stage->n_classes * BLOCK, sizeof(float)),
        .n_sampled = fog_arena_take(scratch, n_rows / BLOCK + 1, sizeof(size_t)),
    };
    struct fog_growth growth = {
        .rules = {FOG_NEWTON, width, booster.vectors, (float)options[MIN_LEAF], (float)FOG_MAX(options[L2], 1e-6)},
        .depth = (size_t)options[DEPTH],
        .per_node = (size_t)ceil(options[COLUMNS] * (double)booster.binned.n_features),
    };

    if (stage->n_classes > SKETCH_CLASSES) {
        growth.rules.vectors = booster.sketches = fog_arena_take(scratch, n_rows * SKETCH_WIDTH, sizeof(float));
        growth.rules.width = SKETCH_WIDTH;
    }

    double total_weight = 0, class_weights[FOG_MOST_CLASSES] = {0};
    for (size_t row = 0; row < n_rows; row++) {
        total_weight += merged.weights[row];
        class_weights[merged.labels[row]] += merged.weights[row];
    }

    struct fog_ensemble *ensemble = stage->state;
    ensemble->n_trees = (size_t)options[ROUNDS];
    ensemble->trees = fog_arena_take(fitting->arena, ensemble->n_trees, sizeof *ensemble->trees);
    struct fog_random random = fog_random_start(fitting->seed, 0);
    FOG_TEAM
    for (size_t round = 0; round < ensemble->n_trees; round++) {
        booster.grower.n_threads = fog_team_size();
        uint64_t seed = fog_random_bits(&random);
        size_t n_samples = draw_samples(&booster, seed);
        double error = error_left(&booster, n_samples);
        growth.min_gain = gain_needed(error, total_weight, options);
        adjust_sampling(&booster, n_samples, error, options);
        fog_grow_tree(&booster.grower, &growth, booster.samples, n_samples, seed);
        if (booster.sketches) {
            sum_leaves_in_full(&booster);
        }
        set_leaves(&booster, (float)options[RATE], growth.rules.l2);
        if (round == 0) {
            favour_rare_classes(&booster.grower, class_weights, total_weight, options[BALANCE]);
        }
        ensemble->trees[round] = fog_tree_compile(&booster.grower, fitting->arena);
        fog_progress("boosting", round + 1, ensemble->n_trees);
    }
    fog_ensemble_finish(ensemble, &booster.binned, fitting->arena);
    fog_grower_free(&booster.grower);
    free(booster.steps);
    return true;
}

static void score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    fog_ensemble_sum(stage, in, scratch, probs);
    fog_softmax(probs, in.n_rows, stage->n_classes);
}

const struct fog_method fog_method_boost = {
    .name = "boost",
    .kind = FOG_LEARNER,
    .summary = "gradient-boosted trees",
    .options =
        {
            [ROUNDS] = FOG_WHOLE("rounds", 100, 1, 100000),
            [DEPTH] = FOG_WHOLE("depth", 8, 1, FOG_ROUTE_DEPTH),
            [RATE] = FOG_REAL("rate", 0.2, 0.0001, 1),
            [COLUMNS] = FOG_REAL("columns", 0.5, 0.001, 1),
            [MIN_LEAF] = FOG_REAL("min_leaf", 1, 0, 1e9),
            [L2] = FOG_REAL("l2", 1, 0, 1e9),
            [MIN_GAIN] = FOG_REAL("min_gain", 0.01, 0, 1e9),
            [CAUTION] = FOG_REAL("caution", 400, 0, 1e9),
            [SAMPLE_BELOW] = FOG_REAL("sample_below", 0.03, 0, 100),
            [BALANCE] = FOG_REAL("balance", 0, 0, 1),
            [SHARE] = FOG_REAL("share", 1, 0.001, 1),
            [BINS] = FOG_WHOLE("bins", 256, 4, FOG_MOST_BINS),
        },
    .state_size = sizeof(struct fog_ensemble),
    .fit = fit,
    .pass = fog_ensemble_pass,
    .score = score,
};
