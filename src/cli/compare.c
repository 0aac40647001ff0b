/* fogbell compare: scores recipes side by side on the same splits. */
#include "learn/evaluation/compare.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/learning.h"
#include "cluster/evaluate.h"
#include "learn/recipe.h"
#include "report/scores.h"

enum { MOST_RECIPES = 1000, USUAL_FOLDS = 5 };

struct request {
    struct cli_list recipes, predictions;
    const char *test, *save_folds, *report;
    uint64_t folds, repeats;
    struct fog_protocol protocol;
    struct fog_task_options task;
    struct fog_training training;
    struct cli_common common;

    struct fog_contender *contenders;
    size_t n_contenders;
    struct fog_arena arena;
};

static void add_contender(struct request *request, const char *name, const struct fog_recipe *recipe, const char *file)
{
    struct fog_buffer clean = {0};
    fog_text_clean(fog_span_of(name), &clean);
    request->contenders[request->n_contenders++] =
        (struct fog_contender){fog_arena_text(&request->arena, clean.bytes, clean.size), recipe, file, NULL};
    fog_buffer_free(&clean);
}

static bool check_request(struct request *request, struct fog_error *err)
{
    const struct fog_protocol *protocol = &request->protocol;
    if ((request->test != NULL) + (request->folds > 0) + (protocol->test_share > 0) + (protocol->folds_file != NULL) >
        1) {
        return fog_fail(err, "give only one of --folds, --split, --test and --load-folds");
    }
    if (request->task.group && (request->test || protocol->folds_file)) {
        return fog_fail(err, "--group shapes new splits, so it cannot go with --test or --load-folds");
    }
    if (request->repeats > 1 && (protocol->folds_file || (request->predictions.count && !request->test))) {
        return fog_fail(err, "--repeats draws new splits, so it cannot go with --load-folds or --predictions");
    }
    struct fog_words texts = {0};
    bool ok = request->recipes.count || fog_recipe_expand("default", MOST_RECIPES, &texts, err);
    for (size_t i = 0; ok && i < request->recipes.count; i++) {
        ok = fog_recipe_expand(request->recipes.items[i], MOST_RECIPES, &texts, err);
    }
    request->contenders =
        fog_arena_take(&request->arena, texts.count + request->predictions.count, sizeof *request->contenders);
    for (size_t i = 0; ok && i < texts.count; i++) {
        const struct fog_recipe *recipe = fog_recipe_parse(texts.items[i], FOG_ENDS_IN_LEARNER, &request->arena, err);
        add_contender(request, texts.items[i], recipe, NULL);
        ok = recipe != NULL;
    }
    for (size_t i = 0; i < request->predictions.count; i++) {
        add_contender(request, basename(request->predictions.items[i]), NULL, request->predictions.items[i]);
    }
    fog_words_free(&texts);
    return ok;
}

static bool compare(struct request *request, const struct fog_task *task, struct fog_error *err)
{
    struct fog_protocol protocol = request->protocol;
    protocol.test_from = request->test ? task->file_ends[request->common.operands.count - 1] : 0;
    protocol.folds = request->folds ? request->folds : USUAL_FOLDS;
    protocol.repeats = request->repeats;
    protocol.seed = request->training.seed = request->common.seed;
    if (request->test && !protocol.test_from) {
        return fog_fail_at(err, task->table.name, 0, "the table has no rows");
    }
    struct fog_plan plan;
    if (!fog_plan_make(&plan, task, &protocol, &request->arena, err) ||
        (request->save_folds && !fog_plan_save(&plan, request->save_folds, err))) {
        return false;
    }
    if (request->predictions.count && plan.repeats > 1 && !plan.fixed) {
        return fog_fail_at(err, protocol.folds_file, 0,
                           "it has several repeats, and --predictions can follow only one");
    }
    json_t *extra = NULL, *curves = NULL;
    if (request->report) {
        extra = fog_describe_data(task, (struct fog_subset){NULL, request->test ? protocol.test_from : plan.n_rows});
        json_object_set_new(extra, "curves", curves = json_array());
    }
    json_t *result = cli_spread() ? fog_cluster_compare(cli_spread()->cluster, task, &plan, request->contenders,
                                                        request->n_contenders, request->training, curves, err)
                                  : fog_compare(task, &plan, request->contenders, request->n_contenders,
                                                request->training, curves, err);
    if (!result) {
        json_decref(extra);
        return false;
    }
    json_object_update_new(result, cli_provenance(task, &request->common));
    return cli_deliver("compare", &request->common, result, fog_print_comparison, request->report, extra, err);
}

