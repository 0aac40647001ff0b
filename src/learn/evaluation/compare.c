#include "learn/evaluation/compare.h"

#include "base/clock.h"
#include "base/progress.h"
#include "learn/columns.h"
#include "learn/evaluation/audit.h"
#include "learn/evaluation/describe.h"
#include "learn/evaluation/interval.h"
#include "learn/evaluation/outside.h"

/* A run is one fold of one repeat.  The test rows of all runs lie end to end in 'outcomes'. */
struct comparison {
    const struct fog_task *task;
    const struct fog_plan *plan;
    size_t n_runs;
    size_t *starts; /* Of each run, and then the end. */
    struct fog_outcomes outcomes;
    struct fog_arena arena;
};

static struct fog_split split_of(struct comparison *it, size_t run)
{
    return fog_plan_split(it->plan, run / it->plan->folds, run % it->plan->folds, &it->arena);
}

static struct fog_outcomes outcomes_of(const struct comparison *it, struct fog_outcomes all, size_t run)
{
    return fog_outcomes_slice(all, it->starts[run], it->starts[run + 1] - it->starts[run]);
}

/* Fills what all contenders share: each test row's class, and whether training had a copy of it.  Returns the audit of
 * the rows that are tested. */
static json_t *lay_out(struct comparison *it, struct fog_error *err)
{
    const struct fog_table *table = &it->task->table;
    it->starts = fog_arena_alloc(&it->arena, it->n_runs + 1, sizeof *it->starts);
    for (size_t run = 0; run < it->n_runs; run++) {
        struct fog_arena before = it->arena;
        it->starts[run + 1] = it->starts[run] + split_of(it, run).test.count;
        fog_arena_rewind(&it->arena, before);
    }
    it->outcomes = fog_outcomes_new(&it->task->classes, it->starts[it->n_runs], &it->arena);

    struct fog_arena before = it->arena;
    const float **features = fog_arena_take(&it->arena, table->n_columns, sizeof *features);
    size_t n_features = 0;
    for (size_t c = 0; c < table->n_columns; c++) {
        if (!it->task->left_out[c]) {
            struct fog_model_column as = fog_column_describe(&table->columns[c], fog_table_all(table), &it->arena);
            features[n_features++] = fog_column_encode(&as, &table->columns[c], fog_table_all(table), &it->arena);
        }
    }
    const uint64_t *hashes = fog_frame_hashes((struct fog_frame){features, table->n_rows}, n_features, &it->arena);
    const uint32_t *copies = fog_first_copies(hashes, table->n_rows, &it->arena);
    for (size_t run = 0; run < it->n_runs; run++) {
        struct fog_arena kept = it->arena;
        struct fog_split split = split_of(it, run);
        fog_mark_seen(copies, table->n_rows, split.train, split.test, it->outcomes.seen + it->starts[run]);
        for (size_t i = 0; i < split.test.count; i++) {
            it->outcomes.truth[it->starts[run] + i] = it->task->labels[split.test.indexes[i]];
        }
        fog_arena_rewind(&it->arena, kept);
    }
    struct fog_rows rows;
    struct fog_subset tested = fog_split_at(it->plan->fold_of[0], table->n_rows, 1, INFINITY, &it->arena).test;
    struct fog_model *described = fog_train_begin(it->task, tested, &it->arena, &rows, err);
    json_t *audit = described ? fog_audit(&rows, described->columns) : NULL;
    fog_model_free(described);
    fog_arena_rewind(&it->arena, before);
    return audit;
}

bool fog_compare_run(const struct fog_task *task, const struct fog_plan *plan, size_t run, struct fog_training training,
                     struct fog_arena *arena, struct fog_run *result, struct fog_error *err)
{
    struct fog_split split = fog_plan_split(plan, run / plan->folds, run % plan->folds, arena);
    training.seed += run / plan->folds;
    int64_t start = fog_clock_steady();
    struct fog_model *model = fog_train(task, split.train, &training, err);
    int64_t fitted = fog_clock_steady();
    const size_t *binding = model ? fog_model_bind(model, &task->table, arena, err) : NULL;
    if (binding) {
        struct fog_outcomes outcomes = fog_outcomes_new(&task->classes, split.test.count, arena);
        struct fog_frame inputs = fog_model_encode(model, &task->table, binding, split.test, arena);
        fog_outcomes_fill(outcomes, model, fog_model_predict(model, inputs, arena));
        json_t *facts = json_pack("{s{sfsf}}", "seconds", "fit", fog_seconds(fitted - start), "predict",
                                  fog_seconds(fog_clock_steady() - fitted));
        json_object_update_new(facts, fog_describe_model(model));
        json_object_set_new(facts, "findings", fog_describe_findings(model));
        *result = (struct fog_run){facts, outcomes.n_rows, outcomes.predicted, outcomes.probs};
    }
    fog_model_free(model);
    return binding;
}

