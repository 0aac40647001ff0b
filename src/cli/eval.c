/* fogbell eval: scores a model on a labelled table. */
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/learning.h"
#include "cluster/evaluate.h"
#include "learn/columns.h"
#include "learn/evaluation/audit.h"
#include "learn/explain/drift.h"
#include "report/scores.h"
#include "table/reader.h"

struct evaluation {
    const char *target, *report;
    struct cli_common common;
    const struct fog_model *model;
    struct fog_table table;
    const size_t *binding;
    struct fog_classes classes; /* The model's, then those that only the table has. */
    uint8_t *labels;
    const double *sums; /* On a cluster: over all rows, of which the table holds a sample. */
    double seconds;     /* That they took. */
};

static bool read_table(struct evaluation *it, struct fog_error *err)
{
    struct fog_table *table = &it->table;
    struct fog_reader *reader = cli_open_for_model(it->common.operands.items[1], it->model, table, &it->binding, err);
    size_t target;
    bool ok = reader && fog_table_require(table, it->target ? it->target : it->model->labelling.target, &target, err);
    if (ok) {
        table->columns[target].reading = FOG_READ_TEXT;
        ok = fog_reader_rest(reader, err) &&
             (table->n_rows || fog_fail_at(err, table->name, 0, "the table has no rows"));
    }
    fog_reader_close(reader);
    it->classes = it->model->classes;
    it->labels = ok ? fog_labels_read(table, target, &it->model->labelling, &it->classes, &table->arena, err) : NULL;
    if (it->labels) {
        fog_note_inputs(table, it->model, it->binding);
    }
    return it->labels != NULL;
}

static bool score_on_cluster(struct evaluation *it, struct fog_spread_table *spread, struct fog_error *err)
{
    const struct fog_model *model = it->model;
    it->binding = fog_spread_read_for_model(spread, it->common.operands.items[1], model,
                                            it->target ? it->target : model->labelling.target, &it->table, err);
    int64_t start = fog_clock_steady();
    if (!it->binding || !(it->sums = fog_spread_score(spread, model, err))) {
        return false;
    }
    it->seconds = cli_seconds_since(start);
    it->classes = spread->classes;
    fog_note_inputs(&it->table, model, it->binding);
    return (it->labels = fog_spread_sample(spread, model->n_inputs, it->common.seed, err));
}

/* The model's inputs, as rows to audit. */
static struct fog_rows rows_of(const struct evaluation *it, struct fog_frame inputs, struct fog_arena *arena)
{
    struct fog_field *fields = fog_arena_take(arena, it->model->n_inputs, sizeof *fields);
    for (size_t i = 0; i < it->model->n_inputs; i++) {
        fields[i] = it->model->first->in.fields[it->model->column_of_input[i]];
    }
    float *weights = fog_arena_take(arena, inputs.n_rows, sizeof *weights);
    for (size_t row = 0; row < inputs.n_rows; row++) {
        weights[row] = 1;
    }
    return (struct fog_rows){{fields, it->model->n_inputs}, inputs, it->labels, weights, &it->classes};
}

static bool evaluate(struct evaluation *it, struct fog_error *err)
{
    const struct fog_model *model = it->model;
    struct fog_arena *arena = &it->table.arena;
    int64_t start = fog_clock_steady();
    if (!(cli_spread() ? score_on_cluster(it, cli_spread(), err) : read_table(it, err))) {
        return false;
    }
    struct fog_outcomes outcomes = fog_outcomes_new(&it->classes, it->table.n_rows, arena);
    double read = cli_seconds_since(start) - it->seconds;
    struct fog_frame inputs = fog_model_encode(model, &it->table, it->binding, fog_table_all(&it->table), arena);
    fog_outcomes_fill(outcomes, model, fog_model_predict(model, inputs, arena));
    double predict = cli_seconds_since(start) - read;

    outcomes.truth = it->labels;
    fog_outcomes_mark_seen(&outcomes, model, inputs, arena);
    struct fog_rows rows = rows_of(it, inputs, arena);
    json_t *result = fog_scores_from(it->sums ? it->sums : fog_score_sums(outcomes, arena), outcomes),
           *audit = fog_audit(&rows, model->inputs);
    json_object_set(audit, "seen_in_training", json_object_get(result, "seen_in_training"));
    json_object_set(audit, "unseen_accuracy", json_object_get(result, "unseen_accuracy"));
    json_object_update_new(result, json_pack("{so so so s{sfsf}}", "audit", audit, "model", fog_describe_model(model),
                                             "input_hash", fog_json_hash(it->table.hash), "seconds", "read", read,
                                             "predict", predict));
    json_object_set_new(result, "drift", fog_drift_of_table(model, inputs));
    json_t *extra =
        it->report ? json_pack("{soso}", "curves", fog_curves(outcomes), "survey", fog_describe_features(&rows)) : NULL;
    return cli_deliver("eval", &it->common, result, fog_print_evaluation, it->report, extra, err);
}

int cli_eval(int argc, char **argv)
{
    struct evaluation it = {0};
    const struct cli_option options[] = {
        {"target", 0, "COL", "the column of labels (default: as in training)", .text = &it.target},
        CLI_REPORT_OPTION(it.report),
        {0},
    };
    struct cli_syntax syntax = {
        "eval", "MODEL TABLE", "Scores a model on a labelled table, and audits what the score rests on.", 2,
        2,      options};
    int status = cli_parse(&syntax, argc, argv, &it.common);
    if (status != CLI_RUN) {
        return status;
    }
    struct fog_error err;
    struct fog_model *model = fog_model_load(it.common.operands.items[0], &err);
    it.model = model;
    bool ok = model && cli_check_output(it.report, &it.common, &err) && evaluate(&it, &err);
    fog_table_free(&it.table);
    fog_model_free(model);
    return ok ? CLI_OK : cli_fail(&err);
}
