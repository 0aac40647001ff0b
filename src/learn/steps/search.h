/* What every search for a subset of the columns shares.  A subset's cost is a quick tree's error on held-out training
 * rows, plus a small price for each column.  Costs are cached, and the best subset ever tried is the result. */
#pragma once

#include "base/random.h"
#include "learn/steps/choice.h"

/* Every search starts its options with these. */
enum { FOG_SEARCH_MAX, FOG_SEARCH_SIZE, FOG_SEARCH_ROUNDS, FOG_SEARCH_PRICE, FOG_SEARCH_OPTIONS };
/* clang-format off */
#define FOG_SEARCH_OPTION_LIST(size_name) \
    FOG_WHOLE("max", 0, 0, FOG_MOST_COLUMNS), FOG_WHOLE(size_name, 50, 2, 10000), \
    FOG_WHOLE("rounds", 50, 1, 10000), FOG_REAL("price", 0.0005, 0, 1)
/* clang-format on */

struct fog_search {
    size_t n_columns, size, rounds;
    bool *subsets; /* The population: 'size' rows of 'n_columns'.  It starts at random. */
    float *costs;  /* Of each, at the last round. */
    bool *best;
    float best_cost;
    struct fog_random random;
    struct fog_search_judge *judge;
};

struct fog_search fog_search_begin(const struct fog_recipe *recipe, const struct fog_rows *rows,
                                   const struct fog_fitting *fitting);
/* Mends those of the subsets that are empty or over the limit, and costs them. */
void fog_search_cost(struct fog_search *search, bool *subsets, size_t count, float *costs);
void fog_search_note_round(struct fog_search *search, float mean_cost);
/* Ends a round by doing both for the first 'count' of the population. */
void fog_search_round(struct fog_search *search, size_t count);
/* Sets the stage to the best subset, notes how the search converged, and releases it. */
void fog_search_finish(struct fog_search *search, struct fog_stage *stage, const struct fog_fitting *fitting);
