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
