#include "cli/learning.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/progress.h"
#include "base/text.h"
#include "cluster/survey.h"
#include "learn/columns.h"
#include "report/page.h"
#include "table/reader.h"

/* Appears once a job has taken half a second, and is wiped when it ends. */
static void draw_progress(const char *what, size_t done, size_t total)
{
    static const char bar[] = "##############################";
    static int64_t next_drawing;
    int64_t now = fog_clock_steady();
    next_drawing = next_drawing ? next_drawing : now + FOG_SECOND / 2;
    if (done >= total) {
        fputs("\r\033[K", fog_stderr());
    } else if (now >= next_drawing) {
        int width = (int)strlen(bar);
        fprintf(fog_stderr(), "\r[%-*.*s] %s, %zu of %zu\033[K\r", width, (int)(width * done / total), bar, what, done,
                total);
        next_drawing = now + FOG_SECOND / 10;
    }
}

/* Streams such as /dev/null may be named twice. */
static bool is_same_file(const char *path, const char *other)
{
    struct stat first, second;
    if (stat(path, &first) != 0) {
        return strcmp(path, other) == 0 && strcmp(path, "-") != 0;
    }
    return S_ISREG(first.st_mode) && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool cli_check_apart(const char *path, struct cli_list others, struct fog_error *err)
{
    for (size_t i = 0; path && i < others.count; i++) {
        if (others.items[i] && is_same_file(path, others.items[i])) {
            return fog_fail_at(err, path, 0, "this is an input or another output, so it will not be overwritten");
        }
    }
    return true;
}

bool cli_check_output(const char *path, const struct cli_common *common, struct fog_error *err)
{
    return cli_check_apart(path, common->operands, err) && fog_file_check_writable(path, err);
}

bool cli_read_task(struct fog_task *task, struct cli_list paths, const struct fog_task_options *options,
                   struct fog_error *err)
{
    if (cli_spread()) {
        return fog_spread_read_task(cli_spread(), task, paths.items, paths.count, options, err);
    }
    if (!fog_task_read(task, paths.items, paths.count, options, err)) {
        return false;
    }
    fog_note_task(task);
    if (!fog_host && isatty(STDERR_FILENO)) {
        fog_on_progress(draw_progress);
    }
    return true;
}

struct fog_reader *cli_open_for_model(const char *path, const struct fog_model *model, struct fog_table *table,
                                      const size_t **binding, struct fog_error *err)
{
    struct fog_reader *reader = cli_work() ? fog_part_open(cli_work(), table, err) : fog_reader_open(path, table, err);
    *binding = reader ? fog_model_choose_columns(model, table, err) : NULL;
    if (!*binding) {
        fog_reader_close(reader);
        return NULL;
    }
    return reader;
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

bool cli_write_report(const char *command, const struct cli_common *common, json_t *result, const char *path,
                      json_t *extra, struct fog_error *err)
{
    json_t *inputs = json_array();
    struct fog_buffer name = {0};
    for (size_t i = 0; i < common->operands.count; i++) {
        json_array_append_new(inputs,
                              json_string(fog_text_clean(fog_span_of(basename(common->operands.items[i])), &name)));
    }
    fog_buffer_free(&name);
    json_t *page = json_pack("{sssosO}", "command", command, "inputs", inputs, "result", result);
    json_object_update(page, extra);
    bool ok = fog_page_write(path, page, err);
    json_decref(page);
    return ok;
}

bool cli_deliver(const char *command, const struct cli_common *common, json_t *result, void (*print)(const json_t *),
                 const char *report, json_t *extra, struct fog_error *err)
{
    fog_progress("", 0, 0);
    json_object_set_new(result, "version", json_string(FOG_VERSION));
    if (common->json) {
        json_dumpf(result, fog_stdout(), JSON_COMPACT | JSON_REAL_PRECISION(9));
        fputc('\n', fog_stdout());
    } else {
        print(result);
    }
    bool ok = !report || cli_write_report(command, common, result, report, extra, err);
    json_decref(extra);
    json_decref(result);
    return ok;
}
