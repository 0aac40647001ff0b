/* Kennedy and Eberhart's binary particle swarm: a bit is set with the sigmoid of its velocity, and the velocity is
 * drawn toward the particle's own best subset and the swarm's. */
#include "learn/steps/search.h"

enum { INERTIA = FOG_SEARCH_OPTIONS, OWN_PULL, SWARM_PULL };

static const double top_speed = 4; /* So that any bit may still flip. */

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    struct fog_search search = fog_search_begin(recipe, rows, fitting);
    size_t n_columns = search.n_columns;
    double *velocities = fog_arena_alloc(fitting->scratch, search.size * n_columns, sizeof *velocities);
    bool *own_bests = fog_arena_take(fitting->scratch, search.size * n_columns, sizeof *own_bests);
    float *own_costs = fog_arena_take(fitting->scratch, search.size, sizeof *own_costs);
    for (size_t round = 0; round < search.rounds; round++) {
        fog_search_round(&search, search.size);
        for (size_t p = 0; p < search.size; p++) {
            bool *bits = search.subsets + p * n_columns, *own = own_bests + p * n_columns;
            if (round == 0 || search.costs[p] < own_costs[p]) {
                own_costs[p] = search.costs[p];
                memcpy(own, bits, n_columns);
            }
            for (size_t c = 0; c < n_columns; c++) {
                double velocity = recipe->options[INERTIA] * velocities[p * n_columns + c];
                velocity += recipe->options[OWN_PULL] * fog_random_unit(&search.random) * (own[c] - bits[c]);
                velocity += recipe->options[SWARM_PULL] * fog_random_unit(&search.random) * (search.best[c] - bits[c]);
                velocities[p * n_columns + c] = velocity = fmax(-top_speed, fmin(velocity, top_speed));
                bits[c] = fog_random_unit(&search.random) < 1 / (1 + fog_exp((float)-velocity));
            }
        }
    }
    fog_search_finish(&search, stage, fitting);
    return true;
}

const struct fog_method fog_method_bpso = {
    .name = "bpso",
    .kind = FOG_SELECTOR,
    .summary = "binary particle swarm search for at most 'max' columns (0: any number)",
    .options = {FOG_SEARCH_OPTION_LIST("particles"), FOG_REAL("w", 1, 0, 2), FOG_REAL("c1", 1, 0, 10),
                FOG_REAL("c2", 1, 0, 10)},
    .fit = fit,
    FOG_CHOICE_MEMBERS,
};
