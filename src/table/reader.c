/* One thread finds the lines of a batch, then all parse blocks of them, and meanwhile one reads on in the file.  The
 * columns' words are only read then: a block puts new words aside, to be numbered afterwards in the file's order. */
#include "table/reader.h"

#include <stdio.h>

#include "base/hash.h"
#include "base/input.h"
#include "base/team.h"
#include "table/append.h"
#include "table/layout.h"
#include "table/parse.h"

enum {
    WINDOW_BYTES = FOG_READER_BATCH,
    BATCH_LINES = 1 << 15,   /* A model's scores take room for each. */
    BLOCK_CELLS = 8192,      /* That a thread takes at a time. */
    STREAMED_WORDS = 1 << 12 /* That a column keeps of rows that are gone. */
};

/* The part of the file that is at hand. */
struct window {
    struct fog_span text;
    bool is_last;
};

struct fog_reader {
    struct fog_input *input;
    const char *path;
    struct fog_table *table;
    struct fog_buffer header;
    struct window window; /* What batches have left of it. */
    bool is_window_open;
    size_t lines_read;
    struct fog_batch batch;
    struct fog_parser *parsers; /* By thread. */
    size_t n_parsers;
    bool ends_oddly;
    struct fog_batches tables;    /* In place of 'input', */
    const struct fog_table *next; /* with the next of them. */
};

static bool peek(struct fog_input *input, struct window *window, struct fog_error *err)
{
    struct fog_cursor bytes;
    if (!fog_input_peek(input, WINDOW_BYTES, &bytes, err)) {
        return false;
    }
    *window = (struct window){{(const char *)bytes.next, FOG_MIN(bytes.left, WINDOW_BYTES)}, bytes.left < WINDOW_BYTES};
    return !fog_input_cut_short(input) ||
           fog_fail_at(err, fog_input_name(input), 0, "the compressed file is cut short");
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
        fog_table_define(reader->table, reader->path, names->items, names->count);
    }
    if (!names || !match_columns(reader, names, err)) {
        fog_reader_close(reader);
        return NULL;
    }
    return reader;
}

bool fog_reader_detect(struct fog_input *input, struct fog_layout *layout, struct fog_error *err)
{
    struct window head;
    return peek(input, &head, err) && fog_layout_detect(fog_input_name(input), head.text, head.is_last, layout, err);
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
        reader->batch.lines = fog_resize(NULL, BATCH_LINES, sizeof *reader->batch.lines);
        reader->batch.line_numbers = fog_resize(NULL, BATCH_LINES, sizeof *reader->batch.line_numbers);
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
    if (!fog_table_append(table, reader->batch.columns, &rows, reader->lines_read, err)) {
        return false;
    }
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
        free(reader->batch.line_numbers);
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
    struct fog_span text = reader->batch.lines[line];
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
        fog_warn("%s:%zu: skipped a row of totals", reader->path, reader->batch.line_numbers[--reader->batch.n_lines]);
    }
}

/* Takes up to 'most' rows off the window.  Returns false if it has more. */
static bool find_lines(struct fog_reader *reader, size_t most)
{
    struct fog_batch *batch = &reader->batch;
    struct fog_span rest = reader->window.text, line;
    batch->n_lines = 0;
    for (size_t count; (count = fog_next_line(&batch->dialect, &rest, reader->window.is_last, &line));) {
        if (line.size >= 3 && memcmp(line.bytes, "\ufeff", 3) == 0) {
            line = (struct fog_span){line.bytes + 3, line.size - 3};
        }
        if (line.size && line.size == reader->header.size && memcmp(line.bytes, reader->header.bytes, line.size) == 0) {
            reader->table->repeated_headers++;
        } else if (!fog_line_is_blank(&batch->dialect, line)) {
            if (batch->n_lines == most) {
                return false;
            }
            batch->lines[batch->n_lines] = line;
            batch->line_numbers[batch->n_lines++] = reader->lines_read + 1;
        }
        reader->window.text = rest;
        reader->lines_read += count;
    }
    return true;
}

static void check_last_line(struct fog_reader *reader)
{
    size_t n_lines = reader->batch.n_lines;
    struct fog_span line = reader->batch.lines[n_lines - 1];
    skip_totals(reader);
    reader->ends_oddly = line.bytes[line.size - 1] == reader->batch.dialect.newline || reader->batch.n_lines < n_lines;
}

static bool explain_bad_line(const struct fog_reader *reader, const struct fog_block *block, struct fog_error *err)
{
    const struct fog_dialect *dialect = &reader->batch.dialect;
    struct fog_span line = reader->batch.lines[block->bad_line];
    size_t number = reader->batch.line_numbers[block->bad_line], n_fields = 0;
    if (block->ambiguous.size) {
        return fog_fail_at(err, reader->path, number,
                           "the comma in '%.*s' may mark decimals or thousands; save numbers without grouping, and "
                           "with a decimal point",
                           (int)block->ambiguous.size, block->ambiguous.bytes);
    }
    if (dialect->arff && *line.bytes == '{') {
        return fog_fail_at(err, reader->path, number, "sparse ARFF is not supported; save the rows in full");
    }
    const char *hint = memchr(line.bytes, dialect->newline, line.size) ? "; is a quote left open?" : "";
    for (bool escaped; line.bytes; n_fields++) {
        fog_next_field(dialect, &line, &escaped);
    }
    return fog_fail_at(err, reader->path, number, "row has %zu field%s, but the table has %zu columns%s", n_fields,
                       n_fields == 1 ? "" : "s", reader->table->n_columns, hint);
}