/* Returns the run's facts, or NULL. */
static json_t *run_recipe(struct comparison *it, size_t run, const struct fog_run *done, struct fog_training training,
                          struct fog_error *err)
{
    struct fog_run result = done ? done[run] : (struct fog_run){0};
    if (!done && !fog_compare_run(it->task, it->plan, run, training, &it->arena, &result, err)) {
        return NULL;
    }
    struct fog_outcomes mine = outcomes_of(it, it->outcomes, run);
    memcpy(mine.predicted, result.predicted, mine.n_rows);
    memcpy(mine.probs, result.probs, mine.n_rows * mine.classes->count * sizeof *mine.probs);
    return done ? json_incref(result.facts) : result.facts;
}

static json_t *run_outside(struct comparison *it, size_t run, struct fog_outcomes given)
{
    struct fog_subset test = split_of(it, run).test;
    struct fog_outcomes mine = outcomes_of(it, it->outcomes, run);
    size_t n_classes = mine.classes->count;
    for (size_t i = 0; i < test.count; i++) {
        mine.predicted[i] = given.predicted[test.indexes[i]];
        for (size_t k = 0; given.probs && k < n_classes; k++) {
            mine.probs[i * n_classes + k] = given.probs[test.indexes[i] * n_classes + k];
        }
    }
    return json_object();
}

static void copy_keys(json_t *to, const json_t *from, const char *const *keys)
{
    for (; *keys; keys++) {
        if (json_object_get(from, *keys)) {
            json_object_set(to, *keys, json_object_get(from, *keys));
        }
    }
}

/* Sets the mean time and size of the runs' models. */
static void add_costs(json_t *result, const json_t *folds, size_t n_rows)
{
    double fit = 0, predict = 0, bytes = 0, parameters = 0, n = (double)json_array_size(folds);
    for (size_t run = 0; run < json_array_size(folds); run++) {
        const json_t *fold = json_array_get(folds, run), *seconds = json_object_get(fold, "seconds");
        fit += json_number_value(json_object_get(seconds, "fit"));
        predict += json_number_value(json_object_get(seconds, "predict"));
        bytes += json_number_value(json_object_get(fold, "bytes"));
        parameters += json_number_value(json_object_get(fold, "parameters"));
    }
    json_object_update_new(result, json_pack("{s{sfsf} sf sI sI}", "seconds", "fit", fit / n, "predict", predict / n,
                                             "microseconds_per_row", 1e6 * predict / (double)n_rows, "bytes",
                                             (json_int_t)(bytes / n), "parameters", (json_int_t)(parameters / n)));
}

