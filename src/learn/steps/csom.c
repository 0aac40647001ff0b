/* Cyborg's selector: a migration through the unit cube, where a column is chosen if its coordinate is above a half. */
#include "learn/stage.h"
#include "learn/steps/migration.h"
#include "learn/steps/search.h"

enum { STEPS = FOG_SEARCH_OPTIONS, MOVING, SPREAD };

static void cost(void *context, const float *points, size_t count, float *costs)
{
    struct fog_search *search = context;
    bool *subsets = fog_resize(NULL, count * search->n_columns, sizeof *subsets);
    for (size_t i = 0; i < count * search->n_columns; i++) {
        subsets[i] = points[i] > 0.5F;
    }
    fog_search_cost(search, subsets, count, costs);
    free(subsets);
}

static void on_round(void *context, float mean_cost)
{
    fog_search_note_round(context, mean_cost);
}

/* After 'qidi' a model reads every column, so only this shows which of them reach the learner. */
static void note_choice(const struct fog_stage *stage, const float *best, const struct fog_fitting *fitting)
{
    const struct fog_choice *choice = stage->state;
    const char **names = fog_arena_take(fitting->scratch, choice->count, sizeof *names);
    float *values = fog_arena_take(fitting->scratch, choice->count, sizeof *values);
    for (size_t i = 0; i < choice->count; i++) {
        names[i] = stage->out.fields[i].name;
        values[i] = best[choice->columns[i]];
    }
    fog_fitting_note(fitting, (struct fog_finding){"Chosen by csom", "coordinate", names, values, choice->count, NULL});
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    struct fog_search search = fog_search_begin(recipe, rows, fitting);
    struct fog_migration migration = {
        search.n_columns,
        search.size,
        search.rounds - 1, /* The refinement is the last. */
        .steps = (size_t)recipe->options[STEPS],
        .moving = recipe->options[MOVING],
        .spread = recipe->options[SPREAD],
        .cost = cost,
        .on_round = on_round,
        .context = &search,
    };
    const float *best = fog_migrate(&migration, &search.random, fitting->scratch);
    fog_search_finish(&search, stage, fitting);
    note_choice(stage, best, fitting);
    return true;
}

const struct fog_method fog_method_csom = {
    .name = "csom",
    .kind = FOG_SELECTOR,
    .summary = "self-organising migration toward three leaders, for at most 'max' columns (0: any number)",
    .options = {FOG_WHOLE("max", 0, 0, FOG_MOST_COLUMNS), FOG_WHOLE("population", 12, 5, 1000),
                FOG_WHOLE("rounds", 15, 2, 10000), FOG_REAL("price", 0.00002, 0, 1), FOG_WHOLE("steps", 2, 2, 50),
                FOG_REAL("moving", 0.3, 0, 1), FOG_REAL("spread", 0, 0, 1)},
    .fit = fit,
    FOG_CHOICE_MEMBERS,
};
