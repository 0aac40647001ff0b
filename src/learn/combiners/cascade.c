/* SALMA's levels.  Each tells one class from the rest, and the first that claims a row decides.  A row that none claims
 * is not benign, so it takes the likeliest of the other classes. */
#include "base/sort.h"
#include "learn/stage.h"
#include "learn/sums.h"
#include "table/split.h"

/* The members are one for each class; or just one, when its learner fits every class against the rest anyway. */
struct cascade {
    uint32_t *order;
    size_t benign;
};

static const char *const paper_order[] = {"r2l", "dos", "probe", "u2r"};
static const struct fog_classes two_sides = {{"rest", "class"}, 2, FOG_NONE};

static bool fit_levels(struct fog_stage *stage, const struct fog_recipe *level, const struct fog_rows *rows,
                       const struct fog_fitting *fitting)
{
    const struct fog_recipe *learner = level;
    while (learner->next) {
        learner = learner->next;
    }
    stage->n_members = learner->method->score_each ? 1 : stage->n_classes;
    stage->members = fog_arena_take(fitting->arena, stage->n_members, sizeof(struct fog_stage *));
    uint8_t *sides = fog_arena_take(fitting->scratch, rows->frame.n_rows, 1);
    struct fog_rows one_class = {rows->shape, rows->frame, sides, rows->weights, &two_sides};
    for (size_t k = 0; k < stage->n_members; k++) {
        for (size_t row = 0; row < rows->frame.n_rows; row++) {
            sides[row] = rows->labels[row] == k;
        }
        struct fog_fitting own = fog_fitting_fork(fitting, k);
        stage->members[k] = fog_stage_fit(level, stage->n_members == 1 ? rows : &one_class, &own);
        if (!stage->members[k]) {
            return false;
        }
    }
    return true;
}

/* For each row, each level's probability that the row is its own. */
static void ask_levels(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *claims)
{
    if (stage->n_members == 1) {
        const struct fog_stage *learner = fog_stage_last(stage->members[0]);
        learner->method->score_each(learner, fog_stage_prepare(stage->members[0], in, scratch), scratch, claims);
        return;
    }
    float *sides = fog_arena_take(scratch, 2 * in.n_rows, sizeof *sides);
    for (size_t k = 0; k < stage->n_members; k++) {
        fog_stage_score(stage->members[k], in, scratch, sides);
        for (size_t row = 0; row < in.n_rows; row++) {
            claims[row * stage->n_classes + k] = sides[2 * row + 1];
        }
    }
}

/* Fills 'ranks' with 1 less each level's F1 on a held-out fifth of the rows. */
static bool rank_by_validation(struct fog_stage trial, const struct fog_recipe *level, const struct fog_rows *rows,
                               struct fog_fitting fitting, float *ranks)
{
    struct fog_arena arena = {0};
    size_t n_rows = rows->frame.n_rows, n_classes = trial.n_classes;
    struct fog_split split =
        fog_split_at(fog_split_stratified(rows->labels, n_rows, fitting.seed, &arena), n_rows, 0, 0.2, &arena);
    struct fog_rows train = fog_rows_pick(rows, split.train, &arena), test = fog_rows_pick(rows, split.test, &arena);
    fitting.arena = &arena;
    fitting.findings = NULL;
    bool ok = fit_levels(&trial, level, &train, &fitting);
    double errors[2 * FOG_MOST_CLASSES] = {0}, *hits = errors + n_classes;
    for (size_t first = 0; ok && first < split.test.count; first += FOG_BATCH_ROWS) {
        struct fog_arena before = arena;
        size_t count = FOG_MIN(FOG_BATCH_ROWS, split.test.count - first);
        float *claims = fog_arena_take(&arena, count * n_classes, sizeof *claims);
        ask_levels(&trial, fog_frame_slice(test.frame, test.shape.count, first, count, &arena), &arena, claims);
        for (size_t i = 0; i < count * n_classes; i++) {
            bool claimed = claims[i] > 0.5F, own = test.labels[first + i / n_classes] == i % n_classes;
            hits[i % n_classes] += claimed && own ? 1 : 0;
            errors[i % n_classes] += claimed != own ? 1 : 0;
        }
        fog_arena_rewind(&arena, before);
    }
    ok = ok && fog_sums_total(fitting.sums, errors, 2 * n_classes, fog_sums_add);
    for (size_t k = 0; k < n_classes; k++) {
        ranks[k] = hits[k] > 0 ? (float)(errors[k] / (2 * hits[k] + errors[k])) : 1;
    }
    fog_arena_free(&arena);
    return ok;
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    const struct fog_classes *classes = rows->classes;
    const char *const *names = recipe->n_words ? recipe->words : paper_order;
    size_t n_names = recipe->n_words ? recipe->n_words : FOG_COUNT(paper_order), n_open = 0, count = classes->count;
    float ranks[FOG_MOST_CLASSES] = {0}, validated[FOG_MOST_CLASSES] = {0};
    for (size_t i = 0; i < n_names; i++) {
        size_t k = fog_classes_find(classes, names[i]);
        if (k != FOG_NONE) {
            ranks[k] = (float)i - (float)n_names;
        } else if (recipe->n_words) {
            return fog_fail(fitting->err, "cascade: the training rows have no class '%s'", names[i]);
        }
    }
    for (size_t k = 0; k < count; k++) {
        ranks[k] = ranks[k] == 0 && k == classes->benign ? 2 : ranks[k];
        n_open += ranks[k] == 0;
    }
    if (n_open > 1 && !rank_by_validation(*stage, recipe->members[0], rows, *fitting, validated)) {
        return false;
    }
    for (size_t k = 0; k < count; k++) {
        ranks[k] = ranks[k] == 0 ? validated[k] : ranks[k];
    }

