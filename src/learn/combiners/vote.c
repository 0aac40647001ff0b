/* Combiners whose members vote: 'vote', Breiman's bagging, and AdaBoost in its many-class form, SAMME. */
#include "learn/combiners/vote.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "base/random.h"
#include "learn/stage.h"

struct ballot {
    float *weights; /* For each member. */
};

static void make_room(struct fog_stage *stage, size_t n_members, const struct fog_fitting *fitting)
{
    struct ballot *ballot = stage->state;
    ballot->weights = fog_arena_take(fitting->arena, n_members, sizeof *ballot->weights);
    stage->members = fog_arena_take(fitting->arena, n_members, sizeof(struct fog_stage *));
}

static bool add_member(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                       const struct fog_fitting *fitting)
{
    struct fog_fitting own = fog_fitting_fork(fitting, stage->n_members);
    own.findings = stage->method == &fog_method_vote || !stage->n_members ? own.findings : NULL;
    ((struct ballot *)stage->state)->weights[stage->n_members] = 1;
    stage->members[stage->n_members] = fog_stage_fit(recipe, rows, &own);
    return stage->members[stage->n_members++] != NULL;
}

/* After an interrupt, the members that are there do better without ones that have had no training. */
static bool cut_short(const struct fog_stage *stage, size_t planned)
{
    bool cut = stage->n_members && fog_interrupted();
    if (cut) {
        fog_warn("%s: interrupted; keeping %zu of %zu members", stage->method->name, stage->n_members, planned);
    }
    return cut;
}

static bool fit_vote(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                     const struct fog_fitting *fitting)
{
    make_room(stage, recipe->n_members, fitting);
    bool ok = true;
    for (size_t m = 0; ok && m < recipe->n_members && !cut_short(stage, recipe->n_members); m++) {
        ok = add_member(stage, recipe->members[m], rows, fitting);
    }
    return ok;
}

static bool fit_bag(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                    const struct fog_fitting *fitting)
{
    size_t n_bags = (size_t)recipe->options[0], n_rows = rows->frame.n_rows;
    make_room(stage, n_bags, fitting);
    struct fog_random random = fog_random_start(fitting->seed, 0);
    bool ok = true;
    for (size_t bag = 0; ok && bag < n_bags && !cut_short(stage, n_bags); bag++) {
        struct fog_arena before = *fitting->scratch;
        float *weights = fog_arena_alloc(fitting->scratch, n_rows, sizeof *weights);
        uint32_t *drawn = fog_arena_take(fitting->scratch, n_rows, sizeof *drawn);
        for (size_t i = 0; i < n_rows; i++) {
            size_t row = fog_random_below(&random, n_rows);
            weights[row] += rows->weights[row];
        }
        size_t count = 0;
        for (size_t row = 0; row < n_rows; row++) {
            drawn[count] = row;
            count += weights[row] > 0;
        }
        struct fog_rows weighted = *rows;
        weighted.weights = weights;
        weighted = fog_rows_pick(&weighted, (struct fog_subset){drawn, count}, fitting->scratch);
        ok = add_member(stage, recipe->members[0], &weighted, fitting);
        fog_arena_rewind(fitting->scratch, before);
        fog_progress("bagging", bag + 1, n_bags);
    }
    return ok;
}

/* Returns the member's say, which is 0 when it is no better than chance, and raises the weights of the rows that it
 * gets wrong.  '*flawless' is set when there are none. */
static float reweigh(const struct fog_stage *member, const struct fog_rows *rows, float *weights, bool *flawless)
{
    struct fog_arena scratch = {0};
    size_t n_rows = rows->frame.n_rows, n_classes = member->n_classes;
    const float *probs = fog_stage_score_all(member, rows->frame, &scratch);
    bool *missed = fog_arena_take(&scratch, n_rows, sizeof *missed);
    double wrong = 0, total = 0;
    for (size_t row = 0; row < n_rows; row++) {
        missed[row] = fog_argmax(probs + row * n_classes, n_classes) != rows->labels[row];
        wrong += missed[row] ? weights[row] : 0;
        total += weights[row];
    }
    *flawless = wrong == 0;
    double boost = (total - wrong) / FOG_MAX(wrong, 1e-10 * total) * (double)(n_classes - 1);
    double shrink = total / (total - wrong + wrong * boost);
    for (size_t row = 0; row < n_rows; row++) {
        weights[row] = (float)FOG_MAX(weights[row] * (missed[row] ? boost : 1) * shrink, 1e-12);
    }
    fog_arena_free(&scratch);
    return boost > 1 ? (float)log(boost) : 0;
}

