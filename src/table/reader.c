/* One thread finds the lines of a batch, then all parse blocks of them.  While they do, the columns' words are only
 * read: a block puts new words aside, and these are numbered afterwards in the order of the file. */
#include "table/reader.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/input.h"
#include "base/team.h"
#include "table/append.h"
#include "table/datasets.h"
#include "table/layout.h"
#include "table/parse.h"

enum {
    BATCH_BYTES = FOG_READER_BATCH,
    FIRST_LINES = 256,
    BLOCK_CELLS = 8192 /* That a thread takes at a time. */
};

struct fog_reader {
    struct fog_input *input;
    const char *path;
    struct fog_table *table;
    struct fog_buffer header;
    size_t lines_read;
    struct fog_batch batch;
    size_t capacity;            /* Of its lines. */
    struct fog_parser *parsers; /* By thread. */
    size_t n_parsers;
    bool ends_oddly;
    struct fog_batches tables;    /* In place of 'input', */
    const struct fog_table *next; /* with the next of them. */
};

static bool peek(struct fog_input *input, struct fog_span *text, bool *last, struct fog_error *err)
{
    struct fog_cursor bytes;
    if (!fog_input_peek(input, BATCH_BYTES, &bytes, err)) {
        return false;
    }
    *text = (struct fog_span){(const char *)bytes.next, FOG_MIN(bytes.left, BATCH_BYTES)};
    *last = bytes.left < BATCH_BYTES;
    return !fog_input_cut_short(input) ||
           fog_fail_at(err, fog_input_name(input), 0, "the compressed file is cut short");
}

static void define_columns(struct fog_table *table, const char *path, const struct fog_words *names)
{
    table->name = fog_arena_text(&table->arena, path, strlen(path));
    table->n_columns = names->count;
    table->columns = fog_arena_alloc(&table->arena, names->count, sizeof *table->columns);
    for (size_t c = 0; c < names->count; c++) {
        table->columns[c].name = fog_arena_text(&table->arena, names->items[c], strlen(names->items[c]));
    }
    table->dataset = fog_dataset_recognise(table);
}

static bool match_columns(struct fog_reader *reader, const struct fog_words *names, struct fog_error *err)
{
    struct fog_table *table = reader->table;
    if (names->count != table->n_columns) {
        return fog_fail_at(err, reader->path, 0, "it has %zu columns, but %s has %zu", names->count, table->name,
                           table->n_columns);
    }
    reader->batch.columns = fog_alloc(names->count, sizeof(struct fog_column *));
    reader->batch.n_columns = names->count;
    bool *taken = fog_arena_alloc(&table->arena, names->count, sizeof *taken);
    const size_t *places = fog_table_find_all(table, names->items, names->count, &table->arena);
    for (size_t field = 0; field < names->count; field++) {
        const char *name = names->items[field];
        size_t c = places[field];
        if (c == FOG_NONE || taken[c]) {
            return fog_fail_at(err, reader->path, 0, "its column '%s' is not in %s", name, table->name);
        }
        taken[c] = true;
        reader->batch.columns[field] = &table->columns[c];
    }
    return true;
}

/* Returns the reader, or closes it if it has no 'names' or they do not fit. */
static struct fog_reader *take_columns(struct fog_reader *reader, const struct fog_words *names, struct fog_error *err)
{
    if (names && !reader->table->n_columns) {
        define_columns(reader->table, reader->path, names);
    }
    if (!names || !match_columns(reader, names, err)) {
        fog_reader_close(reader);
        return NULL;
    }
    return reader;
}

bool fog_reader_detect(struct fog_input *input, struct fog_layout *layout, struct fog_error *err)
{
    struct fog_span head;
    bool whole;
    return peek(input, &head, &whole, err) && fog_layout_detect(fog_input_name(input), head, whole, layout, err);
}

