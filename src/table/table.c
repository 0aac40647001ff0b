#include "table/table.h"

#include <stdio.h>

#include "base/text.h"
#include "table/datasets.h"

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

void fog_table_define(struct fog_table *table, const char *name, const char *const *columns, size_t n_columns)
{
    table->name = fog_arena_text(&table->arena, name, strlen(name));
    table->n_columns = n_columns;
    table->columns = fog_arena_alloc(&table->arena, n_columns, sizeof *table->columns);
    for (size_t c = 0; c < n_columns; c++) {
        table->columns[c].name = fog_arena_text(&table->arena, columns[c], strlen(columns[c]));
    }
    table->dataset = fog_dataset_recognise(table);
}

/* There must be such a cell. */
static const char *place_of_first(struct fog_table *table, const float *cells, bool text, struct fog_origin origin)
{
    size_t row = 0;
    while (!isnan(cells[row]) || (fog_cell_word(cells[row]) != FOG_NONE) != text) {
        row++;
    }
    struct fog_error place;
    fog_error_set(&place, "%s:%zu", origin.name, origin.lines ? origin.lines[row] : origin.lines_before + row + 1);
    return fog_arena_text(&table->arena, place.message, strlen(place.message));
}

void fog_table_take_rows(struct fog_table *table, size_t count, struct fog_origin origin)
{
    for (size_t c = 0; c < table->n_columns; c++) {
        struct fog_column *column = &table->columns[c];
        if (column->cells && column->n_missing && !column->first_missing) {
            column->first_missing = place_of_first(table, column->cells + table->n_rows, false, origin);
        }
        if (column->cells && column->n_text && !column->first_text) {
            column->first_text = place_of_first(table, column->cells + table->n_rows, true, origin);
        }
    }
    table->n_rows += count;
}

bool fog_table_make_room(struct fog_table *table, size_t n_rows, struct fog_error *err)
{
    if (n_rows > FOG_MOST_ROWS) {
        return fog_fail_at(err, table->name, 0, "more than the limit of %d rows", FOG_MOST_ROWS);
    }
    if (table->capacity && n_rows <= table->capacity) {
        return true;
    }
    size_t capacity = FOG_MAX(n_rows + 1, 2 * table->capacity);
    for (size_t c = 0; c < table->n_columns; c++) {
        struct fog_column *column = &table->columns[c];
        if (column->reading != FOG_READ_NOTHING) {
            /* Not fog_resize(): this runs on a team of threads, where that would end an embedder's process. */
            float *cells = reallocarray(column->cells, capacity, sizeof *cells);
            if (!cells) {
                return fog_fail_at(err, table->name, 0, "out of memory after %zu rows", table->n_rows);
            }
            column->cells = cells;
        }
    }
    table->capacity = capacity;
    return true;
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

size_t *fog_table_find_all(const struct fog_table *table, const char *const *names, size_t count,
                           struct fog_arena *arena)
{
    size_t *found = fog_arena_take(arena, count, sizeof *found);
    size_t *first_with = fog_alloc(table->n_columns, sizeof *first_with);
    struct fog_words exact = {0}, plain = {0};
    struct fog_buffer key = {0};
    for (size_t c = 0; c < table->n_columns; c++) {
        const char *name = table->columns[c].name;
        size_t n_plain = plain.count;
        fog_words_add(&exact, name, strlen(name));
        fog_text_plain_name(name, &key);
        if (fog_words_add(&plain, key.bytes, key.size) == n_plain) {
            first_with[n_plain] = c;
        }
    }
    for (size_t i = 0; i < count; i++) {
        fog_text_plain_name(names[i], &key);
        size_t same = fog_words_find(&exact, names[i], strlen(names[i])),
               like = fog_words_find(&plain, key.bytes, key.size);
        found[i] = same != FOG_NONE || like == FOG_NONE ? same : first_with[like];
    }
    fog_buffer_free(&key);
    fog_words_free(&plain);
    fog_words_free(&exact);
    free(first_with);
    return found;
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

void fog_table_empty(struct fog_table *table)
{
    for (size_t c = 0; c < table->n_columns; c++) {
        struct fog_column *column = &table->columns[c];
        free(column->cells);
        fog_words_free(&column->words);
        *column = (struct fog_column){.name = column->name, .reading = column->reading};
    }
    table->n_rows = table->capacity = 0;
}

void fog_table_free(struct fog_table *table)
{
    fog_table_empty(table);
    fog_arena_free(&table->arena);
    *table = (struct fog_table){0};
}