static bool fit_adaboost(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                         const struct fog_fitting *fitting)
{
    size_t rounds = (size_t)recipe->options[0];
    make_room(stage, rounds, fitting);
    struct ballot *ballot = stage->state;
    struct fog_rows weighted = fog_rows_merge(rows, fitting->scratch);
    float *weights = fog_arena_copy(fitting->scratch, weighted.weights, weighted.frame.n_rows, sizeof *weights);
    weighted.weights = weights;
    bool flawless = false;
    for (size_t round = 0; round < rounds && !flawless && !cut_short(stage, rounds); round++) {
        if (!add_member(stage, recipe->members[0], &weighted, fitting)) {
            return false;
        }
        float say = reweigh(stage->members[round], &weighted, weights, &flawless);
        if (say == 0) {
            stage->n_members -= round > 0;
            break;
        }
        ballot->weights[round] = say;
        fog_progress("AdaBoost", round + 1, rounds);
    }
    return true;
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct ballot *ballot = stage->state;
    fog_stage_pass_members(stage, stage->n_classes, archive);
    ballot->weights = fog_archive_floats(archive, ballot->weights, stage->n_members);
    for (size_t m = 0; m < stage->n_members && !archive->damaged; m++) {
        fog_archive_check(archive, ballot->weights[m] > 0);
    }
}

static void score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    const struct ballot *ballot = stage->state;
    size_t n_classes = stage->n_classes, size = in.n_rows * n_classes;
    float *opinion = fog_arena_take(scratch, size, sizeof *opinion);
    memset(probs, 0, size * sizeof *probs);
    for (size_t m = 0; m < stage->n_members; m++) {
        fog_stage_score(stage->members[m], in, scratch, opinion);
        if (stage->method == &fog_method_adaboost) {
            for (size_t row = 0; row < size; row += n_classes) {
                probs[row + fog_argmax(opinion + row, n_classes)] += ballot->weights[m];
            }
        } else {
            for (size_t i = 0; i < size; i++) {
                probs[i] += ballot->weights[m] * opinion[i];
            }
        }
    }
    fog_normalise(probs, in.n_rows, n_classes);
}

struct fog_stage *fog_vote_of(struct fog_stage **members, size_t count, struct fog_arena *arena)
{
    struct ballot ballot = {fog_arena_take(arena, count, sizeof *ballot.weights)};
    for (size_t m = 0; m < count; m++) {
        ballot.weights[m] = 1;
    }
    struct fog_stage vote = {&fog_method_vote,
                             fog_arena_copy(arena, &ballot, 1, sizeof ballot),
                             members[0]->in,
                             members[0]->in,
                             members[0]->n_classes,
                             members,
                             count,
                             NULL};
    return fog_arena_copy(arena, &vote, 1, sizeof vote);
}

#define VOTING .kind = FOG_COMBINER, .state_size = sizeof(struct ballot), .pass = pass, .score = score

const struct fog_method fog_method_vote = {
    "vote", .summary = "the mean of the recipes' probabilities", .most_members = 64, .is_summed = true, .fit = fit_vote,
    VOTING};

const struct fog_method fog_method_bag = {
    .name = "bag",
    .summary = "the mean of a recipe fitted to bootstrap samples",
    .options = {FOG_WHOLE("bags", 10, 1, 10000)},
    .most_members = 1,
    .fit = fit_bag,
    VOTING,
};

const struct fog_method fog_method_adaboost = {
    .name = "adaboost",
    .summary = "a recipe refitted with more weight on its mistakes (SAMME)",
    .options = {FOG_WHOLE("rounds", 50, 1, 10000)},
    .most_members = 1,
    .fit = fit_adaboost,
    VOTING,
};
