#include "table/append.h"

#include "table/datasets.h"
#include "table/syntax.h"

void fog_table_define_like(struct fog_table *table, const struct fog_table *from)
{
    table->name = fog_arena_text(&table->arena, from->name, strlen(from->name));
    table->n_columns = from->n_columns;
    table->columns = fog_arena_alloc(&table->arena, from->n_columns, sizeof *table->columns);
    for (size_t c = 0; c < from->n_columns; c++) {
        table->columns[c].name = fog_arena_text(&table->arena, from->columns[c].name, strlen(from->columns[c].name));
    }
    table->dataset = fog_dataset_recognise(table);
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

static const char *place_of_first(struct fog_table *table, const float *cells, bool text, const char *name,
                                  size_t rows_before)
{
    struct fog_error place;
    fog_error_set(&place, "%s:%zu", name, rows_before + fog_cells_find_first(cells, text) + 1);
    return fog_arena_text(&table->arena, place.message, strlen(place.message));
}

void fog_table_append(struct fog_table *table, struct fog_column *const *columns, const struct fog_table *from,
                      size_t rows_before)
{
    fog_table_make_room(table, table->n_rows + from->n_rows + 1);
    for (size_t c = 0; c < table->n_columns; c++) {
        struct fog_column *column = columns ? columns[c] : &table->columns[c];
        if (column->reading == FOG_READ_NOTHING) {
            continue;
        }
        float *cells = column->cells + table->n_rows;
        convert(column, &from->columns[c], from->n_rows, cells);
        fog_column_count(column, cells, from->n_rows);
        if (column->n_missing && !column->first_missing) {
            column->first_missing = place_of_first(table, cells, false, from->name, rows_before);
        }
        if (column->n_text && !column->first_text) {
            column->first_text = place_of_first(table, cells, true, from->name, rows_before);
        }
    }
    table->n_rows += from->n_rows;
}
