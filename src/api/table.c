/* Tables that are built from memory. */
#include "api/table.h"

#include <float.h>

#include "api/call.h"
#include "base/text.h"
#include "table/layout.h"

static struct fogbell_table *new_table(size_t n_rows, struct fog_error *err)
{
    if (n_rows > FOG_MOST_ROWS) {
        fog_error_set(err, "more than the limit of %d rows", FOG_MOST_ROWS);
        return NULL;
    }
    struct fogbell_table *table = fog_alloc(1, sizeof *table);
    table->cells = (struct fog_table){.name = "table", .n_rows = n_rows};
    return table;
}

struct fogbell_table *fogbell_table_new(size_t n_rows, struct fogbell_messages *messages)
{
    API_RETURN(messages, new_table(n_rows, err));
}

static const char *tidy(const char *text, struct fog_buffer *room)
{
    return fog_text_clean(fog_span_trim(fog_span_of(text)), room);
}

static struct fog_column *add_column(struct fogbell_table *table, const char *name, enum fog_reading reading,
                                     struct fog_error *err)
{
    if (!API_GIVEN(table) || !API_GIVEN(name)) {
        return NULL;
    }
    struct fog_table *all = &table->cells;
    size_t c = all->n_columns;
    if (c == FOG_MOST_COLUMNS) {
        fog_error_set(err, "more than the limit of %d columns", FOG_MOST_COLUMNS);
        return NULL;
    }
    float *cells = fog_resize(NULL, all->n_rows, sizeof *cells);
    struct fog_buffer room = {0};
    fog_layout_add_name(&table->names, tidy(name, &room));
    fog_buffer_free(&room);
    if (!(c & (c - 1))) { /* It is full at each power of two. */
        struct fog_column *larger = fog_arena_take(&all->arena, 2 * c + 1, sizeof *larger);
        all->columns = c ? memcpy(larger, all->columns, c * sizeof *larger) : larger;
    }
    all->columns[all->n_columns++] = (struct fog_column){table->names.items[c], reading, .cells = cells};
    return &all->columns[c];
}

FOG_VECTORISED static void narrow(const double *restrict values, size_t count, float *restrict cells)
{
    for (size_t i = 0; i < count; i++) {
        cells[i] = fabs(values[i]) <= DBL_MAX ? fog_clamp((float)values[i] + 0.0F, -FLT_MAX, FLT_MAX) : NAN;
    }
}

static bool add_numbers(struct fogbell_table *table, const char *name, const double *values, struct fog_error *err)
{
    struct fog_column *column = API_GIVEN(values) ? add_column(table, name, FOG_READ_CELLS, err) : NULL;
    if (column) {
        narrow(values, table->cells.n_rows, column->cells);
    }
    return column;
}

bool fogbell_table_add_numbers(struct fogbell_table *table, const char *name, const double *values,
                               struct fogbell_messages *messages)
{
    API_RETURN(messages, add_numbers(table, name, values, err));
}

static bool check_codes(size_t n_rows, size_t n_texts, const int32_t *codes, struct fog_error *err)
{
    for (size_t row = 0; codes && row < n_rows; row++) {
        if (codes[row] >= 0 && (size_t)codes[row] >= n_texts) {
            return fog_fail(err, "codes[%zu] is %d, but there are %zu texts", row, codes[row], n_texts);
        }
    }
    return codes || n_texts == n_rows || fog_fail(err, "there are %zu texts for %zu rows", n_texts, n_rows);
}

static bool add_texts(struct fogbell_table *table, const char *name, const char *const *texts, size_t n_texts,
                      const int32_t *codes, struct fog_error *err)
{
    if (!API_GIVEN(table) || (n_texts && !API_GIVEN(texts)) || !check_codes(table->cells.n_rows, n_texts, codes, err)) {
        return false;
    }
    float *cell_of_text = fog_resize(NULL, n_texts, sizeof *cell_of_text);
    struct fog_column *column = add_column(table, name, FOG_READ_TEXT, err);
    struct fog_buffer room = {0};
    for (size_t i = 0; column && i < n_texts; i++) {
        const char *text = tidy(texts[i] ? texts[i] : "", &room);
        cell_of_text[i] = *text ? fog_cell_of_word(fog_words_add(&column->words, text, room.size)) : NAN;
    }
    for (size_t row = 0; column && row < table->cells.n_rows; row++) {
        column->cells[row] = !codes ? cell_of_text[row] : codes[row] < 0 ? NAN : cell_of_text[codes[row]];
    }
    fog_buffer_free(&room);
    free(cell_of_text);
    return column;
}

bool fogbell_table_add_texts(struct fogbell_table *table, const char *name, const char *const *texts, size_t n_texts,
                             const int32_t *codes, struct fogbell_messages *messages)
{
    API_RETURN(messages, add_texts(table, name, texts, n_texts, codes, err));
}

void fogbell_table_free(struct fogbell_table *table)
{
    if (table) {
        fog_table_free(&table->cells);
        fog_words_free(&table->names);
        free(table);
    }
}
