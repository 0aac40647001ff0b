/* Wolpert's stacking.  The last member, the meta-learner, reads the others' probabilities.  It is trained on what they
 * say of rows that they have not seen. */
#include "base/progress.h"
#include "learn/stage.h"
#include "table/split.h"

enum { META, FOLDS };

static struct fog_shape meta_shape(const struct fog_stage *stage, size_t n_bases, struct fog_arena *arena)
{
    size_t count = n_bases * stage->n_classes;
    struct fog_field *fields = fog_arena_take(arena, count, sizeof *fields);
    struct fog_buffer name = {0};
    for (size_t i = 0; i < count; i++, name.size = 0) {
        fog_buffer_printf(&name, "recipe%zu.class%zu", i / stage->n_classes + 1, i % stage->n_classes + 1);
        fields[i] = (struct fog_field){fog_arena_text(arena, name.bytes, name.size), 0, FOG_NONE, true};
    }
    fog_buffer_free(&name);
    return (struct fog_shape){fields, count};
}

/* Columns of 'n_rows' laid end to end in '*cells'. */
static struct fog_frame new_frame(size_t n_columns, size_t n_rows, struct fog_arena *arena, float **cells)
{
    *cells = fog_arena_alloc(arena, n_columns * n_rows, sizeof **cells);
    const float **columns = fog_arena_take(arena, n_columns, sizeof *columns);
    for (size_t c = 0; c < n_columns; c++) {
        columns[c] = *cells + c * n_rows;
    }
    return (struct fog_frame){columns, n_rows};
}

static void spread(const float *probs, struct fog_subset rows, size_t n_classes, float *cells, size_t n_rows)
{
    for (size_t i = 0; i < rows.count; i++) {
        for (size_t k = 0; k < n_classes; k++) {
            cells[k * n_rows + fog_subset_row(rows, i)] = probs[i * n_classes + k];
        }
    }
}

static bool predict_fold(const struct fog_recipe *recipe, const struct fog_rows *rows, struct fog_split split,
                         struct fog_fitting fitting, float *cells)
{
    struct fog_arena arena = {0};
    struct fog_rows train = fog_rows_pick(rows, split.train, &arena), test = fog_rows_pick(rows, split.test, &arena);
    size_t n_rows = rows->frame.n_rows, n_classes = rows->classes->count;
    fitting.arena = &arena;
    fitting.findings = NULL;
    bool ok = true;
    for (size_t m = 0; ok && m + 1 < recipe->n_members; m++) {
        struct fog_arena before = arena;
        struct fog_fitting own = fog_fitting_fork(&fitting, m);
        const struct fog_stage *member = fog_stage_fit(recipe->members[m], &train, &own);
        ok = member != NULL;
        if (ok) {
            spread(fog_stage_score_all(member, test.frame, &arena), split.test, n_classes,
                   cells + m * n_classes * n_rows, n_rows);
        }
        fog_arena_rewind(&arena, before);
    }
    fog_arena_free(&arena);
    return ok;
}

static bool fit(struct fog_stage *stage, const struct fog_recipe *recipe, const struct fog_rows *rows,
                const struct fog_fitting *fitting)
{
    size_t n_bases = recipe->n_members - 1, n_rows = rows->frame.n_rows, n_folds = (size_t)recipe->options[FOLDS];
    float *cells;
    struct fog_rows opinions = *rows;
    opinions.shape = meta_shape(stage, n_bases, fitting->arena);
    opinions.frame = new_frame(opinions.shape.count, n_rows, fitting->scratch, &cells);
    const float *places = fog_split_stratified(rows->labels, n_rows, fitting->seed, fitting->scratch);
    for (size_t fold = 0; fold < n_folds; fold++) {
        struct fog_split split = fog_split_at(places, n_rows, (double)fold / (double)n_folds,
                                              (double)(fold + 1) / (double)n_folds, fitting->scratch);
        if (!split.train.count) {
            return fog_fail(fitting->err, "stack: too few rows for %zu folds", n_folds);
        }
        if (split.test.count && !predict_fold(recipe, rows, split, *fitting, cells)) {
            return false;
        }
        fog_progress("stacking", fold + 1, n_folds);
    }

    stage->n_members = recipe->n_members;
    stage->members = fog_arena_take(fitting->arena, stage->n_members, sizeof(struct fog_stage *));
    for (size_t m = 0; m <= n_bases; m++) {
        struct fog_fitting own = fog_fitting_fork(fitting, m);
        stage->members[m] = fog_stage_fit(recipe->members[m], m < n_bases ? rows : &opinions, &own);
        if (!stage->members[m]) {
            return false;
        }
    }
    return true;
}

static void pass(struct fog_stage *stage, struct fog_archive *archive)
{
    size_t n_bases = stage->n_members - 1;
    fog_archive_count(archive, &n_bases, stage->method->most_members);
    stage->n_members = n_bases + 1;
    stage->members = fog_archive_room(archive, stage->members, stage->n_members, sizeof(struct fog_stage *));
    for (size_t m = 0; m <= n_bases; m++) {
        struct fog_shape in = stage->members[m] ? stage->members[m]->in
                              : m < n_bases     ? stage->in
                                                : meta_shape(stage, n_bases, archive->arena);
        stage->members[m] = fog_stage_pass(stage->members[m], in, stage->n_classes, archive);
    }
}

static void score(const struct fog_stage *stage, struct fog_frame in, struct fog_arena *scratch, float *probs)
{
    size_t n_bases = stage->n_members - 1, n_classes = stage->n_classes;
    float *cells;
    struct fog_frame opinions = new_frame(n_bases * n_classes, in.n_rows, scratch, &cells);
    for (size_t m = 0; m < n_bases; m++) {
        fog_stage_score(stage->members[m], in, scratch, probs);
        spread(probs, (struct fog_subset){NULL, in.n_rows}, n_classes, cells + m * n_classes * in.n_rows, in.n_rows);
    }
    fog_stage_score(stage->members[n_bases], opinions, scratch, probs);
}

const struct fog_method fog_method_stack = {
    .name = "stack",
    .kind = FOG_COMBINER,
    .summary = "'meta' learns from the recipes' out-of-fold probabilities",
    .options = {[META] = {"meta", FOG_OPTION_RECIPE, .text = "logistic"}, [FOLDS] = FOG_WHOLE("folds", 5, 2, 100)},
    .most_members = 64,
    .fit = fit,
    .pass = pass,
    .score = score,
};
