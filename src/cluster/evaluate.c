#include "cluster/evaluate.h"

#include <inttypes.h>

#include "cluster/shares.h"
#include "cluster/survey.h"
#include "learn/columns.h"
#include "learn/sums.h"

enum { SCORED_CELLS = 1 << 20, MOST_SAMPLED = 500000 };

const size_t *fog_spread_read_for_model(struct fog_spread_table *spread, const char *operand,
                                        const struct fog_model *model, const char *target, struct fog_table *table,
                                        struct fog_error *err)
{
    const size_t *binding =
        fog_spread_open(spread, &operand, 1, table, err) ? fog_model_choose_columns(model, table, err) : NULL;
    if (!binding || (target && !fog_table_require(table, target, &spread->target, err))) {
        return NULL;
    }
    if (target) {
        table->columns[spread->target].reading = FOG_READ_TEXT;
    }
    bool ok = fog_spread_survey(spread, err) &&
              (spread->n_rows || !target || fog_fail_at(err, table->name, 0, "the table has no rows"));
    return ok ? binding : NULL;
}

struct scorer {
    struct fog_model *model;
    const struct fog_classes *classes;
    const size_t *binding;
    double *sums;
};

static void score_rows(void *context, struct fog_table *table, const uint8_t *labels, struct fog_arena *scratch)
{
    struct scorer *it = context;
    struct fog_outcomes outcomes = fog_outcomes_new(it->classes, table->n_rows, scratch);
    struct fog_frame inputs = fog_model_encode(it->model, table, it->binding, fog_table_all(table), scratch);
    fog_outcomes_fill(outcomes, it->model, fog_model_predict(it->model, inputs, scratch));
    fog_outcomes_mark_seen(&outcomes, it->model, inputs, scratch);
    outcomes.truth = (uint8_t *)labels;
    fog_sums_add(it->sums, fog_score_sums(outcomes, scratch), fog_score_sums_count(it->classes->count));
}

bool fog_work_score(struct fog_work *work, struct fog_error *err)
{
    struct fog_table table = {0};
    struct fog_spread_table spread;
    fog_spread_join(&spread, work, &table);
    size_t count = fog_score_sums_count(spread.classes.count);
    struct scorer it = {fog_pass_model(&work->orders, NULL, err), &spread.classes,
                        .sums = fog_arena_alloc(&work->arena, count, sizeof(double))};
    bool ok = it.model && (it.binding = fog_model_bind(it.model, &table, &work->arena, err)) &&
              fog_part_read(work, SCORED_CELLS, score_rows, &it, err);
    if (ok) {
        fog_pass_bytes(&work->result, it.sums, count * sizeof(double));
        fog_work_emit(work, 0);
    }
    fog_model_free(it.model);
    fog_table_free(&table);
    return ok;
}

static void add_scores(void *context, uint64_t key, struct fog_archive *reply)
{
    (void)key;
    struct scorer *it = context;
    size_t count = fog_score_sums_count(it->classes->count);
    fog_sums_add(it->sums, fog_pass_array(reply, NULL, count, sizeof(double)), count);
}

double *fog_spread_score(struct fog_spread_table *spread, const struct fog_model *model, struct fog_error *err)
{
    struct fog_table *table = spread->table;
    struct fog_classes classes = model->classes;
    fog_spread_show_labels(spread);
    const uint8_t *labels = fog_labels_read(table, spread->target, &model->labelling, &classes, &table->arena, err);
    if (!labels) {
        return NULL;
    }
    fog_spread_label(spread, labels, &model->labelling, &classes);
    struct scorer it = {.classes = &spread->classes};
    it.sums = fog_arena_alloc(&spread->arena, fog_score_sums_count(it.classes->count), sizeof(double));
    struct fog_round round;
    fog_spread_begin_round(spread, &round, FOG_ROUND_SCORE);
    fog_pass_model(&round.orders, model, err);
    return fog_round_run(&round, spread->cluster, fog_tasks_on_parts(spread, 0), add_scores, &it, err) ? it.sums : NULL;
}

uint8_t *fog_spread_sample(struct fog_spread_table *spread, size_t n_features, uint64_t seed, struct fog_error *err)
{
    size_t n_shares = FOG_MAX(fog_shares_needed(spread, n_features), (spread->n_rows - 1) / MOST_SAMPLED + 1);
    uint8_t *labels = fog_spread_gather(spread, n_shares, seed, err);
    if (labels && n_shares > 1) {
        fog_note("areas under curves, the audit and drift rest on a sample of %zu rows", spread->table->n_rows);
    }
    return labels;
}

/* Task number t is run t % n_runs of recipe t / n_runs. */
struct contest {
    struct fog_task task;
    struct fog_plan plan;
    struct fog_training *trainings;
    size_t n_recipes;
    struct fog_run *runs;
    struct fog_arena *arena;
};