struct fog_reader *fog_reader_open_as(const char *path, const struct fog_layout *layout, struct fog_table *table,
                                      struct fog_error *err)
{
    struct fog_input *input = fog_input_open(path, err);
    if (!input) {
        return NULL;
    }
    struct fog_reader *reader = fog_alloc(1, sizeof *reader);
    *reader = (struct fog_reader){.input = input, .path = fog_input_name(input), .table = table};
    struct fog_layout detected = {0};
    if (!layout && fog_reader_detect(input, &detected, err)) {
        layout = &detected;
    }
    if (layout) {
        reader->batch.dialect = layout->dialect;
        reader->n_parsers = fog_input_ended(input) ? 1 : (size_t)omp_get_max_threads(); /* One batch is soon read. */
        reader->parsers = fog_alloc(reader->n_parsers, sizeof *reader->parsers);
        reader->lines_read = layout->skipped_lines;
        if (layout->header.size) {
            fog_buffer_add(&reader->header, layout->header.bytes, layout->header.size);
        }
        fog_input_skip(input, layout->skipped_bytes);
    }
    reader = take_columns(reader, layout ? &layout->names : NULL, err);
    fog_words_free(&detected.names);
    return reader;
}

struct fog_reader *fog_reader_open(const char *path, struct fog_table *table, struct fog_error *err)
{
    return fog_reader_open_as(path, NULL, table, err);
}

bool fog_reader_check_columns(const char *path, const struct fog_words *names, struct fog_table *table,
                              struct fog_error *err)
{
    struct fog_reader *reader = fog_alloc(1, sizeof *reader);
    *reader = (struct fog_reader){.path = path, .table = table};
    reader = take_columns(reader, names, err);
    fog_reader_close(reader);
    return reader != NULL;
}

struct fog_reader *fog_reader_over(const char *name, struct fog_batches tables, struct fog_table *table,
                                   struct fog_error *err)
{
    struct fog_reader *reader = fog_alloc(1, sizeof *reader);
    *reader = (struct fog_reader){.path = name, .table = table, .tables = tables, .next = tables.next(tables.context)};
    struct fog_words names = {0};
    for (size_t c = 0; reader->next && c < reader->next->n_columns; c++) {
        fog_layout_add_name(&names, reader->next->columns[c].name);
    }
    bool ok = names.count || fog_fail_at(err, name, 0, "it has no columns");
    reader = take_columns(reader, ok ? &names : NULL, err);
    fog_words_free(&names);
    return reader;
}

struct fog_reader_place fog_reader_place(const struct fog_reader *reader)
{
    return (struct fog_reader_place){reader->lines_read, reader->ends_oddly};
}

static bool read_next_table(struct fog_reader *reader, bool *more, struct fog_error *err)
{
    struct fog_table *table = reader->table, rows = *reader->next;
    if (rows.n_columns != table->n_columns) {
        return fog_fail_at(err, reader->path, 0, "its batches differ in their columns");
    }
    rows.name = reader->path;
    fog_table_append(table, reader->batch.columns, &rows, reader->lines_read);
    for (size_t c = 0; c < rows.n_columns; c++) {
        table->hash = fog_hash(rows.columns[c].cells, rows.n_rows * sizeof(float), table->hash);
    }
    reader->lines_read += rows.n_rows;
    *more = (reader->next = reader->tables.next(reader->tables.context));
    return true;
}

void fog_reader_close(struct fog_reader *reader)
{
    if (reader) {
        fog_input_close(reader->input);
        fog_buffer_free(&reader->header);
        free(reader->batch.columns);
        free(reader->batch.lines);
        for (size_t i = 0; i < reader->n_parsers; i++) {
            fog_parser_free(&reader->parsers[i]);
        }
        free(reader->parsers);
        free(reader);
    }
}

static struct fog_span first_field(const struct fog_reader *reader, size_t line)
{
    bool escaped;
    struct fog_span text = reader->batch.lines[line].text;
    return fog_next_field(&reader->batch.dialect, &text, &escaped);
}

/* A last row that starts with "Total" is a spreadsheet's sums, unless other rows start so too. */
static void skip_totals(struct fog_reader *reader)
{
    size_t last = reader->batch.n_lines - 1;
    struct fog_span first = first_field(reader, last);
    char word[16];
    snprintf(word, sizeof word, "%.*s", (int)first.size, first.bytes);
    bool is_totals = fog_text_listed("total,total:,totals,sum,grand total", word) &&
                     fog_words_find(&reader->batch.columns[0]->words, first.bytes, first.size) == FOG_NONE;
    for (size_t line = 0; is_totals && line < last; line++) {
        is_totals = !fog_text_same_name(first_field(reader, line), first);
    }
    if (is_totals) {
        fog_warn("%s:%zu: skipped a row of totals", reader->path, reader->batch.lines[--reader->batch.n_lines].number);
    }
}

