#include "support/tables.h"

#include "base/random.h"
#include "learn/recipe.h"

struct fog_task task_of(const char *csv)
{
    struct fog_task task;
    struct fog_error err;
    const char *path = scratch_file(csv, strlen(csv));
    struct fog_task_options options = {.weight = strstr(csv, "weight,") ? "weight" : NULL};
    if (!fog_task_read(&task, &path, 1, &options, &err)) {
        fail_msg("%s", err.message);
    }
    return task;
}

struct fog_model *model_of(const char *csv, const char *recipe)
{
    struct fog_task task = task_of(csv);
    struct fog_error err;
    struct fog_training training = {fog_recipe_parse(recipe, FOG_ENDS_IN_LEARNER, &task.table.arena, &err), .seed = 1};
    struct fog_model *model = training.recipe ? fog_train(&task, fog_table_all(&task.table), &training, &err) : NULL;
    fog_task_free(&task);
    if (!model) {
        fail_msg("%s", err.message);
    }
    return model;
}

float probability_of(const struct fog_model *model, const char *class, const float *row)
{
    struct fog_arena scratch = {0};
    const float **inputs = fog_row_columns(row, model->n_inputs, &scratch);
    float probs[FOG_MOST_CLASSES];
    fog_model_score(model, inputs, 1, &scratch, probs);
    fog_arena_free(&scratch);
    return probs[fog_classes_find(&model->classes, class)];
}

const char *mixed_table(size_t n_rows)
{
    static struct fog_buffer csv;
    struct fog_random random = fog_random_start(7, 0);
    csv.size = 0;
    fog_buffer_add_text(&csv, "x,y,noise,proto,label\n");
    for (size_t row = 0; row < n_rows; row++) {
        double x = 80 * fog_random_unit(&random), y = 80 * fog_random_unit(&random);
        uint32_t proto = fog_random_below(&random, row % 2 ? 40 : 4);
        fog_buffer_printf(&csv, "%.2f,%.2f,%.0d,p%u,%s\n", x, y, (int)fog_random_below(&random, 9), proto,
                          x + y > 100                 ? "flood"
                          : proto == 1 || proto == 35 ? "scan"
                                                      : "benign");
    }
    return fog_buffer_text(&csv);
}
