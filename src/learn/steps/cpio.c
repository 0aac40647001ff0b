/* The pigeon-inspired search, made binary by cosine similarity.  In the map-and-compass phase every pigeon flies toward
 * the best one.  In the landmark phase the worse half drops out each round, and the rest fly toward their centre. */
#include "base/sort.h"
#include "learn/steps/search.h"

/* Keeps each bit with a probability equal to the pigeon's cosine similarity to 'goal', and else copies the goal's. */
static void fly(struct fog_search *search, bool *bits, const bool *goal)
{
    double shared = 0, own = 0, goals = 0;
    for (size_t c = 0; c < search->n_columns; c++) {
        shared += bits[c] && goal[c];
        own += bits[c];
        goals += goal[c];
    }
    double similarity = shared > 0 ? shared / sqrt(own * goals) : 0;
    for (size_t c = 0; c < search->n_columns; c++) {
        bits[c] = fog_random_unit(&search->random) < similarity ? bits[c] : goal[c];
    }
}

/* A pigeon that lands on the best or on an earlier one would learn nothing, so it is mutated. */
static void spread_out(struct fog_search *search, size_t pigeon)
{
    size_t n_columns = search->n_columns;
    bool *bits = search->subsets + pigeon * n_columns, copy = memcmp(bits, search->best, n_columns) == 0;
    for (size_t other = 0; other < pigeon && !copy; other++) {
        copy = memcmp(bits, search->subsets + other * n_columns, n_columns) == 0;
    }
    for (uint32_t flips = copy ? 1 + fog_random_below(&search->random, 3) : 0; flips > 0; flips--) {
        bits[fog_random_below(&search->random, n_columns)] ^= true;
    }
}

/* Keeps the better half of the flock, and returns the bits that most of those have. */
static const bool *halve(struct fog_search *search, size_t *flock, struct fog_arena *scratch)
{
    size_t n_columns = search->n_columns;
    const bool *before = fog_arena_copy(scratch, search->subsets, *flock, n_columns);
    const struct fog_ranked *ranked = fog_sort_floats(search->costs, *flock, scratch, flock);
    *flock = (*flock + 1) / 2;
    bool *centre = fog_arena_take(scratch, n_columns, sizeof *centre);
    for (size_t c = 0; c < n_columns; c++) {
        size_t votes = 0;
        for (size_t p = 0; p < *flock; p++) {
            votes += search->subsets[p * n_columns + c] = before[ranked[p].index * n_columns + c];
        }
        centre[c] = 2 * votes >= *flock;
    }
    return centre;
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    struct fog_search search = fog_search_begin(recipe, rows, fitting);
    size_t flock = search.size, landmark_rounds = FOG_MIN((size_t)log2((double)flock), search.rounds / 2);
    for (size_t round = 1; round <= search.rounds; round++) {
        fog_search_round(&search, flock);
        const bool *goal =
            round + landmark_rounds < search.rounds ? search.best : halve(&search, &flock, fitting->scratch);
        for (size_t p = 0; p < flock; p++) {
            fly(&search, search.subsets + p * search.n_columns, goal);
            spread_out(&search, p);
        }
    }
    fog_search_finish(&search, stage, fitting);
    return true;
}

const struct fog_method fog_method_cpio = {
    .name = "cpio",
    .kind = FOG_SELECTOR,
    .summary = "cosine pigeon-inspired search for at most 'max' columns (0: any number)",
    .options = {FOG_SEARCH_OPTION_LIST("pigeons")},
    .fit = fit,
    FOG_CHOICE_MEMBERS,
};
