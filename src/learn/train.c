#include "learn/train.h"

#include "base/sort.h"
#include "base/text.h"
#include "learn/columns.h"
#include "learn/recipe.h"
#include "learn/stage.h"
#include "table/split.h"

static const double threshold_share = 0.2; /* Of the training rows: held out to set a false-alarm threshold. */

static const char *keep_text(struct fog_model *model, const char *text)
{
    struct fog_buffer clean = {0};
    fog_text_clean(fog_span_of(text), &clean);
    const char *kept = fog_arena_text(&model->arena, clean.bytes, clean.size);
    fog_buffer_free(&clean);
    return kept;
}

static void copy_labelling(struct fog_model *model, const struct fog_labelling *from)
{
    struct fog_labelling *to = &model->labelling;
    *to = *from;
    to->target = keep_text(model, from->target);
    to->benign = keep_text(model, from->benign);
    to->renames = fog_arena_take(&model->arena, 2 * from->n_renames, sizeof *to->renames);
    for (size_t i = 0; i < 2 * from->n_renames; i++) {
        to->renames[i] = keep_text(model, from->renames[i]);
    }
}

/* The model's classes are those that its rows have. */
static const uint8_t *take_labels(struct fog_model *model, const struct fog_task *task, struct fog_subset subset,
                                  bool all_classes, struct fog_arena *scratch)
{
    bool present[FOG_MOST_CLASSES] = {0};
    uint8_t renumbered[FOG_MOST_CLASSES] = {0}, *labels = fog_arena_take(scratch, subset.count, 1);
    for (size_t i = 0; i < subset.count; i++) {
        labels[i] = task->labels[fog_subset_row(subset, i)];
        present[labels[i]] = true;
    }
    struct fog_classes *classes = &model->classes;
    classes->benign = FOG_NONE;
    for (size_t k = 0; k < task->classes.count; k++) {
        if (present[k] || all_classes) {
            classes->benign = k == task->classes.benign ? classes->count : classes->benign;
            renumbered[k] = classes->count;
            classes->names[classes->count++] = keep_text(model, task->classes.names[k]);
        }
    }
    for (size_t i = 0; i < subset.count; i++) {
        labels[i] = renumbered[labels[i]];
    }
    return labels;
}

static struct fog_subset without_weightless(const struct fog_task *task, struct fog_subset subset,
                                            struct fog_arena *scratch)
{
    if (task->weight == FOG_NONE) {
        return subset;
    }
    uint32_t *kept = fog_arena_take(scratch, subset.count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < subset.count; i++) {
        kept[count] = fog_subset_row(subset, i);
        count += task->table.columns[task->weight].cells[kept[count]] > 0;
    }
    return count == subset.count ? subset : (struct fog_subset){kept, count};
}

/* Weights are relative: they are scaled to a mean of 1, so that 'min_leaf' and penalties keep their meaning. */
static const float *scaled_weights(const float *weights, const uint8_t *labels, const double *by_class, size_t count,
                                   struct fog_arena *scratch)
{
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += (weights ? weights[i] : 1) * (by_class ? by_class[labels[i]] : 1);
    }
    float *scaled = fog_arena_take(scratch, count, sizeof *scaled);
    for (size_t i = 0; i < count; i++) {
        double weight = (weights ? weights[i] : 1) * (by_class ? by_class[labels[i]] : 1) * ((double)count / total);
        scaled[i] = (float)FOG_MAX(weight, 1e-12);
    }
    return scaled;
}

