/* fogbell select: ranks or chooses the features of a table. */
#include "cli/commands.h"
#include "cli/learning.h"
#include "learn/recipe.h"
#include "report/scores.h"

static bool choose(const struct cli_common *common, const struct fog_task_options *options,
                   const struct fog_training *training, const char *report, struct fog_error *err)
{
    struct fog_task task;
    bool ok = cli_read_task(&task, common->operands, options, err);
    struct fog_model *model = ok ? fog_train(&task, fog_table_all(&task.table), training, err) : NULL;
    ok = model != NULL;
    if (ok) {
        json_t *result = json_pack("{sI ss so so}", "rows", (json_int_t)model->training_rows, "recipe", model->recipe,
                                   "features", fog_describe_inputs(model), "findings", fog_describe_findings(model));
        json_object_update_new(result, cli_provenance(&task, common));
        json_t *extra = report ? fog_describe_data(&task, fog_table_all(&task.table)) : NULL;
        ok = cli_deliver("select", common, result, fog_print_selection, report, extra, err);
    }
    fog_model_free(model);
    fog_task_free(&task);
    return ok;
}

int cli_select(int argc, char **argv)
{
    const char *steps = "gainratio", *report = NULL;
    struct fog_task_options task = {0};
    const struct cli_option options[] = {
        {"recipe", 'r', "STEP", "a selector, perhaps after other steps (default: gainratio)", .text = &steps},
        CLI_TASK_OPTIONS(task),
        CLI_REPORT_OPTION(report),
        {0},
    };
    struct cli_syntax syntax = {
        "select",
        "TABLE... -r STEP",
        "Ranks or chooses features, as in -r 'infogain(10)' or -r 'bpso(max=9)'.  To score a choice "
        "fairly,\nput the selector in a recipe for 'compare', which repeats it inside each fold.",
        1,
        SIZE_MAX,
        options};
    struct cli_common common;
    int status = cli_parse(&syntax, argc, argv, &common);
    if (status != CLI_RUN) {
        return status;
    }
    struct fog_arena arena = {0};
    struct fog_error err;
    struct fog_training training = {fog_recipe_parse(steps, FOG_ENDS_IN_SELECTOR, &arena, &err), .seed = common.seed};
    if (!training.recipe) {
        status = cli_usage_error(&syntax, "%s", err.message);
    } else {
        bool ok = cli_check_output(report, &common, &err) &&
                  cli_check_apart(report, (struct cli_list){&task.classes, 1}, &err) &&
                  choose(&common, &task, &training, report, &err);
        status = ok ? CLI_OK : cli_fail(&err);
    }
    fog_arena_free(&arena);
    return status;
}