static void pass_contest(struct fog_archive *archive, struct contest *it)
{
    struct fog_plan *plan = &it->plan;
    fog_pass_task(archive, &it->task);
    fog_pass_rows(archive, &it->task.table, fog_table_all(&it->task.table));
    plan->n_rows = it->task.table.n_rows;
    it->task.labels = fog_pass_array(archive, it->task.labels, plan->n_rows, 1);
    FOG_PASS(archive, plan->repeats);
    FOG_PASS(archive, plan->folds);
    plan->fold_of = fog_archive_room(archive, plan->fold_of, plan->repeats, sizeof *plan->fold_of);
    for (size_t r = 0; r < plan->repeats; r++) {
        plan->fold_of[r] = fog_pass_array(archive, plan->fold_of[r], plan->n_rows, sizeof(float));
    }
    FOG_PASS(archive, it->n_recipes);
    it->trainings = fog_archive_room(archive, it->trainings, it->n_recipes, sizeof *it->trainings);
    for (size_t i = 0; i < it->n_recipes; i++) {
        fog_pass_training(archive, &it->trainings[i]);
    }
}

static void pass_run(struct fog_archive *archive, struct fog_run *run, size_t n_classes)
{
    run->facts = fog_pass_json(archive, run->facts);
    FOG_PASS(archive, run->n_rows);
    run->predicted = fog_pass_array(archive, run->predicted, run->n_rows, 1);
    run->probs = fog_pass_array(archive, run->probs, run->n_rows * n_classes, sizeof(float));
}

bool fog_work_compare(struct fog_work *work, struct fog_error *err)
{
    struct contest it = {0};
    pass_contest(&work->orders, &it);
    size_t n_runs = it.plan.repeats * it.plan.folds, number = work->task->number;
    struct fog_run run;
    bool ok =
        (number / n_runs < it.n_recipes || fog_fail(err, "there is no task %zu", number)) &&
        fog_compare_run(&it.task, &it.plan, number % n_runs, it.trainings[number / n_runs], &work->arena, &run, err);
    if (ok) {
        pass_run(&work->result, &run, it.task.classes.count);
        fog_work_emit(work, number);
    }
    fog_task_free(&it.task);
    return ok;
}

static void keep_run(void *context, uint64_t key, struct fog_archive *reply)
{
    struct contest *it = context;
    reply->arena = it->arena;
    if (fog_archive_check(reply, key < it->n_recipes * it->plan.repeats * it->plan.folds)) {
        pass_run(reply, &it->runs[key], it->task.classes.count);
    }
}

json_t *fog_cluster_compare(struct fog_cluster *cluster, const struct fog_task *task, const struct fog_plan *plan,
                            struct fog_contender *contenders, size_t n_contenders, struct fog_training training,
                            json_t *curves, struct fog_error *err)
{
    size_t n_runs = plan->repeats * plan->folds;
    struct contest it = {*task, *plan, fog_arena_take(&cluster->arena, n_contenders, sizeof *it.trainings),
                         .runs = fog_arena_alloc(&cluster->arena, n_contenders * n_runs, sizeof *it.runs),
                         .arena = &cluster->arena};
    for (struct fog_contender *contender = contenders; contender < contenders + n_contenders; contender++) {
        if ((training.recipe = contender->recipe)) {
            contender->runs = it.runs + it.n_recipes * n_runs;
            it.trainings[it.n_recipes++] = training;
        }
    }
    struct fog_round round;
    fog_round_begin(&round, FOG_ROUND_COMPARE);
    pass_contest(&round.orders, &it);
    bool ok = fog_round_run(&round, cluster, fog_tasks_alone(it.n_recipes * n_runs), keep_run, &it, err);
    for (size_t i = 0; i < it.n_recipes * n_runs; i++) {
        ok = ok && (it.runs[i].facts || fog_fail(err, "task %zu gave no result", i));
    }
    json_t *result = ok ? fog_compare(task, plan, contenders, n_contenders, training, curves, err) : NULL;
    for (size_t i = 0; i < it.n_recipes * n_runs; i++) {
        json_decref(it.runs[i].facts);
    }
    return result;
}

bool fog_spread_gather_task(struct fog_spread_table *spread, struct fog_task *task, struct fog_error *err)
{
    uint64_t most = fog_share_rows(spread, task->table.n_columns);
    if (spread->n_rows > most) {
        return fog_fail_at(err, task->table.name, 0,
                           "each fold is one task, which holds %" PRIu64 " of its %" PRIu64
                           " rows; raise --worker-memory, or use 'train' and 'eval'",
                           most, spread->n_rows);
    }
    return (task->labels = fog_spread_gather(spread, 1, 0, err));
}