static void find_lines(struct fog_reader *reader, struct fog_span *text, bool last)
{
    reader->batch.n_lines = 0;
    struct fog_span line;
    /* The first batch is short, so that the common words are known before the bulk is parsed. */
    size_t most = reader->capacity || last ? SIZE_MAX : FIRST_LINES;
    for (size_t count;
         reader->batch.n_lines < most && (count = fog_next_line(&reader->batch.dialect, text, last, &line));
         reader->lines_read += count) {
        if (line.size >= 3 && memcmp(line.bytes, "\ufeff", 3) == 0) {
            line = (struct fog_span){line.bytes + 3, line.size - 3};
        }
        if (fog_line_is_blank(&reader->batch.dialect, line)) {
            continue;
        }
        if (line.size == reader->header.size && memcmp(line.bytes, reader->header.bytes, line.size) == 0) {
            reader->table->repeated_headers++;
            continue;
        }
        reader->batch.lines =
            fog_grow(reader->batch.lines, &reader->capacity, reader->batch.n_lines + 1, sizeof *reader->batch.lines);
        reader->batch.lines[reader->batch.n_lines++] = (struct fog_line){line, reader->lines_read + 1};
    }
}

static bool explain_bad_line(const struct fog_reader *reader, const struct fog_block *block, struct fog_error *err)
{
    struct fog_line line = reader->batch.lines[block->bad_line];
    if (block->ambiguous.size) {
        return fog_fail_at(err, reader->path, line.number,
                           "the comma in '%.*s' may mark decimals or thousands; save numbers without grouping, and "
                           "with a decimal point",
                           (int)block->ambiguous.size, block->ambiguous.bytes);
    }
    if (reader->batch.dialect.arff && *line.text.bytes == '{') {
        return fog_fail_at(err, reader->path, line.number, "sparse ARFF is not supported; save the rows in full");
    }
    const char *hint =
        memchr(line.text.bytes, reader->batch.dialect.newline, line.text.size) ? "; is a quote left open?" : "";
    size_t n_fields = 0;
    for (bool escaped; line.text.bytes; n_fields++) {
        fog_next_field(&reader->batch.dialect, &line.text, &escaped);
    }
    return fog_fail_at(err, reader->path, line.number, "row has %zu field%s, but the table has %zu columns%s", n_fields,
                       n_fields == 1 ? "" : "s", reader->table->n_columns, hint);
}

static bool is_printable_ascii(struct fog_span text)
{
    bool plain = true;
    for (size_t i = 0; i < text.size; i++) {
        plain &= text.bytes[i] >= ' ' && text.bytes[i] <= '~';
    }
    return plain;
}

/* Takes one of 'n_shares' of the columns. */
static void number_new_words(struct fog_reader *reader, const struct fog_block *block, size_t share, size_t n_shares)
{
    struct fog_arena scratch = {0};
    for (size_t i = 0; i < block->n_words; i++) {
        struct fog_new_word word = block->words[i];
        if ((word.column * 0x9e3779b9U >> 16) % n_shares != share) {
            continue;
        }
        struct fog_column *column = reader->batch.columns[word.column];
        struct fog_span text = word.field;
        if (word.escaped || !is_printable_ascii(text)) {
            text = fog_span_of(fog_field_text(&reader->batch.dialect, text, word.escaped, &scratch));
        }
        size_t number = column->words.count < FOG_MOST_WORDS ? fog_words_add(&column->words, text.bytes, text.size)
                                                             : fog_words_find(&column->words, text.bytes, text.size);
        column->cells[reader->table->n_rows + word.line] = fog_cell_of_word(number);
    }
    fog_arena_free(&scratch);
}

static const char *place_of_first(struct fog_reader *reader, const float *cells, bool text)
{
    struct fog_error place;
    fog_error_set(&place, "%s:%zu", reader->path, reader->batch.lines[fog_cells_find_first(cells, text)].number);
    return fog_arena_text(&reader->table->arena, place.message, strlen(place.message));
}