static struct fog_model *begin(const struct fog_task *task, struct fog_subset subset,
                               const struct fog_shared_training *shared, struct fog_arena *scratch,
                               struct fog_rows *rows, struct fog_error *err)
{
    const struct fog_table *table = &task->table;
    subset = without_weightless(task, subset, scratch);
    struct fog_model *model = fog_alloc(1, sizeof *model);
    model->columns = fog_arena_take(&model->arena, table->n_columns, sizeof *model->columns);
    size_t *binding = fog_arena_take(scratch, table->n_columns, sizeof *binding);
    for (size_t c = 0; c < table->n_columns; c++) {
        if (!task->left_out[c]) {
            struct fog_model_column *column = &model->columns[model->n_columns];
            *column = shared ? shared->columns[model->n_columns]
                             : fog_column_describe(&table->columns[c], subset, &model->arena);
            column->unfair = task->unfair[c] ? task->unfair[c] : "";
            binding[model->n_columns++] = c;
        }
    }
    if (!model->n_columns || !subset.count) {
        fog_error_set_at(err, table->name, 0, "no %s left to learn from", subset.count ? "column is" : "row is");
        fog_model_free(model);
        return NULL;
    }
    model->training_rows = subset.count;
    copy_labelling(model, &task->labelling);
    const float *weights = task->weight == FOG_NONE ? NULL
                                                    : fog_column_encode(&(struct fog_model_column){0},
                                                                        &table->columns[task->weight], subset, scratch);
    *rows = (struct fog_rows){fog_model_shape(model),
                              fog_columns_encode(model->columns, model->n_columns, table, binding, subset, scratch),
                              take_labels(model, task, subset, shared, scratch),
                              scaled_weights(weights, NULL, NULL, subset.count, scratch), &model->classes};
    return model;
}

struct fog_model *fog_train_begin(const struct fog_task *task, struct fog_subset subset, struct fog_arena *scratch,
                                  struct fog_rows *rows, struct fog_error *err)
{
    return begin(task, subset, NULL, scratch, rows, err);
}

static bool weigh_classes(struct fog_rows *rows, const struct fog_task *task, const char *list,
                          struct fog_arena *scratch, struct fog_error *err)
{
    bool balanced = strcmp(list, "balanced") == 0;
    double by_class[FOG_MOST_CLASSES] = {0};
    for (size_t i = 0; i < rows->frame.n_rows; i++) {
        by_class[rows->labels[i]] += rows->weights[i];
    }
    for (size_t k = 0; k < rows->classes->count; k++) {
        by_class[k] = balanced ? 1 / by_class[k] : 1;
    }
    for (struct fog_span item; !balanced && fog_span_next_item(&list, &item);) {
        char *name = fog_arena_text(scratch, item.bytes, item.size), *equals = strrchr(name, '='), *end = NULL;
        double weight = equals ? strtod(equals + 1, &end) : 0;
        if (!(weight >= 1e-9 && weight <= 1e9) || *end) {
            return fog_fail(err, "class weights are 'balanced' or CLASS=WEIGHT,... with weights above 0, not '%s'",
                            name);
        }
        *equals = '\0';
        if (fog_classes_find(&task->classes, name) == FOG_NONE) {
            return fog_fail_at(err, task->table.name, 0, "no class is named '%s'", name);
        }
        if (fog_classes_find(rows->classes, name) != FOG_NONE) {
            by_class[fog_classes_find(rows->classes, name)] = weight;
        }
    }
    rows->weights = scaled_weights(rows->weights, rows->labels, by_class, rows->frame.n_rows, scratch);
    return true;
}

/* Moves a share of the benign rows from 'rows' to 'held'.  The threshold needs no others. */
static bool hold_out_benign(struct fog_rows *rows, const struct fog_training *training, struct fog_arena *scratch,
                            struct fog_rows *held, struct fog_error *err)
{
    size_t n_rows = rows->frame.n_rows;
    if (rows->classes->benign == FOG_NONE) {
        return fog_fail(err, "--false-alarms needs a benign class; name it with --benign");
    }
    float *places = fog_split_stratified(rows->labels, n_rows, training->seed, scratch);
    for (size_t i = 0; i < n_rows; i++) {
        places[i] = rows->labels[i] == rows->classes->benign ? places[i] : 1;
    }
    struct fog_split split = fog_split_at(places, n_rows, 0, threshold_share, scratch);
    if ((double)split.test.count * training->false_alarms < 1) {
        return fog_fail(err, "a false-alarm rate of %g needs at least %.0f benign training rows",
                        training->false_alarms, ceil(1 / training->false_alarms) / threshold_share);
    }
    *held = fog_rows_pick(rows, split.test, scratch);
    *rows = fog_rows_pick(rows, split.train, scratch);
    return true;
}

