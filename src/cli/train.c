/* fogbell train: fits a recipe to tables and saves the model. */
#include <stdio.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/learning.h"
#include "cluster/train.h"
#include "detect/dialect/dialect.h"
#include "learn/recipe.h"
#include "report/scores.h"

struct request {
    const char *output, *recipe, *report;
    bool forget_rows, is_live;
    struct fog_task_options task;
    struct fog_training training;
    struct cli_common common;
};

static const char *describe_recipes(struct fog_buffer *help)
{
    static const char *const kinds[] = {"Steps", "Selectors", "Learners", "Combiners"};
    fog_buffer_add_text(help, "Fits a recipe to CSV, TSV or ARFF tables.  A recipe is steps joined by '|', ending in a "
                              "learner:\n  minmax | bpso(max=9) | stack(c45, forest(trees=200), boost, meta=boost)\n\n"
                              "Named recipes:");
    for (const struct fog_named_recipe *named = fog_named_recipes; named->name; named++) {
        fog_buffer_printf(help, "\n  %-9s %s", named->name, named->text);
    }
    for (size_t kind = 0; kind < FOG_COUNT(kinds); kind++) {
        fog_buffer_printf(help, "\n\n%s:", kinds[kind]);
        for (const struct fog_method *const *method = fog_methods; *method; method++) {
            if ((*method)->kind == kind) {
                fog_buffer_add_text(help, "\n  ");
                fog_method_write(*method, help);
                fog_buffer_printf(help, "\n      %s", (*method)->summary);
            }
        }
    }
    return fog_buffer_text(help);
}

static void list_columns(const struct fog_task *task, const char *lead, const char *reason)
{
    struct fog_buffer names = {0};
    size_t count = 0;
    for (size_t c = 0; c < task->table.n_columns; c++) {
        const char *own = task->left_out[c];
        if (own && reason ? strcmp(own, reason) == 0 : own == reason) {
            fog_buffer_printf(&names, "%s %s", count++ ? "," : ":", task->table.columns[c].name);
        }
    }
    fprintf(fog_stderr(), "fogbell: --live %s (%zu)%s\n", lead, count, fog_buffer_text(&names));
    fog_buffer_free(&names);
}

static bool keep_live(struct fog_task *task, struct fog_error *err)
{
    if (!fog_task_keep_live(task, err)) {
        return false;
    }
    list_columns(task, "keeps the columns that the sensor can compute", NULL);
    list_columns(task, "drops the others", FOG_NOT_LIVE);
    return true;
}

/* On a cluster, also adds to 'facts' and describes the data for a report. */
static struct fog_model *fit_task(const struct request *request, struct fog_task *task, json_t *facts, json_t **data,
                                  struct fog_error *err)
{
    return cli_spread()
               ? fog_spread_train(cli_spread(), task, &request->training, facts, request->report ? data : NULL, err)
               : fog_train(task, fog_table_all(&task->table), &request->training, err);
}

static bool train(const struct request *request, struct fog_error *err)
{
    struct fog_task task;
    int64_t start = fog_clock_steady();
    bool ok = cli_read_task(&task, request->common.operands, &request->task, err) &&
              (!request->is_live || keep_live(&task, err));
    double read = cli_seconds_since(start);
    fog_interrupt_allow();
    json_t *facts = json_object(), *extra = NULL;
    struct fog_model *model = ok ? fit_task(request, &task, facts, &extra, err) : NULL;
    double fit = cli_seconds_since(start) - read;

    ok = model && fog_model_save(model, request->output, err);
    if (ok) {
        json_t *result = fog_describe_model(model);
        json_object_update_new(result, json_pack("{s{sfsf} so sb}", "seconds", "read", read, "fit", fit, "findings",
                                                 fog_describe_findings(model), "interrupted", fog_interrupted()));
        json_object_update_new(result, cli_provenance(&task, &request->common));
        json_object_update(result, facts);
        extra = request->report && !extra ? fog_describe_data(&task, fog_table_all(&task.table)) : extra;
        ok = cli_deliver("train", &request->common, result, fog_print_model, request->report, json_incref(extra), err);
    }
    json_decref(facts);
    json_decref(extra);
    fog_model_free(model);
    fog_task_free(&task);
    return ok;
}

static bool check_outputs(const struct request *request, struct fog_error *err)
{
    const char *others[] = {request->task.classes, request->output};
    return cli_check_output(request->output, &request->common, err) &&
           cli_check_apart(request->output, (struct cli_list){others, 1}, err) &&
           cli_check_output(request->report, &request->common, err) &&
           cli_check_apart(request->report, (struct cli_list){others, 2}, err);
}

static int run(const struct cli_syntax *syntax, struct request *request)
{
    if (!request->output || strcmp(request->output, "-") == 0) {
        return cli_usage_error(syntax, "name the model file with -o");
    }
    struct fog_arena arena = {0};
    struct fog_error err;
    request->training.recipe = fog_recipe_parse(request->recipe, FOG_ENDS_IN_LEARNER, &arena, &err);
    request->training.seed = request->common.seed;
    request->training.remember_rows = !request->forget_rows;
    int status = CLI_OK;
    if (!request->training.recipe) {
        status = cli_usage_error(syntax, "%s", err.message);
    } else if (!check_outputs(request, &err) || !train(request, &err)) {
        status = cli_fail(&err);
    }
    fog_arena_free(&arena);
    return status;
}

int cli_train(int argc, char **argv)
{
    struct request request = {.recipe = "default"};
    const struct cli_option options[] = {
        {"output", 'o', "MODEL", "the model file to write", .text = &request.output},
        {"recipe", 'r', "RECIPE", "what to fit (default: 'default')", .text = &request.recipe},
        CLI_TASK_OPTIONS(request.task),
        CLI_TRAINING_OPTIONS(request.training),
        {"live", 0, NULL, "keep only the columns of a known dataset that the sensor can compute",
         .flag = &request.is_live},
        {"forget-rows", 0, NULL, "keep no hashes of the rows: a smaller model, which 'eval' cannot check for copies",
         .flag = &request.forget_rows},
        CLI_REPORT_OPTION(request.report),
        {0},
    };
    struct fog_buffer help = {0};
    struct cli_syntax syntax = {"train", "TABLE... -o MODEL", describe_recipes(&help), 1, SIZE_MAX, options};
    int status = cli_parse(&syntax, argc, argv, &request.common);
    status = status == CLI_RUN ? run(&syntax, &request) : status;
    fog_buffer_free(&help);
    return status;
}
