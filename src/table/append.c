#include "table/append.h"

#include "table/syntax.h"

void fog_table_define_like(struct fog_table *table, const struct fog_table *from)
{
    const char **names = fog_arena_take(&table->arena, from->n_columns, sizeof *names);
    for (size_t c = 0; c < from->n_columns; c++) {
        names[c] = from->columns[c].name;
    }
    fog_table_define(table, from->name, names, from->n_columns);
}

static float cell_of_text(struct fog_column *column, const char *text, bool may_be_number)
{
    static const struct fog_dialect plain = {',', '\n', '"', '.', false};
    float number;
    switch (may_be_number ? fog_field_parse(&plain, fog_span_of(text), &number) : FOG_FIELD_TEXT) {
    case FOG_FIELD_NUMBER:
        return number;
    case FOG_FIELD_TEXT:
        return fog_cell_of_word(fog_words_add(&column->words, text, strlen(text)));
    default:
        return NAN;
    }
}

/* Words are added in the order of the rows, and only those that the rows have. */
static void convert(struct fog_column *column, const struct fog_column *from, size_t count, float *cells)
{
    bool spells_numbers = column->reading == FOG_READ_TEXT && from->reading != FOG_READ_TEXT;
    if (!spells_numbers && !from->words.count) {
        memcpy(cells, from->cells, count * sizeof *cells);
        return;
    }
    float *known = fog_resize(NULL, from->words.count, sizeof *known);
    for (size_t word = 0; word < from->words.count; word++) {
        known[word] = INFINITY;
    }
    for (size_t i = 0; i < count; i++) {
        float cell = from->cells[i];
        size_t word = fog_cell_word(cell);
        if (word != FOG_NONE) {
            if (isinf(known[word])) {
                known[word] = cell_of_text(column, from->words.items[word],
                                           column->reading == FOG_READ_CELLS && from->reading == FOG_READ_TEXT);
            }
            cell = known[word];
        } else if (spells_numbers && !isnan(cell)) {
            char room[FOG_CELL_TEXT];
            cell = i && cell == from->cells[i - 1] ? cells[i - 1]
                                                   : cell_of_text(column, fog_cell_text(from, cell, room), false);
        }
        cells[i] = cell;
    }
    free(known);
}

bool fog_table_append(struct fog_table *table, struct fog_column *const *columns, const struct fog_table *from,
                      size_t rows_before, struct fog_error *err)
{
    if (!fog_table_make_room(table, table->n_rows + from->n_rows, err)) {
        return false;
    }
    for (size_t c = 0; c < table->n_columns; c++) {
        struct fog_column *column = columns ? columns[c] : &table->columns[c];
        if (column->reading != FOG_READ_NOTHING) {
            convert(column, &from->columns[c], from->n_rows, column->cells + table->n_rows);
            fog_column_count(column, column->cells + table->n_rows, from->n_rows);
        }
    }
    fog_table_take_rows(table, from->n_rows, (struct fog_origin){from->name, .lines_before = rows_before});
    return true;
}