/* 'sibling' is the other output, or NULL. */
static bool check_output(const struct request *request, const char *path, const char *sibling, struct fog_error *err)
{
    const char *others[] = {request->test, request->task.classes, request->protocol.folds_file, sibling};
    return cli_check_output(path, &request->common, err) && cli_check_apart(path, request->predictions, err) &&
           cli_check_apart(path, (struct cli_list){others, FOG_COUNT(others)}, err);
}

static bool read_and_compare(struct request *request, struct fog_error *err)
{
    struct cli_list tables = request->common.operands;
    const char **paths = fog_arena_take(&request->arena, tables.count + 1, sizeof *paths);
    memcpy(paths, tables.items, tables.count * sizeof *paths);
    paths[tables.count] = request->test;
    struct fog_task task;
    bool ok =
        cli_read_task(&task, (struct cli_list){paths, tables.count + (request->test != NULL)}, &request->task, err) &&
        (!cli_spread() || fog_spread_gather_task(cli_spread(), &task, err)) && compare(request, &task, err);
    fog_task_free(&task);
    return ok;
}

int cli_compare(int argc, char **argv)
{
    struct request request = {.repeats = 1};
    const struct cli_option options[] = {
        {"recipe", 'r', "RECIPE", "one to compare; {a,b} in it makes a grid (default: 'default')",
         .list = &request.recipes},
        {"folds", 0, "K", "cross-validate (default: 5 folds)", .whole = &request.folds, .least = 2, .most = 10000},
        {"split", 0, "SHARE", "test on this share of the rows", .number = &request.protocol.test_share, .least = 0.001,
         .most = 0.999},
        {"test", 0, "TABLE", "test on this table", .text = &request.test},
        {"repeats", 0, "N", "do it all N times, with new seeds", .whole = &request.repeats, .least = 1, .most = 1000},
        {"group", 0, "COL", "keep rows that agree in this column on one side", .text = &request.task.group},
        {"save-folds", 0, "FILE", "write each row's fold as CSV", .text = &request.save_folds},
        {"load-folds", 0, "FILE", "split as such a file says", .text = &request.protocol.folds_file},
        {"predictions", 0, "FILE", "add an outside method: CSV, as 'predict' prints", .list = &request.predictions},
        CLI_TASK_OPTIONS(request.task),
        CLI_TRAINING_OPTIONS(request.training),
        CLI_REPORT_OPTION(request.report),
        {0},
    };
    struct cli_syntax syntax = {
        "compare",
        "TABLE... -r RECIPE...",
        "Scores recipes on the same splits of a table.  'fogbell train --help' lists the recipes.",
        1,
        SIZE_MAX,
        options};
    int status = cli_parse(&syntax, argc, argv, &request.common);
    struct fog_error err;
    if (status == CLI_RUN && !check_request(&request, &err)) {
        status = cli_usage_error(&syntax, "%s", err.message);
    } else if (status == CLI_RUN) {
        bool ok = check_output(&request, request.save_folds, NULL, &err) &&
                  check_output(&request, request.report, request.save_folds, &err) && read_and_compare(&request, &err);
        status = ok ? CLI_OK : cli_fail(&err);
    }
    fog_arena_free(&request.arena);
    return status;
}