    struct cascade *cascade = stage->state;
    const struct fog_ranked *ranked = fog_sort_floats(ranks, count, fitting->scratch, &count);
    *cascade = (struct cascade){fog_arena_take(fitting->arena, count, sizeof *cascade->order), classes->benign};
    for (size_t i = 0; i < count; i++) {
        cascade->order[i] = ranked[i].index;
    }
    return fit_levels(stage, recipe->members[0], rows, fitting);
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    struct cascade *cascade = stage->state;
    size_t after_benign = cascade->benign + 1;
    fog_archive_count(archive, &after_benign, stage->n_classes);
    cascade->benign = after_benign - 1;
    cascade->order = fog_archive_words(archive, cascade->order, stage->n_classes);
    for (size_t i = 0; i < stage->n_classes && !archive->damaged; i++) {
        fog_archive_check(archive, cascade->order[i] < stage->n_classes);
    }
    bool shared = stage->n_members == 1;
    fog_archive_flag(archive, &shared);
    fog_stage_pass_members(stage, shared ? stage->n_classes : 2, archive);
    fog_archive_check(archive,
                      !archive->damaged && stage->n_classes > 1 &&
                          (shared ? stage->n_members == 1 && fog_stage_last(stage->members[0])->method->score_each
                                  : stage->n_members == stage->n_classes));
}

/* The probabilities are the levels' claims, but none may reach that of the class that the cascade decides on. */
static void score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    const struct cascade *cascade = stage->state;
    size_t n_classes = stage->n_classes;
    ask_levels(stage, in, scratch, probs);
    for (float *claims = probs; claims < probs + in.n_rows * n_classes; claims += n_classes) {
        size_t decided = cascade->benign == 0;
        for (size_t i = 0; i < n_classes && (i == 0 || claims[cascade->order[i - 1]] <= 0.5F); i++) {
            size_t k = cascade->order[i];
            decided = claims[k] > 0.5F || (k != cascade->benign && claims[k] > claims[decided]) ? k : decided;
        }
        for (size_t k = 0; k < n_classes; k++) {
            claims[decided] = k == decided ? claims[decided] : FOG_MAX(claims[decided], 1.01F * claims[k] + 1e-9F);
        }
    }
    fog_normalise(probs, in.n_rows, n_classes);
}

const struct fog_method fog_method_cascade = {
    .name = "cascade",
    .kind = FOG_COMBINER,
    .summary = "one class against the rest, level by level; 'order' defaults to SALMA's, else the surest first",
    .options = {{"order", .kind = FOG_OPTION_WORDS}},
    .most_members = 1,
    .state_size = sizeof(struct cascade),
    .is_summed = true,
    .fit = fit,
    .pass = pass,
    .score = score,
};
