/* fogbell inspect: describes a file.  Each kind of file is one function and one row of 'kinds'. */
#include <sys/stat.h>

#include "base/input.h"
#include "cli/commands.h"
#include "cli/learning.h"
#include "detect/devices/describe.h"
#include "learn/evaluation/audit.h"
#include "report/capture.h"
#include "report/devices.h"
#include "report/scores.h"
#include "traffic/capture/file.h"

struct request {
    const char *test, *report;
    struct fog_task_options task;
    struct cli_common common;
};

static bool inspect_model(const struct request *request, struct fog_error *err)
{
    struct fog_model *model = fog_model_load(request->common.operands.items[0], err);
    bool ok = model && cli_deliver("inspect", &request->common, fog_describe_model(model), fog_print_model,
                                   request->report, NULL, err);
    fog_model_free(model);
    return ok;
}

static bool inspect_capture(const struct request *request, struct fog_error *err)
{
    const char *path = request->common.operands.items[0];
    if (request->report) {
        return fog_fail_at(err, path, 0, "--report describes tables and models, and this is a capture");
    }
    json_t *result = fog_describe_capture(path, request->common.threads, err);
    return result && cli_deliver("inspect", &request->common, result, fog_print_capture, NULL, NULL, err);
}

static bool inspect_baseline(const struct request *request, struct fog_error *err)
{
    const char *path = request->common.operands.items[0];
    if (request->report) {
        return fog_fail_at(err, path, 0, "--report describes tables and models, and this is a baseline");
    }
    struct fog_home home = {0};
    struct fog_baseline *baseline = fog_baseline_load(path, 0, &home, err);
    bool ok = baseline && cli_deliver("inspect", &request->common, fog_describe_baseline(baseline), fog_print_profiles,
                                      NULL, NULL, err);
    fog_baseline_free(baseline);
    return ok;
}

/* The share of the rows from 'first' on that have a copy before it. */
static double share_seen(const struct fog_rows *rows, size_t first, struct fog_arena *scratch)
{
    size_t n_rows = rows->frame.n_rows, seen = 0;
    const uint32_t *copies =
        fog_first_copies(fog_frame_hashes(rows->frame, rows->shape.count, scratch), n_rows, scratch);
    for (size_t row = first; row < n_rows; row++) {
        seen += copies[row] < first;
    }
    return first < n_rows ? (double)seen / (double)(n_rows - first) : NAN;
}

static void add_audit(json_t *result, const struct fog_task *task)
{
    struct fog_arena scratch = {0};
    struct fog_rows rows;
    struct fog_error err;
    struct fog_model *described = fog_train_begin(task, fog_table_all(&task->table), &scratch, &rows, &err);
    if (described) {
        json_t *audit = fog_audit(&rows, described->columns);
        json_object_set_new(audit, "seen_in_training",
                            fog_json_number(share_seen(&rows, task->file_ends[0], &scratch)));
        json_object_set_new(result, "audit", audit);
    } else {
        fog_warn("%s", err.message);
    }
    fog_model_free(described);
    fog_arena_free(&scratch);
}

static bool inspect_table(const struct request *request, struct fog_error *err)
{
    struct fog_task task;
    const char *paths[] = {request->common.operands.items[0], request->test};
    bool ok = cli_read_task(&task, (struct cli_list){paths, request->test ? 2 : 1}, &request->task, err);
    if (ok) {
        json_t *result = fog_describe_task(&task);
        if (task.labels) {
            add_audit(result, &task);
        }
        json_t *extra = request->report ? fog_describe_data(&task, fog_table_all(&task.table)) : NULL;
        ok = cli_deliver("inspect", &request->common, result, fog_print_table, request->report, extra, err);
    }
    fog_task_free(&task);
    return ok;
}

/* What none of these recognises is a table.  So is a pipe, which could not be read a second time. */
static const struct {
    bool (*recognise)(struct fog_cursor head);
    bool (*inspect)(const struct request *request, struct fog_error *err);
} kinds[] = {
    {fog_model_recognise, inspect_model},
    {fog_baseline_recognise, inspect_baseline},
    {fog_capture_recognise, inspect_capture},
};

static bool inspect(const struct request *request, struct fog_error *err)
{
    const char *path = request->common.operands.items[0];
    struct stat status;
    size_t kind = FOG_COUNT(kinds);
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
        struct fog_input *input = fog_input_open(path, err);
        struct fog_cursor head;
        bool ok = input && fog_input_peek(input, 64, &head, err);
        for (size_t i = 0; ok && i < FOG_COUNT(kinds); i++) {
            kind = kinds[i].recognise(head) ? i : kind;
        }
        fog_input_close(input);
    }
    if (kind == FOG_COUNT(kinds)) {
        return inspect_table(request, err);
    }
    return (!request->test || fog_fail_at(err, path, 0, "--test compares two tables; 'fogbell eval' scores a model")) &&
           kinds[kind].inspect(request, err);
}

int cli_inspect(int argc, char **argv)
{
    struct request request = {.task.lenient = true};
    const struct cli_option options[] = {
        {"test", 0, "TABLE", "add its rows, and say how many of them the first table has", .text = &request.test},
        CLI_TASK_OPTIONS(request.task),
        CLI_REPORT_OPTION(request.report),
        {0},
    };
    struct cli_syntax syntax = {
        "inspect",
        "FILE",
        "Describes a capture, a model, a baseline, or a table: its columns, its classes, and what in it could inflate\n"
        "a score.",
        1,
        1,
        options};
    int status = cli_parse(&syntax, argc, argv, &request.common);
    if (status != CLI_RUN) {
        return status;
    }
    struct fog_error err;
    const char *others[] = {request.test, request.task.classes};
    bool ok = cli_check_output(request.report, &request.common, &err) &&
              cli_check_apart(request.report, (struct cli_list){others, FOG_COUNT(others)}, &err) &&
              inspect(&request, &err);
    return ok ? CLI_OK : cli_fail(&err);
}
