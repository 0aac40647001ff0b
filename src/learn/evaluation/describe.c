#include "learn/evaluation/describe.h"

#include <inttypes.h>

#include "base/sort.h"
#include "learn/columns.h"
#include "learn/steps/ranking.h"
#include "learn/train.h"
#include "table/datasets.h"

enum { MOST_CORRELATED = 40 };

json_t *fog_json_hash(uint64_t hash)
{
    return json_sprintf("%016" PRIx64, hash);
}

static json_t *describe_column(const struct fog_task *task, size_t c)
{
    const struct fog_column *column = &task->table.columns[c];
    bool category = fog_is_category(column->n_text, task->table.n_rows - column->n_text - column->n_missing);
    float least = INFINITY, most = -INFINITY;
    for (size_t row = 0; !category && row < task->table.n_rows; row++) {
        least = column->cells[row] < least ? column->cells[row] : least;
        most = column->cells[row] > most ? column->cells[row] : most;
    }
    return json_pack("{ss ss ss sI so so so}", "name", column->name, "type", category ? "text" : "number", "role",
                     task->left_out[c] ? task->left_out[c] : "feature", "missing",
                     (json_int_t)column->n_missing + (json_int_t)(category ? 0 : column->n_text), "words",
                     category ? json_integer((json_int_t)column->words.count) : json_null(), "least",
                     fog_json_number(least), "most", fog_json_number(most));
}

json_t *fog_describe_task(const struct fog_task *task)
{
    const struct fog_table *table = &task->table;
    json_t *columns = json_array(), *classes = json_array();
    json_int_t missing = 0, counts[FOG_MOST_CLASSES] = {0};
    for (size_t c = 0; c < table->n_columns; c++) {
        json_t *column = describe_column(task, c);
        missing += json_integer_value(json_object_get(column, "missing"));
        json_array_append_new(columns, column);
    }
    for (size_t row = 0; task->labels && row < table->n_rows; row++) {
        counts[task->labels[row]]++;
    }
    for (size_t k = 0; task->labels && k < task->classes.count; k++) {
        json_array_append_new(classes, json_pack("{sssIsb}", "class", task->classes.names[k], "rows", counts[k],
                                                 "benign", k == task->classes.benign));
    }
    return json_pack("{ss? sI sI sI so ss so so}", "dataset", table->dataset ? table->dataset->name : NULL, "rows",
                     (json_int_t)table->n_rows, "missing_cells", missing, "repeated_headers",
                     (json_int_t)table->repeated_headers, "hash", fog_json_hash(table->hash), "target",
                     task->labelling.target, "classes", classes, "columns", columns);
}

json_t *fog_describe_inputs(const struct fog_model *model)
{
    json_t *names = json_array();
    for (size_t i = 0; i < model->n_inputs; i++) {
        json_array_append_new(names, json_string(model->inputs[i].name));
    }
    return names;
}

json_t *fog_describe_model(const struct fog_model *model)
{
    struct fog_buffer file = {0};
    size_t parameters = fog_model_to_bytes(model, &file), size = file.size;
    fog_buffer_free(&file);

    const struct fog_classes *classes = &model->classes;
    return json_pack("{sI sI ss sI sI so ss so ss? so so}", "rows", (json_int_t)model->training_rows, "amendments",
                     (json_int_t)model->amendments.count, "recipe", model->recipe, "parameters", (json_int_t)parameters,
                     "bytes", (json_int_t)size, "features", fog_describe_inputs(model), "target",
                     model->labelling.target, "classes", fog_json_texts(classes->names, classes->count), "benign",
                     classes->benign == FOG_NONE ? NULL : classes->names[classes->benign], "false_alarms",
                     fog_json_number(model->false_alarms > 0 ? model->false_alarms : NAN), "threshold",
                     fog_json_number(model->false_alarms > 0 ? model->threshold : NAN));
}

static json_t *describe_finding(const struct fog_finding *finding)
{
    json_t *values = json_array();
    for (size_t i = 0; i < finding->count; i++) {
        json_array_append_new(values, fog_json_number(finding->values[i]));
    }
    return json_pack("{ss ss so* so}", "title", finding->title, "measure", finding->measure, "names",
                     finding->names ? fog_json_texts(finding->names, finding->count) : NULL, "values", values);
}

json_t *fog_describe_findings(const struct fog_model *model)
{
    json_t *findings = json_array();
    for (const struct fog_finding *finding = model->findings; finding; finding = finding->next) {
        json_array_append_new(findings, describe_finding(finding));
    }
    return findings;
}

/* Over the rows that have both values. */
static double correlation(const float *a, const float *b, size_t count)
{
    double n = 0, mean_a = 0, mean_b = 0, aa = 0, bb = 0, ab = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(a[i]) && !isnan(b[i])) {
            n++;
            mean_a += a[i];
            mean_b += b[i];
        }
    }
    mean_a /= n;
    mean_b /= n;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(a[i]) && !isnan(b[i])) {
            aa += (a[i] - mean_a) * (a[i] - mean_a);
            bb += (b[i] - mean_b) * (b[i] - mean_b);
            ab += (a[i] - mean_a) * (b[i] - mean_b);
        }
    }
    return ab / sqrt(aa * bb);
}

json_t *fog_describe_features(const struct fog_rows *rows)
{
    struct fog_arena scratch = {0};
    uint32_t *order;
    struct fog_finding ranking = fog_rank_columns(rows, false, &order, &scratch);
    const char *names[MOST_CORRELATED];
    const float *columns[MOST_CORRELATED];
    double values[MOST_CORRELATED][MOST_CORRELATED];
    size_t count = 0;
    for (size_t i = 0; i < ranking.count && count < MOST_CORRELATED; i++) {
        if (!rows->shape.fields[order[i]].levels && ranking.values[i] > 0) {
            names[count] = ranking.names[i];
            columns[count++] = rows->frame.columns[order[i]];
        }
    }
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j <= i; j++) {
            values[i][j] = values[j][i] = correlation(columns[i], columns[j], rows->frame.n_rows);
        }
    }
    json_t *matrix = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(matrix, json_array());
        for (size_t j = 0; j < count; j++) {
            json_array_append_new(json_array_get(matrix, i), fog_json_number(values[i][j]));
        }
    }
    json_t *features = json_pack("{so s{soso}}", "ranking", describe_finding(&ranking), "correlation", "names",
                                 fog_json_texts(names, count), "values", matrix);
    fog_arena_free(&scratch);
    return features;
}

json_t *fog_describe_data(const struct fog_task *task, struct fog_subset subset)
{
    struct fog_arena scratch = {0};
    struct fog_rows rows;
    struct fog_error ignored; /* Without labels or features there is just nothing to survey. */
    struct fog_model *model = task->labels ? fog_train_begin(task, subset, &scratch, &rows, &ignored) : NULL;
    json_t *data =
        json_pack("{soso*}", "table", fog_describe_task(task), "survey", model ? fog_describe_features(&rows) : NULL);
    fog_model_free(model);
    fog_arena_free(&scratch);
    return data;
}
