/* A CSV or ARFF table, and perhaps a file for --classes, as far as a small model that saves and loads. */
#include "fuzz.h"
#include "learn/recipe.h"
#include "learn/train.h"

static void train(const struct fog_task *task)
{
    struct fog_error err;
    struct fog_arena arena = {0};
    struct fog_training training = {.recipe = fog_recipe_parse("tree(2)", FOG_ENDS_IN_LEARNER, &arena, &err)};
    struct fog_model *model = fog_train(task, fog_table_all(&task->table), &training, &err);
    if (model) {
        struct fog_buffer file = {0};
        fog_model_to_bytes(model, &file);
        fog_model_free(model);
        REQUIRE((model = fog_model_from_bytes(file.bytes, file.size, "fuzz", &err)));
        fog_model_free(model);
        fog_buffer_free(&file);
    }
    fog_arena_free(&arena);
}

void fuzz(struct fog_cursor input)
{
    struct fog_cursor piece;
    if (!next_piece(&input, &piece)) {
        return;
    }
    const char *path = as_file(piece, 0);
    struct fog_task_options options = {.classes = input.left ? as_file(input, 1) : NULL};
    struct fog_task task;
    struct fog_error err;
    if (fog_task_read(&task, &path, 1, &options, &err)) {
        train(&task);
    }
    fog_task_free(&task);
}