static json_t *run_contender(struct comparison *it, const struct fog_contender *contender, struct fog_training training,
                             json_t *curves, struct fog_error *err)
{
    struct fog_outcomes all = it->outcomes, given = {0};
    if (!contender->recipe) {
        if (!fog_outside_read(contender->predictions, it->task, it->plan->fold_of[0], &it->arena, &given, err)) {
            return NULL;
        }
        all.probs = given.probs ? all.probs : NULL;
    }
    memset(it->outcomes.probs, 0, all.n_rows * all.classes->count * sizeof *all.probs);
    training.recipe = contender->recipe;
    json_t *folds = json_array(), *result = json_pack("{ssso}", "name", contender->name, "folds", folds);
    for (size_t run = 0; run < it->n_runs; run++) {
        struct fog_arena before = it->arena;
        fog_progress(contender->name, run, it->n_runs);
        json_t *facts =
            given.predicted ? run_outside(it, run, given) : run_recipe(it, run, contender->runs, training, err);
        fog_arena_rewind(&it->arena, before);
        if (!facts) {
            json_decref(result);
            return NULL;
        }
        json_t *scores = fog_scores(outcomes_of(it, all, run));
        json_t *fold =
            json_pack("{sisi}", "repeat", (int)(run / it->plan->folds + 1), "fold", (int)(run % it->plan->folds + 1));
        copy_keys(fold, scores, (const char *[]){"rows", "accuracy", "macro_f1", "mcc", "log_loss", "binary", NULL});
        copy_keys(fold, facts, (const char *[]){"seconds", "bytes", "parameters", "features", NULL});
        if (run == 0) {
            copy_keys(result, facts, (const char *[]){"recipe", "findings", NULL});
        }
        json_array_append_new(folds, fold);
        json_decref(scores);
        json_decref(facts);
    }
    json_object_update_new(result, fog_scores(all));
    if (contender->recipe) {
        add_costs(result, folds, all.n_rows);
    }
    if (curves) {
        json_array_append_new(curves, fog_curves(all));
    }
    return result;
}

/* Over one test set, the doubt is in the choice of its rows and, with repeats, of the seed.  Over several, it is in how
 * the runs differ. */
static json_t *difference(struct comparison *it, const uint8_t *predicted, const uint8_t *reference)
{
    bool one_test_set = it->n_runs == 1 || it->plan->fixed;
    double *by_run = fog_alloc(it->n_runs, sizeof *by_run), *by_row = fog_alloc(it->starts[1], sizeof *by_row);
    for (size_t run = 0; run < it->n_runs; run++) {
        size_t first = it->starts[run], count = it->starts[run + 1] - first;
        for (size_t i = first; i < first + count; i++) {
            double gain = (predicted[i] == it->outcomes.truth[i]) - (reference[i] == it->outcomes.truth[i]);
            by_run[run] += gain / (double)count;
            by_row[one_test_set ? i - first : 0] += gain / (double)it->n_runs;
        }
    }
    struct fog_mean mean = fog_mean_of(by_run, it->n_runs);
    double tested = (double)it->outcomes.n_rows / (double)it->n_runs;
    double margin = one_test_set ? hypot(fog_margin(mean), fog_margin(fog_mean_of(by_row, it->starts[1])))
                                 : fog_margin_resampled(mean, tested / ((double)it->plan->n_rows - tested));
    free(by_run);
    free(by_row);
    return json_pack("{sfsfsf}", "difference", mean.value, "low", mean.value - margin, "high", mean.value + margin);
}

json_t *fog_compare(const struct fog_task *task, const struct fog_plan *plan, const struct fog_contender *contenders,
                    size_t n_contenders, struct fog_training training, json_t *curves, struct fog_error *err)
{
    struct comparison it = {task, plan, .n_runs = plan->repeats * plan->folds};
    json_t *audit = lay_out(&it, err), *results = json_array(), *differences = json_array();
    uint8_t **predicted = fog_arena_take(&it.arena, n_contenders, sizeof *predicted);
    size_t best = 0, done = 0;
    double best_accuracy = -1;
    for (json_t *result;
         audit && done < n_contenders && (result = run_contender(&it, &contenders[done], training, curves, err));
         done++) {
        predicted[done] = fog_arena_copy(&it.arena, it.outcomes.predicted, it.outcomes.n_rows, 1);
        double accuracy = json_number_value(json_object_get(result, "accuracy"));
        best = accuracy > best_accuracy ? done : best;
        best_accuracy = FOG_MAX(accuracy, best_accuracy);
        json_object_set(audit, "seen_in_training", json_object_get(result, "seen_in_training"));
        json_array_append_new(results, result);
    }
    for (size_t i = 0; i < done; i++) {
        if (i != best) {
            json_t *pair = json_pack("{ssss}", "name", contenders[i].name, "against", contenders[best].name);
            json_object_update_new(pair, difference(&it, predicted[i], predicted[best]));
            json_array_append_new(differences, pair);
        }
    }
    fog_arena_free(&it.arena);
    json_t *comparison = json_pack("{ss so so so?}", "protocol", plan->description, "results", results, "differences",
                                   differences, "audit", audit);
    if (done < n_contenders) {
        json_decref(comparison);
        return NULL;
    }
    return comparison;
}
