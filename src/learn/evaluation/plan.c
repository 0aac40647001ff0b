#include "learn/evaluation/plan.h"

#include <stdio.h>

#include "base/file.h"
#include "table/reader.h"

static bool take_folds(struct fog_plan *plan, const struct fog_table *file, struct fog_arena *arena,
                       struct fog_error *err)
{
    if (file->n_rows != plan->n_rows) {
        return fog_fail_at(err, file->name, 0, "it has folds for %zu rows, but the table has %zu", file->n_rows,
                           plan->n_rows);
    }
    plan->repeats = file->n_columns;
    plan->fold_of = fog_arena_take(arena, plan->repeats, sizeof *plan->fold_of);
    for (size_t r = 0; r < plan->repeats; r++) {
        plan->fold_of[r] = fog_arena_copy(arena, file->columns[r].cells, plan->n_rows, sizeof(float));
        for (size_t row = 0; row < plan->n_rows; row++) {
            float fold = plan->fold_of[r][row];
            if (!(fold >= 0 && fold <= (float)plan->n_rows && fold == floorf(fold))) {
                return fog_fail_at(err, file->name, 0, "data row %zu: a fold is a whole number from 0", row + 1);
            }
            plan->folds = FOG_MAX(plan->folds, (size_t)fold);
        }
    }
    return true;
}

static bool load_folds(struct fog_plan *plan, const char *path, struct fog_arena *arena, struct fog_error *err)
{
    struct fog_table file = {0};
    struct fog_reader *reader = fog_reader_open(path, &file, err);
    bool ok = reader && fog_reader_rest(reader, err) && take_folds(plan, &file, arena, err);
    fog_reader_close(reader);
    fog_table_free(&file);
    return ok;
}

static float *draw_folds(const struct fog_task *task, const struct fog_protocol *protocol, uint64_t seed,
                         struct fog_arena *arena)
{
    size_t n_rows = task->table.n_rows;
    float *places = task->group == FOG_NONE ? fog_split_stratified(task->labels, n_rows, seed, arena)
                                            : fog_split_grouped(&task->table.columns[task->group], n_rows, seed, arena);
    for (size_t row = 0; row < n_rows; row++) {
        places[row] = protocol->test_from        ? (float)(row >= protocol->test_from)
                      : protocol->test_share > 0 ? (float)(places[row] < protocol->test_share)
                                                 : (float)(1 + floor(places[row] * (double)protocol->folds));
    }
    return places;
}

static void describe(struct fog_plan *plan, const struct fog_task *task, const struct fog_protocol *protocol)
{
    struct fog_buffer text = {0};
    const char *kind = task->group == FOG_NONE ? "Stratified" : "Grouped";
    if (protocol->folds_file) {
        fog_buffer_printf(&text, "%zu saved fold%s of %zu rows", plan->folds, plan->folds == 1 ? "" : "s",
                          plan->n_rows);
    } else if (protocol->test_from) {
        fog_buffer_printf(&text, "Trained on %zu rows, tested on a file of %zu", protocol->test_from,
                          plan->n_rows - protocol->test_from);
    } else if (protocol->test_share > 0) {
        fog_buffer_printf(&text, "%s split of %zu rows, %g%% for testing", kind, plan->n_rows,
                          100 * protocol->test_share);
    } else {
        fog_buffer_printf(&text, "%s %zu-fold cross-validation of %zu rows", kind, plan->folds, plan->n_rows);
    }
    if (plan->repeats > 1) {
        fog_buffer_printf(&text, ", %zu repeats", plan->repeats);
    }
    snprintf(plan->description, sizeof plan->description, "%s", fog_buffer_text(&text));
    fog_buffer_free(&text);
}

bool fog_plan_make(struct fog_plan *plan, const struct fog_task *task, const struct fog_protocol *protocol,
                   struct fog_arena *arena, struct fog_error *err)
{
    *plan = (struct fog_plan){
        .n_rows = task->table.n_rows, .repeats = protocol->repeats, .folds = 1, .fixed = protocol->test_from > 0};
    if (protocol->folds_file) {
        if (!load_folds(plan, protocol->folds_file, arena, err)) {
            return false;
        }
    } else {
        plan->folds = protocol->test_from || protocol->test_share > 0 ? 1 : protocol->folds;
        plan->fold_of = fog_arena_take(arena, plan->repeats, sizeof *plan->fold_of);
        for (size_t r = 0; r < plan->repeats; r++) {
            plan->fold_of[r] = draw_folds(task, protocol, protocol->seed + r, arena);
        }
    }
    describe(plan, task, protocol);
    for (size_t run = 0; run < plan->repeats * plan->folds; run++) {
        struct fog_arena before = *arena;
        struct fog_split split = fog_plan_split(plan, run / plan->folds, run % plan->folds, arena);
        fog_arena_rewind(arena, before);
        if (!split.train.count || !split.test.count) {
            return fog_fail_at(err, task->table.name, 0, "fold %zu has no %s rows: there are too few %s",
                               run % plan->folds + 1, split.test.count ? "training" : "test",
                               task->group == FOG_NONE ? "rows" : "groups, or one is too large");
        }
    }
    return true;
}

struct fog_split fog_plan_split(const struct fog_plan *plan, size_t repeat, size_t fold, struct fog_arena *arena)
{
    return fog_split_at(plan->fold_of[repeat], plan->n_rows, (double)fold + 1, (double)fold + 2, arena);
}

bool fog_plan_save(const struct fog_plan *plan, const char *path, struct fog_error *err)
{
    struct fog_buffer csv = {0};
    for (size_t line = 0; line <= plan->n_rows; line++) {
        for (size_t r = 0; r < plan->repeats; r++) {
            fog_buffer_printf(&csv, "%s%zu%c", line ? "" : "repeat", line ? (size_t)plan->fold_of[r][line - 1] : r + 1,
                              r + 1 < plan->repeats ? ',' : '\n');
        }
    }
    bool ok = fog_file_write(path, &csv, err);
    fog_buffer_free(&csv);
    return ok;
}