/* A new benign row is as likely as each of the n held-out ones to take any rank among them.  So a threshold that k of
 * them exceed flags (k + 1) / (n + 1) of new rows, and it is that which must be within the rate. */
static bool set_threshold(struct fog_model *model, const struct fog_rows *benign, double rate,
                          struct fog_arena *scratch, struct fog_error *err)
{
    size_t count = benign->frame.n_rows, n_classes = model->classes.count;
    float *scores = fog_stage_score_all(model->first, benign->frame, scratch);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        scores[i] = fog_attack_probability(scores + i * n_classes, n_classes, model->classes.benign);
        total += benign->weights[i];
    }
    double one_row = total / (double)count, allowed = rate * (total + one_row) - one_row;
    const struct fog_ranked *sorted = fog_sort_floats(scores, count, scratch, &count);
    while (count > 1 && (allowed -= benign->weights[sorted[count - 1].index]) >= 0) {
        count--;
    }
    model->false_alarms = (float)rate;
    model->threshold = sorted[count - 1].value;
    return model->threshold < 1 ||
           fog_fail(err,
                    "at a false-alarm rate of %g the model could flag nothing, since it is certain that too many "
                    "benign rows are attacks; raise the rate, or use a learner with finer scores, such as 'default'",
                    rate);
}

static void remember_rows(struct fog_model *model, struct fog_frame offered, struct fog_arena *scratch)
{
    const float **inputs = fog_arena_take(scratch, model->n_inputs, sizeof *inputs);
    for (size_t i = 0; i < model->n_inputs; i++) {
        inputs[i] = offered.columns[model->column_of_input[i]];
    }
    const uint64_t *hashes = fog_frame_hashes((struct fog_frame){inputs, offered.n_rows}, model->n_inputs, scratch);
    model->seen = fog_bloom_of(hashes, offered.n_rows, &model->arena);
}

static bool fit(struct fog_model *model, const struct fog_task *task, struct fog_rows *rows,
                const struct fog_training *training, struct fog_arena *scratch, struct fog_error *err)
{
    if (model->classes.count < 2) {
        return fog_fail_at(err, task->table.name, 0, "every training row is '%s'; learning needs two classes or more",
                           model->classes.names[0]);
    }
    struct fog_rows offered = *rows, held = {0};
    if ((training->class_weights && !weigh_classes(rows, task, training->class_weights, scratch, err)) ||
        (training->false_alarms > 0 && !hold_out_benign(rows, training, scratch, &held, err))) {
        return false;
    }
    struct fog_fitting fitting = {&model->arena, scratch, training->seed, &model->findings, err, NULL};
    const struct fog_shared_training *shared = training->shared;
    model->first =
        shared ? shared->fit(shared->context, rows, &fitting) : fog_stage_fit(training->recipe, rows, &fitting);
    if (!model->first) {
        return false;
    }
    if (held.frame.n_rows && !set_threshold(model, &held, training->false_alarms, scratch, err)) {
        return false;
    }
    struct fog_buffer text = {0};
    fog_recipe_write(training->recipe, &text);
    model->recipe = keep_text(model, fog_buffer_text(&text));
    fog_buffer_free(&text);
    fog_model_find_inputs(model);
    model->profile = fog_model_profile_of(&offered, model->column_of_input, model->n_inputs, &model->arena);
    if (training->remember_rows) {
        remember_rows(model, offered.frame, scratch);
    }
    return true;
}

struct fog_model *fog_train(const struct fog_task *task, struct fog_subset subset, const struct fog_training *training,
                            struct fog_error *err)
{
    struct fog_arena scratch = {0};
    struct fog_rows rows;
    struct fog_model *model = begin(task, subset, training->shared, &scratch, &rows, err);
    if (model && !fit(model, task, &rows, training, &scratch, err)) {
        fog_model_free(model);
        model = NULL;
    }
    fog_arena_free(&scratch);
    return model;
}