static void note_first_oddities(struct fog_reader *reader, struct fog_column *column)
{
    const float *cells = column->cells + reader->table->n_rows;
    if (column->n_missing && !column->first_missing) {
        column->first_missing = place_of_first(reader, cells, false);
    }
    if (column->n_text && !column->first_text) {
        column->first_text = place_of_first(reader, cells, true);
    }
}

static bool parse_lines(struct fog_reader *reader, struct fog_error *err)
{
    struct fog_table *table = reader->table;
    fog_table_make_room(table, table->n_rows + reader->batch.n_lines);
    struct fog_arena scratch = {0};
    size_t block_lines = (1 + BLOCK_CELLS / table->n_columns / FOG_TILE_LINES) * FOG_TILE_LINES;
    size_t n_blocks = (reader->batch.n_lines + block_lines - 1) / block_lines;
    struct fog_block *blocks = fog_arena_alloc(&scratch, n_blocks, sizeof *blocks);
    reader->batch.first_row = table->n_rows;
    size_t n_workers = FOG_MIN(fog_team_size(), FOG_MAX(n_blocks, 1));
    FOG_SHARE (worker, b, n_blocks, n_workers) {
        blocks[b].first = b * block_lines;
        blocks[b].end = FOG_MIN((b + 1) * block_lines, reader->batch.n_lines);
        fog_parse_block(&reader->parsers[worker], &reader->batch, &blocks[b]);
    }

    FOG_SHARE (worker, share, n_workers, n_workers) {
        for (size_t b = 0; b < n_blocks; b++) {
            number_new_words(reader, &blocks[b], share, n_workers);
        }
    }

    bool ok = true;
    for (size_t b = 0; b < n_blocks; b++) {
        ok = ok && (blocks[b].bad_line == FOG_NONE || explain_bad_line(reader, &blocks[b], err));
        free(blocks[b].words);
    }
    fog_arena_free(&scratch);
    FOG_SHARE (worker, c, ok ? table->n_columns : 0, n_workers) {
        if (table->columns[c].cells) {
            fog_column_count(&table->columns[c], table->columns[c].cells + table->n_rows, reader->batch.n_lines);
        }
    }
    for (size_t c = 0; ok && c < table->n_columns; c++) {
        if (table->columns[c].cells) {
            note_first_oddities(reader, &table->columns[c]);
        }
    }
    table->n_rows += ok ? reader->batch.n_lines : 0;
    return ok;
}

static bool read_batch(struct fog_reader *reader, bool *more, struct fog_error *err)
{
    if (reader->next) {
        return read_next_table(reader, more, err);
    }
    struct fog_span batch;
    bool last;
    if (!peek(reader->input, &batch, &last, err)) {
        return false;
    }
    struct fog_span rest = batch;
    find_lines(reader, &rest, last);
    size_t used = batch.size - rest.size;
    if (!used && !last) {
        return fog_fail_at(err, reader->path, reader->lines_read + 1,
                           "line is longer than the limit of %d MB; is a quote left open?", BATCH_BYTES >> 20);
    }
    if (reader->table->n_rows + reader->batch.n_lines > FOG_MOST_ROWS) {
        return fog_fail_at(err, reader->path, 0, "more than the limit of %d rows", FOG_MOST_ROWS);
    }
    if (last && reader->batch.n_lines) {
        size_t n_lines = reader->batch.n_lines;
        struct fog_span line = reader->batch.lines[n_lines - 1].text;
        skip_totals(reader);
        reader->ends_oddly =
            line.bytes[line.size - 1] == reader->batch.dialect.newline || reader->batch.n_lines < n_lines;
    }
    reader->table->hash = fog_hash(batch.bytes, used, reader->table->hash);
    fog_input_skip(reader->input, used);
    *more = !last;
    reader->batch.end = batch.bytes + batch.size;
    return parse_lines(reader, err);
}

bool fog_reader_next(struct fog_reader *reader, bool *more, struct fog_error *err)
{
    bool ok = false;
    FOG_TEAM_OF(reader->n_parsers)
    ok = read_batch(reader, more, err);
    return ok;
}

bool fog_reader_rest(struct fog_reader *reader, struct fog_error *err)
{
    bool more = true, ok = true;
    FOG_TEAM_OF(reader->n_parsers)
    while (ok && more) {
        ok = read_batch(reader, &more, err);
    }
    return ok;
}
