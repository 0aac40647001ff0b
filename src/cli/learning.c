#include "cli/learning.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "learn/columns.h"
#include "report/page.h"
#include "table/datasets.h"
#include "table/reader.h"

/* Appears once a job has taken half a second, and is wiped when it ends. */
static void draw_progress(const char *what, size_t done, size_t total)
{
    static const char bar[] = "##############################";
    static int64_t next_drawing;
    int64_t now = fog_clock_steady();
    next_drawing = next_drawing ? next_drawing : now + FOG_SECOND / 2;
    if (done >= total) {
        fputs("\r\033[K", stderr);
    } else if (now >= next_drawing) {
        int width = (int)strlen(bar);
        fprintf(stderr, "\r[%-*.*s] %s, %zu of %zu\033[K\r", width, (int)(width * done / total), bar, what, done,
                total);
        next_drawing = now + FOG_SECOND / 10;
    }
}

/* Returns how many of the column's cells are missing to a model. */
static size_t note_column(const struct fog_column *column, bool category)
{
    if (category || !column->n_text) {
        return column->n_missing;
    }
    fog_warn("%s: '%.60s' in column '%s' is not a number, and is taken as missing; such cells: %zu", column->first_text,
             column->words.items[0], column->name, column->n_text);
    return column->n_missing + column->n_text;
}

static void note_table(const struct fog_table *table, size_t n_missing)
{
    if (table->repeated_headers) {
        fog_warn("%s: repeated header lines skipped: %zu", table->name, table->repeated_headers);
    }
    if (n_missing) {
        fprintf(stderr, "fogbell: %s: missing cells (empty, infinite or not a number): %zu\n", table->name, n_missing);
    }
}

/* Such a class is often a stray line, such as a row of units. */
static void note_lone_class(const struct fog_task *task)
{
    size_t counts[FOG_MOST_CLASSES] = {0};
    for (size_t row = 0; task->labels && row < task->table.n_rows; row++) {
        counts[task->labels[row]]++;
    }
    for (size_t row = 0; task->labels && row < task->table.n_rows; row++) {
        if (counts[task->labels[row]] == 1) {
            fog_warn("%s: data row %zu is the only one of class '%s'", task->table.name, row + 1,
                     task->classes.names[task->labels[row]]);
            return;
        }
    }
}

static void note_task(const struct fog_task *task)
{
    const struct fog_table *table = &task->table;
    struct fog_buffer left_out = {0};
    size_t n_missing = 0;
    for (size_t c = 0; c < table->n_columns; c++) {
        const struct fog_column *column = &table->columns[c];
        if (task->left_out[c]) {
            if (c != task->target) {
                fog_buffer_printf(&left_out, "%s %s (%s)", left_out.size ? "," : "", column->name, task->left_out[c]);
            }
            continue;
        }
        bool category = fog_is_category(column->n_text, table->n_rows - column->n_text - column->n_missing);
        n_missing += note_column(column, category);
        if (category && 2 * (column->n_text + column->n_missing) < table->n_rows) {
            fog_warn("%s: column '%s' is mostly numbers, but cells such as '%.60s' make it a category",
                     column->first_text, column->name, column->words.items[0]);
        }
        if (task->unfair[c]) {
            fog_warn("column '%s' (%s) is used, so scores will not hold on other data", column->name, task->unfair[c]);
        }
    }
    fprintf(stderr, "fogbell: %s: %s%s%zu rows, target '%s'%s%s\n", table->name,
            table->dataset ? table->dataset->name : "", table->dataset ? ", " : "", table->n_rows,
            task->labelling.target, left_out.size ? "; left out:" : "", fog_buffer_text(&left_out));
    note_table(table, n_missing);
    fog_buffer_free(&left_out);
}

bool cli_check_output(const char *path, const struct cli_common *common, struct fog_error *err)
{
    struct stat output, input;
    for (size_t i = 0; path && i < common->operands.count; i++) {
        if (stat(path, &output) == 0 && stat(common->operands.items[i], &input) == 0 && S_ISREG(input.st_mode) &&
            output.st_dev == input.st_dev && output.st_ino == input.st_ino) {
            return fog_fail_at(err, path, 0, "this is an input, so it will not be overwritten");
        }
    }
    return fog_file_check_writable(path, err);
}

bool cli_read_task(struct fog_task *task, struct cli_list paths, const struct fog_task_options *options,
                   struct fog_error *err)
{
    if (!fog_task_read(task, paths.items, paths.count, options, err)) {
        return false;
    }
    note_task(task);
    note_lone_class(task);
    fog_on_progress(isatty(STDERR_FILENO) ? draw_progress : NULL);
    return true;
}

struct fog_reader *cli_open_for_model(const char *path, const struct fog_model *model, struct fog_table *table,
                                      const size_t **binding, struct fog_error *err)
{
    struct fog_reader *reader = fog_reader_open(path, table, err);
    *binding = reader ? fog_model_bind(model, table, &table->arena, err) : NULL;
    if (!*binding) {
        fog_reader_close(reader);
        return NULL;
    }
    for (size_t c = 0; c < table->n_columns; c++) {
        table->columns[c].reading = FOG_READ_NOTHING;
    }
    for (size_t i = 0; i < model->n_inputs; i++) {
        table->columns[(*binding)[i]].reading = FOG_READ_CELLS;
    }
    return reader;
}

void cli_note_inputs(const struct fog_table *table, const struct fog_model *model, const size_t *binding)
{
    size_t n_missing = 0;
    for (size_t i = 0; i < model->n_inputs; i++) {
        n_missing += note_column(&table->columns[binding[i]], model->inputs[i].n_categories > 0);
    }
    note_table(table, n_missing);
}

double cli_seconds_since(int64_t start)
{
    return fog_seconds(fog_clock_steady() - start);
}

json_t *cli_provenance(const struct fog_task *task, const struct cli_common *common)
{
    json_t *left_out = json_object();
    for (size_t c = 0; c < task->table.n_columns; c++) {
        if (task->left_out[c] && c != task->target) {
            json_object_set_new(left_out, task->table.columns[c].name, json_string(task->left_out[c]));
        }
    }
    return json_pack("{sIsoso}", "seed", (json_int_t)common->seed, "input_hash", fog_json_hash(task->table.hash),
                     "left_out", left_out);
}

json_t *cli_describe_data(const struct fog_task *task, struct fog_subset subset)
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

bool cli_deliver(const char *command, const struct cli_common *common, json_t *result, void (*print)(const json_t *),
                 const char *report, json_t *extra, struct fog_error *err)
{
    fog_progress("", 0, 0);
    json_object_set_new(result, "version", json_string(FOG_VERSION));
    if (common->json) {
        json_dumpf(result, stdout, JSON_COMPACT | JSON_REAL_PRECISION(9));
        putchar('\n');
    } else {
        print(result);
    }
    bool ok = true;
    if (report) {
        json_t *inputs = json_array();
        struct fog_buffer name = {0};
        for (size_t i = 0; i < common->operands.count; i++) {
            json_array_append_new(inputs,
                                  json_string(fog_text_clean(fog_span_of(basename(common->operands.items[i])), &name)));
        }
        fog_buffer_free(&name);
        json_t *page = json_pack("{sssosO}", "command", command, "inputs", inputs, "result", result);
        json_object_update(page, extra);
        ok = fog_page_write(report, page, err);
        json_decref(page);
    }
    json_decref(extra);
    json_decref(result);
    return ok;
}
