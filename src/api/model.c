/* Fitting, using and storing models.  A fogbell_model is a fog_model. */
#include "api/call.h"
#include "api/table.h"
#include "learn/columns.h"
#include "learn/evaluation/describe.h"
#include "learn/notes.h"
#include "learn/recipe.h"
#include "learn/train.h"
#include "table/append.h"

static const struct fog_model *inner(const struct fogbell_model *model)
{
    return (const struct fog_model *)model;
}

static void warn_of_left_out(const struct fog_task *task)
{
    struct fog_buffer names = {0};
    for (size_t c = 0; c < task->table.n_columns; c++) {
        const char *reason = task->left_out[c];
        if (reason && c != task->target && c != task->weight && strcmp(reason, "dropped") != 0) {
            fog_buffer_printf(&names, "%s %s (%s)", names.size ? "," : "", task->table.columns[c].name, reason);
        }
    }
    if (names.size) {
        fog_warn("left out, unless 'use' names them:%s", fog_buffer_text(&names));
    }
    fog_buffer_free(&names);
}

static bool make_task(struct fog_task *task, const struct fog_table *from, const struct fogbell_options *options,
                      struct fog_error *err)
{
    struct fog_task_options roles = {.target = options->target,
                                     .drop = options->drop,
                                     .use = options->use,
                                     .weight = options->weight,
                                     .benign = options->benign,
                                     .binary = options->binary,
                                     .plain_labels = options->plain_labels};
    fog_table_define_like(&task->table, from);
    if (!fog_task_assign_roles(task, &roles, err) || !fog_table_append(&task->table, NULL, from, 0, err) ||
        !fog_task_finish(task, &roles, err)) {
        return false;
    }
    fog_note_task(task);
    warn_of_left_out(task);
    return true;
}

static struct fogbell_model *fit(const struct fogbell_table *table, const char *recipe,
                                 const struct fogbell_options *options, struct fog_error *err)
{
    struct fog_task task = {0};
    struct fog_training training = {.seed = options->has_seed ? options->seed : 1,
                                    .class_weights = options->class_weights,
                                    .false_alarms = options->false_alarms,
                                    .remember_rows = true};
    bool ok = API_GIVEN(table) && API_GIVEN(recipe) &&
              (table->cells.n_columns || fog_fail(err, "the table has no columns")) &&
              ((options->false_alarms >= 0 && options->false_alarms <= 0.5) ||
               fog_fail(err, "a false-alarm rate is from 0 to 0.5, not %g", options->false_alarms)) &&
              (training.recipe = fog_recipe_parse(recipe, FOG_ENDS_IN_LEARNER, &task.table.arena, err)) &&
              make_task(&task, &table->cells, options, err);
    struct fog_model *model = ok ? fog_train(&task, fog_table_all(&task.table), &training, err) : NULL;
    fog_task_free(&task);
    return (struct fogbell_model *)model;
}

struct fogbell_model *fogbell_fit(const struct fogbell_table *table, const char *recipe,
                                  const struct fogbell_options *options, struct fogbell_messages *messages)
{
    static const struct fogbell_options usual;
    API_RETURN(messages, fit(table, recipe, options ? options : &usual, err));
}

static bool predict(const struct fog_model *model, const struct fog_table *from, uint8_t *classes, float *probabilities,
                    struct fog_error *err)
{
    struct fog_table table = {0};
    fog_table_define_like(&table, from);
    const size_t *binding = fog_model_choose_columns(model, &table, err);
    bool ok = binding && fog_table_append(&table, NULL, from, 0, err);
    if (ok) {
        fog_note_inputs(&table, model, binding);
        struct fog_frame inputs = fog_model_encode(model, &table, binding, fog_table_all(&table), &table.arena);
        const float *probs = fog_model_predict(model, inputs, &table.arena);
        for (size_t row = 0; classes && row < table.n_rows; row++) {
            classes[row] = (uint8_t)fog_model_decide(model, probs + row * model->classes.count);
        }
        if (probabilities) {
            memcpy(probabilities, probs, table.n_rows * model->classes.count * sizeof *probs);
        }
    }
    fog_table_free(&table);
    return ok;
}

bool fogbell_predict(const struct fogbell_model *model, const struct fogbell_table *table, uint8_t *classes,
                     float *probabilities, struct fogbell_messages *messages)
{
    API_RETURN(messages, API_GIVEN(model) && API_GIVEN(table) &&
                             predict(inner(model), &table->cells, classes, probabilities, err));
}

size_t fogbell_model_n_classes(const struct fogbell_model *model)
{
    return model ? inner(model)->classes.count : 0;
}

const char *fogbell_model_class(const struct fogbell_model *model, size_t number)
{
    return number < fogbell_model_n_classes(model) ? inner(model)->classes.names[number] : NULL;
}

static char *describe(const struct fog_model *model)
{
    json_t *description = fog_describe_model(model);
    char *text = json_dumps(description, JSON_COMPACT | JSON_REAL_PRECISION(9));
    json_decref(description);
    return text;
}

char *fogbell_model_describe(const struct fogbell_model *model, struct fogbell_messages *messages)
{
    API_RETURN(messages, API_GIVEN(model) ? describe(inner(model)) : NULL);
}

bool fogbell_model_save(const struct fogbell_model *model, const char *path, struct fogbell_messages *messages)
{
    API_RETURN(messages, API_GIVEN(model) && API_GIVEN(path) && fog_model_save(inner(model), path, err));
}

struct fogbell_model *fogbell_model_load(const char *path, struct fogbell_messages *messages)
{
    API_RETURN(messages, API_GIVEN(path) ? (struct fogbell_model *)fog_model_load(path, err) : NULL);
}

static void *to_bytes(const struct fog_model *model, size_t *size)
{
    struct fog_buffer file = {0};
    fog_model_to_bytes(model, &file);
    *size = file.size;
    return file.bytes;
}

void *fogbell_model_to_bytes(const struct fogbell_model *model, size_t *size, struct fogbell_messages *messages)
{
    API_RETURN(messages, API_GIVEN(model) && API_GIVEN(size) ? to_bytes(inner(model), size) : NULL);
}

struct fogbell_model *fogbell_model_from_bytes(const void *bytes, size_t size, struct fogbell_messages *messages)
{
    API_RETURN(messages,
               API_GIVEN(bytes) ? (struct fogbell_model *)fog_model_from_bytes(bytes, size, "bytes", err) : NULL);
}

void fogbell_model_free(struct fogbell_model *model)
{
    fog_model_free((struct fog_model *)model);
}
