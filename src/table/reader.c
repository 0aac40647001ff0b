/* One thread finds the lines of a batch, then all parse blocks of them.  While they do, the columns' words are only
 * read: a block puts new words aside, and these are numbered afterwards in the order of the file. */
#include "table/reader.h"

#include "base/hash.h"
#include "base/input.h"
#include "table/datasets.h"
#include "table/layout.h"

enum {
    BATCH_BYTES = 2 << 20, /* Also the longest line. */
    BLOCK_LINES = 256,
    TILE_LINES = 16 /* Parsed side by side, then copied to the columns a cache line at a time. */
};

struct line {
    struct fog_span text;
    size_t number;
};

struct new_word {
    struct fog_span field;
    uint32_t line, column;
    bool escaped;
};

struct block {
    struct new_word *words;
    size_t n_words, capacity;
    size_t bad_line; /* FOG_NONE when all is well. */
    struct fog_span ambiguous;
};

struct fog_reader {
    struct fog_input *input;
    const char *path;
    struct fog_table *table;
    struct fog_dialect dialect;
    struct fog_column **columns; /* By field. */
    struct fog_buffer header;
    size_t lines_read;
    struct line *lines;
    size_t n_lines, capacity;
};

static bool peek(struct fog_reader *reader, struct fog_span *text, bool *last, struct fog_error *err)
{
    struct fog_cursor bytes;
    if (!fog_input_peek(reader->input, BATCH_BYTES, &bytes, err)) {
        return false;
    }
    *text = (struct fog_span){(const char *)bytes.next, FOG_MIN(bytes.left, BATCH_BYTES)};
    *last = bytes.left < BATCH_BYTES;
    return !fog_input_cut_short(reader->input) || fog_fail_at(err, reader->path, 0, "the compressed file is cut short");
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
    reader->columns = fog_alloc(names->count, sizeof(struct fog_column *));
    bool *taken = fog_arena_alloc(&table->arena, names->count, sizeof *taken);
    for (size_t field = 0; field < names->count; field++) {
        const char *name = names->items[field];
        size_t c = strcmp(name, table->columns[field].name) == 0 ? field : fog_table_find(table, name);
        if (c == FOG_NONE || taken[c]) {
            return fog_fail_at(err, reader->path, 0, "its column '%s' is not in %s", name, table->name);
        }
        taken[c] = true;
        reader->columns[field] = &table->columns[c];
    }
    return true;
}

struct fog_reader *fog_reader_open(const char *path, struct fog_table *table, struct fog_error *err)
{
    struct fog_input *input = fog_input_open(path, err);
    if (!input) {
        return NULL;
    }
    struct fog_reader *reader = fog_alloc(1, sizeof *reader);
    *reader = (struct fog_reader){.input = input, .path = fog_input_name(input), .table = table};
    struct fog_layout layout = {0};
    struct fog_span head;
    bool whole;
    bool ok = peek(reader, &head, &whole, err) && fog_layout_detect(reader->path, head, whole, &layout, err);
    if (ok) {
        if (!table->n_columns) {
            define_columns(table, reader->path, &layout.names);
        }
        reader->dialect = layout.dialect;
        reader->lines_read = layout.skipped_lines;
        if (layout.header.size) {
            fog_buffer_add(&reader->header, layout.header.bytes, layout.header.size);
        }
        fog_input_skip(input, layout.skipped_bytes);
        ok = match_columns(reader, &layout.names, err);
    }
    fog_words_free(&layout.names);
    if (!ok) {
        fog_reader_close(reader);
        return NULL;
    }
    return reader;
}

void fog_reader_close(struct fog_reader *reader)
{
    if (reader) {
        fog_input_close(reader->input);
        fog_buffer_free(&reader->header);
        free(reader->columns);
        free(reader->lines);
        free(reader);
    }
}

/* A line of delimiters alone is how a spreadsheet saves an empty row. */
static bool is_blank(const struct fog_dialect *dialect, struct fog_span line)
{
    for (size_t i = 0; i < line.size; i++) {
        char byte = line.bytes[i];
        if (byte != dialect->delimiter && byte != ' ' && byte != '\t' && byte != '\x1a') {
            return dialect->arff && byte == '%';
        }
    }
    return true;
}

static void warn_of_totals(const struct fog_reader *reader)
{
    struct line line = reader->lines[reader->n_lines - 1];
    bool escaped;
    struct fog_span first = fog_next_field(&reader->dialect, &line.text, &escaped);
    if (fog_text_same_name(first, fog_span_of("total")) || fog_text_same_name(first, fog_span_of("sum"))) {
        fog_warn("%s:%zu: this looks like a row of totals, but it is read as data", reader->path, line.number);
    }
}

