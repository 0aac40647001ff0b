#include "table/task.h"

#include "base/text.h"
#include "table/datasets.h"
#include "table/reader.h"

static size_t find_first_of(struct fog_table *table, const char *names)
{
    size_t column = FOG_NONE;
    for (struct fog_span name; column == FOG_NONE && fog_span_next_item(&names, &name);) {
        column = fog_table_find(table, fog_arena_text(&table->arena, name.bytes, name.size));
    }
    return column;
}

/* A known dataset's label.  Else the last column, unless another is plainly the labels and the last is not. */
static size_t default_target(struct fog_table *table)
{
    size_t last = table->n_columns - 1, named = find_first_of(table, table->dataset ? table->dataset->labels : NULL);
    if (named == FOG_NONE && !fog_dataset_names_labels(table->columns[last].name)) {
        named = find_first_of(table, "label,class");
    }
    return named == FOG_NONE ? last : named;
}

static bool mark_columns(struct fog_table *table, const char *list, const char **marks, const char *mark,
                         struct fog_error *err)
{
    for (struct fog_span name; fog_span_next_item(&list, &name);) {
        size_t column;
        if (!fog_table_require(table, fog_arena_text(&table->arena, name.bytes, name.size), &column, err)) {
            return false;
        }
        marks[column] = mark;
    }
    return true;
}

bool fog_task_assign_roles(struct fog_task *task, const struct fog_task_options *options, struct fog_error *err)
{
    struct fog_table *table = &task->table;
    task->left_out = fog_arena_alloc(&table->arena, table->n_columns, sizeof *task->left_out);
    task->unfair = fog_arena_alloc(&table->arena, table->n_columns, sizeof *task->unfair);
    task->target = default_target(table);
    task->weight = task->group = FOG_NONE;
    if ((options->target && !fog_table_require(table, options->target, &task->target, err)) ||
        (options->weight && !fog_table_require(table, options->weight, &task->weight, err)) ||
        (options->group && !fog_table_require(table, options->group, &task->group, err)) ||
        !mark_columns(table, options->drop, task->left_out, "dropped", err) ||
        !mark_columns(table, options->use, task->unfair, "used", err)) {
        return false;
    }
    if (options->weight) {
        task->left_out[task->weight] = "weight";
    }
    if (options->group) {
        task->left_out[task->group] = "group";
        table->columns[task->group].reading = FOG_READ_TEXT;
    }
    task->left_out[task->target] = "target";
    table->columns[task->target].reading = FOG_READ_TEXT;
    task->labelling = (struct fog_labelling){.target = table->columns[task->target].name,
                                             .benign = options->benign ? options->benign : "",
                                             .binary = options->binary};
    return fog_labelling_set_renames(&task->labelling, options->classes, options->plain_labels ? NULL : table->dataset,
                                     &table->arena, err);
}

static void leave_out_unfair(struct fog_task *task)
{
    for (size_t c = 0; c < task->table.n_columns; c++) {
        const char *reason = task->left_out[c] ? NULL : fog_dataset_unfair(&task->table, c);
        if (task->unfair[c]) {
            task->unfair[c] = reason;
        } else if (reason) {
            task->left_out[c] = reason;
        } else if (!task->left_out[c] && task->table.dataset && task->table.dataset->is_activity &&
                   task->table.columns[c].n_missing == task->table.n_rows) {
            task->left_out[c] = FOG_EMPTY_COLUMN;
        }
    }
}

size_t fog_find_bad_weight(const struct fog_table *table, size_t column)
{
    for (size_t row = 0; column != FOG_NONE && row < table->n_rows; row++) {
        if (!(table->columns[column].cells[row] >= 0)) {
            return row;
        }
    }
    return FOG_NONE;
}

bool fog_task_check_rows(struct fog_task *task, size_t bad_weight, struct fog_error *err)
{
    if (!task->table.n_rows) {
        return fog_fail_at(err, task->table.name, 0, "the table has no rows");
    }
    leave_out_unfair(task);
    return bad_weight == FOG_NONE ||
           fog_fail_at(err, task->table.name, 0, "the weight '%s' of data row %zu is not a number from 0 up",
                       task->table.columns[task->weight].name, bad_weight + 1);
}

bool fog_task_read_labels(struct fog_task *task, const struct fog_task_options *options, struct fog_error *err)
{
    struct fog_table *table = &task->table;
    table->dataset = options->plain_labels ? NULL : table->dataset;
    task->labels = fog_labels_read(table, task->target, &task->labelling, &task->classes, &table->arena, err);
    if (!task->labels && options->lenient) {
        fog_warn("%s", err->message);
        return true;
    }
    if (task->labels && task->classes.benign == FOG_NONE && (options->binary || options->benign)) {
        return fog_fail_at(err, table->name, 0,
                           "no label in column '%s' is '%s'; name the harmless class with --benign",
                           task->labelling.target, options->benign ? options->benign : "benign', 'normal' or '0");
    }
    return task->labels != NULL;
}

bool fog_task_finish(struct fog_task *task, const struct fog_task_options *options, struct fog_error *err)
{
    return fog_task_check_rows(task, fog_find_bad_weight(&task->table, task->weight), err) &&
           fog_task_read_labels(task, options, err);
}

bool fog_task_read(struct fog_task *task, const char *const *paths, size_t n_paths,
                   const struct fog_task_options *options, struct fog_error *err)
{
    *task = (struct fog_task){.weight = FOG_NONE, .group = FOG_NONE};
    struct fog_table *table = &task->table;
    task->file_ends = fog_arena_take(&table->arena, n_paths, sizeof *task->file_ends);
    for (size_t i = 0; i < n_paths; i++) {
        struct fog_reader *reader = fog_reader_open(paths[i], table, err);
        bool ok = reader && (i > 0 || fog_task_assign_roles(task, options, err)) && fog_reader_rest(reader, err);
        fog_reader_close(reader);
        if (!ok) {
            return false;
        }
        task->file_ends[i] = table->n_rows;
    }
    return fog_task_finish(task, options, err);
}

void fog_task_free(struct fog_task *task)
{
    fog_table_free(&task->table);
}
