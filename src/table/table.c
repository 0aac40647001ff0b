#include "table/table.h"

#include <stdio.h>

#include "base/text.h"

const char *fog_cell_text(const struct fog_column *column, float cell, char room[FOG_CELL_TEXT])
{
    if (!isnan(cell)) {
        snprintf(room, FOG_CELL_TEXT, cell == truncf(cell) ? "%.9g" : "%.7g", cell);
        return room;
    }
    size_t word = fog_cell_word(cell);
    return word == FOG_NONE ? NULL : column->words.items[word];
}

FOG_VECTORISED void fog_column_count(struct fog_column *column, const float *cells, size_t count)
{
    uint32_t not_numbers = 0, missing = 0;
    for (size_t i = 0; i < count; i++) {
        not_numbers += isnan(cells[i]) != 0;
        missing += fog_float_bits(cells[i]) == fog_float_bits(NAN);
    }
    column->n_missing += missing;
    column->n_text += not_numbers - missing;
}

size_t fog_cells_find_first(const float *cells, bool text)
{
    size_t i = 0;
    while (!isnan(cells[i]) || (fog_cell_word(cells[i]) != FOG_NONE) != text) {
        i++;
    }
    return i;
}

void fog_table_make_room(struct fog_table *table, size_t n_rows)
{
    size_t capacity = table->capacity;
    for (size_t c = 0; c < table->n_columns; c++) {
        struct fog_column *column = &table->columns[c];
        if (column->reading != FOG_READ_NOTHING) {
            table->capacity = capacity;
            column->cells = fog_grow(column->cells, &table->capacity, n_rows, sizeof *column->cells);
        }
    }
}

size_t fog_table_find(const struct fog_table *table, const char *name)
{
    for (size_t c = 0; c < table->n_columns; c++) {
        if (strcmp(table->columns[c].name, name) == 0) {
            return c;
        }
    }
    for (size_t c = 0; c < table->n_columns; c++) {
        if (fog_text_same_name(fog_span_of(table->columns[c].name), fog_span_of(name))) {
            return c;
        }
    }
    return FOG_NONE;
}

bool fog_table_require(const struct fog_table *table, const char *name, size_t *column, struct fog_error *err)
{
    *column = fog_table_find(table, name);
    if (*column != FOG_NONE) {
        return true;
    }
    struct fog_suggestion nearest = {.typed = fog_span_of(name)};
    for (size_t c = 0; c < table->n_columns; c++) {
        fog_suggestion_offer(&nearest, table->columns[c].name);
    }
    return fog_fail_at(err, table->name, 0, "no column is named '%s'%s", name, nearest.hint);
}

void fog_table_free(struct fog_table *table)
{
    for (size_t c = 0; c < table->n_columns; c++) {
        free(table->columns[c].cells);
        fog_words_free(&table->columns[c].words);
    }
    fog_arena_free(&table->arena);
    *table = (struct fog_table){0};
}