static void find_lines(struct fog_reader *reader, struct fog_span *text, bool last)
{
    reader->n_lines = 0;
    struct fog_span line;
    /* The first batch is short, so that the common words are known before the bulk is parsed. */
    size_t most = reader->capacity || last ? SIZE_MAX : BLOCK_LINES;
    for (size_t count; reader->n_lines < most && (count = fog_next_line(&reader->dialect, text, last, &line));
         reader->lines_read += count) {
        if (line.size >= 3 && memcmp(line.bytes, "\ufeff", 3) == 0) {
            line = (struct fog_span){line.bytes + 3, line.size - 3};
        }
        if (is_blank(&reader->dialect, line)) {
            continue;
        }
        if (line.size == reader->header.size && memcmp(line.bytes, reader->header.bytes, line.size) == 0) {
            reader->table->repeated_headers++;
            continue;
        }
        reader->lines = fog_grow(reader->lines, &reader->capacity, reader->n_lines + 1, sizeof *reader->lines);
        reader->lines[reader->n_lines++] = (struct line){line, reader->lines_read + 1};
    }
}

/* The usual field: digits, with perhaps a minus and a point; or a lone minus, which is Zeek's "unset".  Returns its
 * end, where the caller must find a delimiter or the end of the line; or NULL. */
static inline const char *plain_number(const char *at, const char *end, char decimal, float *number)
{
    static const double tens[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                  1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    bool negative = at < end && *at == '-';
    const char *start = at += negative;
    uint64_t digits = 0;
    for (; at < end && (unsigned char)(*at - '0') <= 9; at++) {
        digits = 10 * digits + (uint64_t)(*at - '0');
    }
    float size = at == start ? NAN : (float)(int64_t)digits;
    if (at < end && *at == decimal && at > start) {
        const char *fraction = ++at;
        for (; at < end && (unsigned char)(*at - '0') <= 9; at++) {
            digits = 10 * digits + (uint64_t)(*at - '0');
        }
        size = (float)((double)(int64_t)digits / tens[FOG_MIN(at - fraction, 18)]);
    }
    *number = negative && at > start ? 0 - size : size;
    return at - start > 18 ? NULL : at;
}

static float any_cell(const struct fog_reader *reader, struct block *block, size_t line, size_t c,
                      struct fog_span *rest)
{
    const struct fog_column *column = reader->columns[c];
    bool escaped;
    struct fog_span field = fog_next_field(&reader->dialect, rest, &escaped);
    bool unset = field.size == 1 && (column->reading == FOG_READ_CELLS ? *field.bytes == '-'
                                                                       : reader->dialect.arff && *field.bytes == '?');
    if (column->reading == FOG_READ_NOTHING || !field.size || unset) {
        return NAN;
    }
    size_t word = escaped ? FOG_NONE : fog_words_find(&column->words, field.bytes, field.size);
    if (word != FOG_NONE) {
        return fog_cell_of_word(word);
    }
    float number = NAN;
    enum fog_field_kind kind =
        column->reading == FOG_READ_TEXT ? FOG_FIELD_TEXT : fog_field_parse(&reader->dialect, field, &number);
    if (kind == FOG_FIELD_TEXT) {
        block->words = fog_grow(block->words, &block->capacity, block->n_words + 1, sizeof *block->words);
        block->words[block->n_words++] = (struct new_word){field, line, c, escaped};
    } else if (kind == FOG_FIELD_AMBIGUOUS) {
        block->ambiguous = field;
    }
    return kind == FOG_FIELD_NUMBER ? number : NAN;
}

/* Writes the line's cells TILE_LINES apart.  Returns false when it has too few or too many. */
static bool parse_line(const struct fog_reader *reader, struct block *block, size_t line, float *cells)
{
    const char *at = reader->lines[line].text.bytes, *end = at + reader->lines[line].text.size;
    char delimiter = reader->dialect.delimiter, decimal = reader->dialect.decimal == ',' ? ',' : '.';
    for (size_t c = 0, n_columns = reader->table->n_columns; c < n_columns; c++, cells += TILE_LINES) {
        if (!at) {
            return false;
        }
        const char *stop = reader->columns[c]->reading == FOG_READ_TEXT ? NULL : plain_number(at, end, decimal, cells);
        if (stop && (stop == end || *stop == delimiter)) {
            at = stop == end ? NULL : stop + 1;
        } else {
            struct fog_span rest = {at, (size_t)(end - at)};
            *cells = any_cell(reader, block, line, c, &rest);
            at = rest.bytes;
        }
    }
    return !block->ambiguous.size && (!at || is_blank(&reader->dialect, (struct fog_span){at, (size_t)(end - at)}));
}

static void parse_block(const struct fog_reader *reader, struct block *block, size_t first, size_t end)
{
    const struct fog_table *table = reader->table;
    float *tile = fog_resize(NULL, table->n_columns * TILE_LINES, sizeof *tile);
    block->bad_line = FOG_NONE;
    for (; first < end && block->bad_line == FOG_NONE; first += TILE_LINES) {
        for (size_t line = first; line < FOG_MIN(first + TILE_LINES, end) && block->bad_line == FOG_NONE; line++) {
            block->bad_line = parse_line(reader, block, line, tile + (line - first)) ? FOG_NONE : line;
        }
        for (size_t c = 0; c < table->n_columns; c++) {
            if (reader->columns[c]->cells) {
                memcpy(reader->columns[c]->cells + table->n_rows + first, tile + c * TILE_LINES,
                       TILE_LINES * sizeof *tile);
            }
        }
    }
    free(tile);
}

static bool explain_bad_line(const struct fog_reader *reader, const struct block *block, struct fog_error *err)
{
    struct line line = reader->lines[block->bad_line];
    if (block->ambiguous.size) {
        return fog_fail_at(err, reader->path, line.number,
                           "the comma in '%.*s' may mark decimals or thousands; save numbers without grouping, and "
                           "with a decimal point",
                           (int)block->ambiguous.size, block->ambiguous.bytes);
    }
    if (reader->dialect.arff && *line.text.bytes == '{') {
        return fog_fail_at(err, reader->path, line.number, "sparse ARFF is not supported; save the rows in full");
    }
    const char *hint =
        memchr(line.text.bytes, reader->dialect.newline, line.text.size) ? "; is a quote left open?" : "";
    size_t n_fields = 0;
    for (bool escaped; line.text.bytes; n_fields++) {
        fog_next_field(&reader->dialect, &line.text, &escaped);
    }
    return fog_fail_at(err, reader->path, line.number, "row has %zu field%s, but the table has %zu columns%s", n_fields,
                       n_fields == 1 ? "" : "s", reader->table->n_columns, hint);
}

static void number_new_words(struct fog_reader *reader, const struct block *block, struct fog_arena *scratch)
{
    for (const struct new_word *new = block->words; new &&new < block->words + block->n_words; new ++) {
        struct fog_column *column = reader->columns[new->column];
        size_t word = new->escaped ? FOG_NONE : fog_words_find(&column->words, new->field.bytes, new->field.size);
        if (word == FOG_NONE && column->words.count < FOG_MOST_WORDS) {
            const char *text = fog_field_text(&reader->dialect, new->field, new->escaped, scratch);
            word = fog_words_add(&column->words, text, strlen(text));
        }
        column->cells[reader->table->n_rows + new->line] = fog_cell_of_word(word);
    }
}

static const char *place_of_first(struct fog_reader *reader, const float *cells, bool text)
{
    struct fog_error place;
    fog_error_set(&place, "%s:%zu", reader->path, reader->lines[fog_cells_find_first(cells, text)].number);
    return fog_arena_text(&reader->table->arena, place.message, strlen(place.message));
}

static void count_cells(struct fog_reader *reader, struct fog_column *column)
{
    const float *cells = column->cells + reader->table->n_rows;
    fog_column_count(column, cells, reader->n_lines);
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
    fog_table_make_room(table, table->n_rows + reader->n_lines + TILE_LINES);
    struct fog_arena scratch = {0};
    size_t n_blocks = (reader->n_lines + BLOCK_LINES - 1) / BLOCK_LINES;
    struct block *blocks = fog_arena_alloc(&scratch, n_blocks, sizeof *blocks);
#pragma omp parallel for schedule(dynamic) if (n_blocks > 4)
    for (size_t b = 0; b < n_blocks; b++) {
        parse_block(reader, &blocks[b], b * BLOCK_LINES, FOG_MIN((b + 1) * BLOCK_LINES, reader->n_lines));
    }

    bool ok = true;
    for (size_t b = 0; b < n_blocks; b++) {
        ok = ok && (blocks[b].bad_line == FOG_NONE || explain_bad_line(reader, &blocks[b], err));
        number_new_words(reader, &blocks[b], &scratch);
        free(blocks[b].words);
    }
    fog_arena_free(&scratch);
    for (size_t c = 0; ok && c < table->n_columns; c++) {
        if (table->columns[c].cells) {
            count_cells(reader, &table->columns[c]);
        }
    }
    table->n_rows += ok ? reader->n_lines : 0;
    return ok;
}

bool fog_reader_next(struct fog_reader *reader, bool *more, struct fog_error *err)
{
    struct fog_span batch;
    bool last;
    if (!peek(reader, &batch, &last, err)) {
        return false;
    }
    struct fog_span rest = batch;
    find_lines(reader, &rest, last);
    size_t used = batch.size - rest.size;
    if (!used && !last) {
        return fog_fail_at(err, reader->path, reader->lines_read + 1,
                           "line is longer than the limit of %d MB; is a quote left open?", BATCH_BYTES >> 20);
    }
    if (reader->table->n_rows + reader->n_lines > FOG_MOST_ROWS) {
        return fog_fail_at(err, reader->path, 0, "more than the limit of %d rows", FOG_MOST_ROWS);
    }
    if (last && reader->n_lines) {
        warn_of_totals(reader);
    }
    reader->table->hash = fog_hash(batch.bytes, used, reader->table->hash);
    fog_input_skip(reader->input, used);
    *more = !last;
    return parse_lines(reader, err);
}

bool fog_reader_rest(struct fog_reader *reader, struct fog_error *err)
{
    bool more = true, ok = true;
    while (ok && more) {
        ok = fog_reader_next(reader, &more, err);
    }
    return ok;
}
