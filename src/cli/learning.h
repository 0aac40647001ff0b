/* What the subcommands on tables share: options, notes on the input, the progress bar and the output. */
#pragma once

#include "cli/cli.h"
#include "cluster/spread.h"
#include "learn/evaluation/describe.h"
#include "learn/notes.h"
#include "learn/train.h"

/* Entries for an array of options, which fill a struct fog_task_options and a struct fog_training. */
/* clang-format off */
#define CLI_TASK_OPTIONS(task) \
    {"target", 0, "COL", "the column of labels (default: 'label', 'class' or the last)", .text = &(task).target}, \
    {"drop", 0, "COL,...", "leave these columns out", .text = &(task).drop}, \
    {"use", 0, "COL,...", "use these, though they are addresses, times or the like", .text = &(task).use}, \
    {"weight", 0, "COL", "the column of row weights", .text = &(task).weight}, \
    {"classes", 0, "FILE", "rename labels: each line is LABEL,CLASS", .text = &(task).classes}, \
    {"benign", 0, "CLASS", "the harmless class (default: 'benign', 'normal' or '0')", .text = &(task).benign}, \
    {"binary", 0, NULL, "two classes: benign and attack", .flag = &(task).binary}
#define CLI_TRAINING_OPTIONS(training) \
    {"class-weights", 0, "LIST", "'balanced', or CLASS=WEIGHT,...", .text = &(training).class_weights}, \
    {"false-alarms", 0, "RATE", "flag this share of held-out benign training rows", \
     .number = &(training).false_alarms, .least = 1e-7, .most = 0.5}
#define CLI_REPORT_OPTION(path) {"report", 0, "FILE.html", "write a page of tables and plots", .text = &(path)}
/* clang-format on */

/* Where the command runs: the first is set on a cluster's driver, and the second on its workers. */
static inline struct fog_spread_table *cli_spread(void)
{
    return fog_host && fog_host->cluster ? fog_host->cluster->spread : NULL;
}

static inline struct fog_work *cli_work(void)
{
    return fog_host ? fog_host->work : NULL;
}

/* Fails before a long job if 'path', which may be NULL, cannot be written or is one of the operands. */
bool cli_check_output(const char *path, const struct cli_common *common, struct fog_error *err);
/* Likewise if it is one of the files that options name, any of which may be NULL. */
bool cli_check_apart(const char *path, struct cli_list others, struct fog_error *err);

/* Reads the tables, says what was left out or amiss, and turns the progress bar on.  Free the task in any case. */
bool cli_read_task(struct fog_task *task, struct cli_list paths, const struct fog_task_options *options,
                   struct fog_error *err);
/* Reads the header, and has only the model's columns read.  '*binding' is in the table's arena. */
struct fog_reader *cli_open_for_model(const char *path, const struct fog_model *model, struct fog_table *table,
                                      const size_t **binding, struct fog_error *err);

double cli_seconds_since(int64_t start);
/* What repeating the run needs: {"seed", "input_hash", "left_out"}. */
json_t *cli_provenance(const struct fog_task *task, const struct cli_common *common);

/* Writes a page of 'result' and of 'extra', which may be NULL. */
bool cli_write_report(const char *command, const struct cli_common *common, json_t *result, const char *path,
                      json_t *extra, struct fog_error *err);
/* Prints 'result' as JSON or with 'print', and writes that page if there is a 'report' path.  Frees both. */
bool cli_deliver(const char *command, const struct cli_common *common, json_t *result, void (*print)(const json_t *),
                 const char *report, json_t *extra, struct fog_error *err);
