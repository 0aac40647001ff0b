#include "learn/notes.h"

#include "base/buffer.h"
#include "learn/columns.h"
#include "table/datasets.h"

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
        fog_note("%s: missing cells (empty, infinite or not a number): %zu", table->name, n_missing);
    }
}

void fog_note_lone_row(const struct fog_task *task, size_t row, size_t class)
{
    fog_warn("%s: data row %zu is the only one of class '%s'", task->table.name, row + 1, task->classes.names[class]);
}

static void note_lone_class(const struct fog_task *task)
{
    size_t counts[FOG_MOST_CLASSES] = {0};
    for (size_t row = 0; task->labels && row < task->table.n_rows; row++) {
        counts[task->labels[row]]++;
    }
    for (size_t row = 0; task->labels && row < task->table.n_rows; row++) {
        if (counts[task->labels[row]] == 1) {
            fog_note_lone_row(task, row, task->labels[row]);
            return;
        }
    }
}

void fog_note_task(const struct fog_task *task)
{
    const struct fog_table *table = &task->table;
    struct fog_buffer left_out = {0};
    size_t n_missing = 0;
    for (size_t c = 0; c < table->n_columns; c++) {
        const struct fog_column *column = &table->columns[c];
        if (task->left_out[c]) {
            if (c != task->target && strcmp(task->left_out[c], FOG_EMPTY_COLUMN) != 0) {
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
    fog_note("%s: %s%s%zu rows, target '%s'%s%s", table->name, table->dataset ? table->dataset->name : "",
             table->dataset ? ", " : "", table->n_rows, task->labelling.target, left_out.size ? "; left out:" : "",
             fog_buffer_text(&left_out));
    note_table(table, n_missing);
    note_lone_class(task);
    fog_buffer_free(&left_out);
}

void fog_note_inputs(const struct fog_table *table, const struct fog_model *model, const size_t *binding)
{
    size_t n_missing = 0;
    for (size_t i = 0; i < model->n_inputs; i++) {
        n_missing += note_column(&table->columns[binding[i]], model->inputs[i].n_categories > 0);
    }
    note_table(table, n_missing);
}