static size_t lines_in_a_block(const struct fog_reader *reader)
{
    return (1 + BLOCK_CELLS / reader->table->n_columns / FOG_TILE_LINES) * FOG_TILE_LINES;
}

/* Writes the batch's cells after the table's last row. */
static bool parse_lines(struct fog_reader *reader, struct fog_error *err)
{
    const struct fog_batch *batch = &reader->batch;
    size_t block_lines = lines_in_a_block(reader), n_blocks = (batch->n_lines + block_lines - 1) / block_lines;
    size_t n_workers = FOG_MIN(fog_team_size(), FOG_MAX(n_blocks, 1)), n_shares = 4 * n_workers - 3;
    struct fog_block *blocks = fog_alloc(n_blocks, sizeof *blocks);
    FOG_SHARE (worker, b, n_blocks, n_workers) {
        blocks[b].first = b * block_lines;
        blocks[b].end = FOG_MIN((b + 1) * block_lines, batch->n_lines);
        fog_parse_block(&reader->parsers[worker], batch, &blocks[b]);
    }
    FOG_SHARE (worker, share, n_shares, n_workers) {
        for (size_t b = 0; b < n_blocks; b++) {
            fog_number_new_words(batch, &blocks[b], share, n_shares);
        }
    }
    bool ok = true;
    for (size_t b = 0; b < n_blocks; b++) {
        ok = ok && (blocks[b].bad_line == FOG_NONE || explain_bad_line(reader, &blocks[b], err));
        free(blocks[b].words);
    }
    free(blocks);
    FOG_SHARE (worker, c, ok ? batch->n_columns : 0, n_workers) {
        if (batch->columns[c]->cells) {
            fog_column_count(batch->columns[c], batch->columns[c]->cells + batch->first_row, batch->n_lines);
        }
    }
    return ok;
}

/* Meanwhile another thread moves the window on, if it is used up.  To wait for a pipe would hold back these rows. */
static bool add_rows(struct fog_reader *reader, bool is_used_up, struct fog_error *err)
{
    struct fog_table *table = reader->table;
    struct fog_batch *batch = &reader->batch;
    if (!fog_table_make_room(table, table->n_rows + batch->n_lines, err)) {
        return false;
    }
    batch->first_row = table->n_rows;
    bool is_read = true;
    struct fog_error read_error;
    if (is_used_up && fog_team_size() > 1 && fog_input_is_file(reader->input)) {
        fog_input_hold(reader->input);
#pragma omp task shared(is_read, read_error)
        is_read = reader->is_window_open = peek(reader->input, &reader->window, &read_error);
    }
    bool is_parsed = parse_lines(reader, err);
#pragma omp taskwait
    if (is_parsed) {
        fog_table_take_rows(table, batch->n_lines, (struct fog_origin){reader->path, .lines = batch->line_numbers});
    }
    return is_parsed && (is_read || fog_fail(err, "%s", read_error.message));
}

/* Inside FOG_TEAM. */
static bool read_batch(struct fog_reader *reader, bool *more, struct fog_error *err)
{
    if (reader->next) {
        return read_next_table(reader, more, err);
    }
    if (!reader->is_window_open && !peek(reader->input, &reader->window, err)) {
        return false;
    }
    struct window before = reader->window;
    /* The first batch is short, so that the common words are known before the bulk is parsed. */
    bool is_short = !reader->batch.end && !before.is_last;
    reader->batch.end = before.text.bytes + before.text.size;
    reader->is_window_open = !find_lines(reader, is_short ? lines_in_a_block(reader) : BATCH_LINES);
    *more = reader->is_window_open || !before.is_last;

    size_t used = before.text.size - reader->window.text.size;
    if (!used && *more) {
        return fog_fail_at(err, reader->path, reader->lines_read + 1,
                           "line is longer than the limit of %d MB; is a quote left open?", WINDOW_BYTES >> 20);
    }
    if (!*more && reader->batch.n_lines) {
        check_last_line(reader);
    }
    reader->table->hash = fog_hash(before.text.bytes, used, reader->table->hash);
    fog_input_skip(reader->input, used);
    return add_rows(reader, *more && !reader->is_window_open, err);
}

bool fog_reader_next(struct fog_reader *reader, bool *more, struct fog_error *err)
{
    bool ok = false;
    FOG_TEAM_OF(FOG_MAX(reader->n_parsers, 1))
    ok = read_batch(reader, more, err);
    return ok;
}

bool fog_reader_rest(struct fog_reader *reader, struct fog_error *err)
{
    bool more = true, ok = true;
    FOG_TEAM_OF(FOG_MAX(reader->n_parsers, 1))
    while (ok && more) {
        ok = read_batch(reader, &more, err);
    }
    return ok;
}

void fog_reader_drop_rows(struct fog_reader *reader)
{
    bool has_forgotten = false;
    reader->table->n_rows = 0;
    for (size_t c = 0; c < reader->table->n_columns; c++) {
        struct fog_words *words = &reader->table->columns[c].words, first = {0};
        if (words->count > STREAMED_WORDS) {
            fog_words_add(&first, words->items[0], strlen(words->items[0])); /* Messages quote it. */
            fog_words_free(words);
            *words = first;
            has_forgotten = true;
        }
    }
    for (size_t i = 0; has_forgotten && i < reader->n_parsers; i++) {
        fog_parser_free(&reader->parsers[i]);
    }
}
