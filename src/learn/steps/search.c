#include "learn/steps/search.h"

#include "base/progress.h"
#include "learn/stage.h"
#include "learn/trees/grow.h"

enum {
    MOST_ROWS = 40000, /* Half to grow on, half to judge by. */
    BINS = 256,
    DEPTH = 10
};

struct fog_search_judge {
    struct fog_binned binned; /* In random order; trees grow on the first half. */
    struct fog_split_rules rules;
    size_t most_columns;
    float price;
    struct fog_words tried; /* Subsets, as their bytes. */
    float *tried_costs;
    float *best_by_round, *mean_by_round;
    size_t round;
};

struct fog_search fog_search_begin(const struct fog_recipe *recipe, const struct fog_rows *rows,
                                   const struct fog_fitting *fitting)
{
    struct fog_arena *scratch = fitting->scratch;
    size_t n_columns = rows->shape.count, size = (size_t)recipe->options[FOG_SEARCH_SIZE];
    size_t rounds = (size_t)recipe->options[FOG_SEARCH_ROUNDS], most = (size_t)recipe->options[FOG_SEARCH_MAX];
    struct fog_search search = {
        n_columns,
        size,
        rounds,
        fog_arena_take(scratch, size * n_columns, sizeof(bool)),
        fog_arena_take(scratch, size, sizeof(float)),
        fog_arena_alloc(scratch, n_columns, sizeof(bool)),
        INFINITY,
        fog_random_start(fitting->seed, 0),
        fog_arena_take(scratch, 1, sizeof *search.judge),
    };
    for (size_t i = 0; i < size * n_columns; i++) {
        search.subsets[i] = fog_random_bits(&search.random) & 1;
    }
    struct fog_rows some = fog_rows_sample(rows, MOST_ROWS, &search.random, scratch);
    *search.judge = (struct fog_search_judge){
        .binned = fog_bin_rows(&some, BINS, scratch),
        .rules = fog_counting_rules(FOG_GINI, rows->classes->count, 2, scratch),
        .most_columns = most ? most : n_columns,
        .price = (float)recipe->options[FOG_SEARCH_PRICE],
        .best_by_round = fog_arena_take(scratch, rounds, sizeof(float)),
        .mean_by_round = fog_arena_take(scratch, rounds, sizeof(float)),
    };
    return search;
}

static size_t count_chosen(const bool *subset, size_t n_columns)
{
    size_t count = 0;
    for (size_t c = 0; c < n_columns; c++) {
        count += subset[c];
    }
    return count;
}

/* Drops columns at random, though those of the best subset so far less readily: else, under a tight limit, chance
 * would undo whatever the search had learned. */
static void mend(struct fog_search *search, bool *subset)
{
    for (size_t count = count_chosen(subset, search->n_columns); count == 0 || count > search->judge->most_columns;) {
        size_t c = fog_random_below(&search->random, search->n_columns);
        if (count == 0 || (subset[c] && (!search->best[c] || fog_random_below(&search->random, 8) == 0))) {
            subset[c] = !subset[c];
            count = subset[c] ? 1 : count - 1;
        }
    }
}

static float held_out_error(const struct fog_search_judge *judge, struct fog_grower *grower, const bool *subset)
{
    const struct fog_binned *binned = &judge->binned;
    size_t half = (binned->n_rows + 1) / 2;
    struct fog_sample *samples = fog_resize(NULL, half, sizeof *samples);
    uint32_t *features = fog_resize(NULL, binned->n_features, sizeof *features);
    struct fog_growth growth = {judge->rules, DEPTH, 1, features, 0, binned->n_features};
    for (size_t f = 0; f < binned->n_features; f++) {
        features[growth.n_features] = f;
        growth.n_features += subset[binned->features[f].column];
    }
    for (size_t row = 0; row < half; row++) {
        samples[row] = (struct fog_sample){row, binned->labels[row], binned->weights[row]};
    }
    fog_grow_tree(grower, &growth, samples, half, 0);
    free(samples);
    free(features);

    uint8_t classes[2 << DEPTH] = {0};
    for (size_t n = 0; n < grower->n_nodes; n++) {
        classes[n] = fog_argmax(grower->nodes[n].sum + 1, binned->n_classes);
    }
    double wrong = 0, total = 0;
    for (size_t first = half; first < binned->n_rows; first += FOG_ROUTE_ROWS) {
        uint16_t leaves[FOG_ROUTE_ROWS];
        size_t count = FOG_MIN(FOG_ROUTE_ROWS, binned->n_rows - first);
        fog_route_rows(grower, first, count, leaves);
        for (size_t i = 0; i < count; i++) {
            wrong += classes[leaves[i]] != binned->labels[first + i] ? binned->weights[first + i] : 0;
            total += binned->weights[first + i];
        }
    }
    return total > 0 ? (float)(wrong / total) : 0;
}

void fog_search_cost(struct fog_search *search, bool *subsets, size_t count, float *costs)
{
    struct fog_search_judge *judge = search->judge;
    size_t n_columns = search->n_columns, known = judge->tried.count;
    for (bool *subset = subsets; subset < subsets + count * n_columns; subset += n_columns) {
        mend(search, subset);
        fog_words_add(&judge->tried, (const char *)subset, n_columns);
    }
    judge->tried_costs = fog_resize(judge->tried_costs, judge->tried.count, sizeof *judge->tried_costs);
#pragma omp parallel
    {
        struct fog_grower grower = {.binned = &judge->binned};
#pragma omp for schedule(dynamic)
        for (size_t i = known; i < judge->tried.count; i++) {
            const bool *subset = (const bool *)judge->tried.items[i];
            judge->tried_costs[i] =
                held_out_error(judge, &grower, subset) + judge->price * (float)count_chosen(subset, n_columns);
        }
        fog_grower_free(&grower);
    }
    for (size_t i = 0; i < count; i++) {
        const bool *subset = subsets + i * n_columns;
        costs[i] = judge->tried_costs[fog_words_find(&judge->tried, (const char *)subset, n_columns)];
        if (costs[i] < search->best_cost) {
            search->best_cost = costs[i];
            memcpy(search->best, subset, n_columns);
        }
    }
}

void fog_search_note_round(struct fog_search *search, float mean_cost)
{
    struct fog_search_judge *judge = search->judge;
    judge->best_by_round[judge->round] = search->best_cost;
    judge->mean_by_round[judge->round++] = mean_cost;
    fog_progress("searching for features", judge->round, search->rounds);
}

void fog_search_round(struct fog_search *search, size_t count)
{
    fog_search_cost(search, search->subsets, count, search->costs);
    float total = 0;
    for (size_t i = 0; i < count; i++) {
        total += search->costs[i];
    }
    fog_search_note_round(search, total / (float)count);
}

void fog_search_finish(struct fog_search *search, struct fog_stage *stage, const struct fog_fitting *fitting)
{
    struct fog_search_judge *judge = search->judge;
    const char *title = stage->method->name;
    fog_fitting_note(fitting, (struct fog_finding){title, "best cost", NULL, judge->best_by_round, judge->round, NULL});
    fog_fitting_note(fitting, (struct fog_finding){title, "mean cost", NULL, judge->mean_by_round, judge->round, NULL});
    fog_choice_set(stage, search->best, fitting->arena);
    fog_words_free(&judge->tried);
    free(judge->tried_costs);
}
