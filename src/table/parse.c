#include "table/parse.h"

#include "table/numbers.h"

enum {
    CHUNK = 64,
    KNOWN_BITS = 11,
    KNOWN_BYTES = 16 /* The longest field that is remembered. */
};

struct fog_known_field {
    uint64_t head, tail; /* Its text, padded with zeros. */
    uint32_t tag;        /* Its column and size; 0 in a free slot. */
    float cell;
};

bool fog_line_is_blank(const struct fog_dialect *dialect, struct fog_span line)
{
    for (size_t i = 0; i < line.size; i++) {
        char byte = line.bytes[i];
        if (byte != dialect->delimiter && byte != ' ' && byte != '\t' && byte != '\x1a') {
            return dialect->arff && byte == '%';
        }
    }
    return true;
}

/* A bit for each of CHUNK bytes that is 'wanted'. */
static inline uint64_t find_bytes(const char *text, char wanted)
{
    typedef char bytes __attribute__((vector_size(16)));
    typedef uint64_t words __attribute__((vector_size(16)));
    uint64_t found = 0;
    for (size_t at = 0; at < CHUNK; at += sizeof(bytes)) {
        bytes some;
        memcpy(&some, text + at, sizeof some);
        words weighed = (words)(some == wanted) & 0x8040201008040201U; /* The products below add these bytes up. */
        found |= (weighed[0] * 0x0101010101010101U >> 56 | weighed[1] * 0x0101010101010101U >> 56 << 8) << at;
    }
    return found;
}

/* A bit for each byte of a chunk that follows an odd number of 'quotes'. */
static uint64_t inside_quotes(uint64_t quotes)
{
    for (int shift = 1; shift < CHUNK; shift *= 2) {
        quotes ^= quotes << shift;
    }
    return quotes;
}

/* For a line after which CHUNK more bytes may be read.  Returns how many fields it has, or 0 if quotes may hide a
 * delimiter. */
static size_t cut_plain_line(struct fog_span line, char delimiter, uint32_t offset, uint32_t *starts)
{
    uint32_t *next = starts + 1;
    bool has_quotes = memchr(line.bytes, '"', line.size);
    uint64_t quoted = 0;
    for (size_t at = 0; at < line.size; at += CHUNK) {
        uint64_t found =
            find_bytes(line.bytes + at, delimiter) & UINT64_MAX >> (CHUNK - FOG_MIN(line.size - at, CHUNK));
        if (has_quotes) {
            quoted = inside_quotes(find_bytes(line.bytes + at, '"') ^ quoted >> (CHUNK - 1));
            if (found & quoted) {
                return 0;
            }
        }
        for (; found; found &= found - 1) {
            *next++ = offset + at + __builtin_ctzll(found) + 1;
        }
    }
    *next = offset + line.size + 1;
    return (size_t)(next - starts);
}

static bool has_arff_quoting(struct fog_span line)
{
    return memchr(line.bytes, '\'', line.size) || memchr(line.bytes, '\\', line.size);
}

/* Writes where in the batch each field starts, and where one more would.  'starts' has room for a field at every byte.
 * Returns false when the line has too few or too many. */
static bool cut_line(const struct fog_batch *batch, struct fog_span line, bool may_read_past, uint32_t *starts)
{
    const struct fog_dialect *dialect = &batch->dialect;
    const char *origin = batch->lines[0].bytes;
    starts[0] = line.bytes - origin;
    if (may_read_past && !(dialect->arff && has_arff_quoting(line)) &&
        cut_plain_line(line, dialect->delimiter, starts[0], starts) == batch->n_columns) {
        return true;
    }
    struct fog_span rest = line;
    for (size_t c = 1; c <= batch->n_columns; c++) {
        if (!rest.bytes) {
            return false;
        }
        bool escaped;
        fog_next_field(dialect, &rest, &escaped);
        starts[c] = rest.bytes ? (size_t)(rest.bytes - origin) : starts[0] + line.size + 1;
    }
    return !rest.bytes || fog_line_is_blank(dialect, rest);
}

static char decimal_mark(const struct fog_batch *batch)
{
    return batch->dialect.decimal == ',' ? ',' : '.';
}

/* Returns false when the cell cannot be known yet, or not at all. */
static bool any_cell(const struct fog_batch *batch, struct fog_block *block, size_t line, size_t c, struct fog_span raw,
                     float *cell)
{
    const struct fog_column *column = batch->columns[c];
    bool escaped, as_text = column->reading == FOG_READ_TEXT;
    size_t size = raw.size;
    struct fog_span field = fog_next_field(&batch->dialect, &raw, &escaped);
    *cell = NAN;
    if (!field.size ||
        (field.size == 1 && (as_text ? batch->dialect.arff && *field.bytes == '?' : *field.bytes == '-'))) {
        return true;
    }
    if (!as_text && field.size < size && fog_parse_plain_number(field, decimal_mark(batch), cell)) {
        return true; /* It had quotes or blanks around it. */
    }
    size_t word = escaped ? FOG_NONE : fog_words_find(&column->words, field.bytes, field.size);
    if (word != FOG_NONE) {
        *cell = fog_cell_of_word(word);
        return true;
    }
    float number;
    enum fog_field_kind kind = as_text ? FOG_FIELD_TEXT : fog_field_parse(&batch->dialect, field, &number);
    if (kind == FOG_FIELD_NUMBER) {
        *cell = number;
    } else if (kind == FOG_FIELD_TEXT) {
        block->words = fog_grow(block->words, &block->capacity, block->n_words + 1, sizeof *block->words);
        block->words[block->n_words++] = (struct fog_new_word){field, line, c, escaped};
    } else if (kind == FOG_FIELD_AMBIGUOUS && line < block->bad_line) {
        block->bad_line = line;
        block->ambiguous = field;
    }
    return kind == FOG_FIELD_NUMBER || kind == FOG_FIELD_MISSING;
}

static bool parse_field(const struct fog_batch *batch, struct fog_block *block, size_t line, size_t c,
                        struct fog_span field, float *cell)
{
    return (batch->columns[c]->reading == FOG_READ_CELLS && fog_parse_plain_number(field, decimal_mark(batch), cell)) ||
           any_cell(batch, block, line, c, field, cell);
}

/* 'field' is followed by at least KNOWN_BYTES that may be read. */
static void recall_or_parse(const struct fog_parser *parser, const struct fog_batch *batch, struct fog_block *block,
                            size_t line, size_t c, struct fog_span field, float *cell)
{
    static const char ones[2 * KNOWN_BYTES] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
    const char *mask = ones + KNOWN_BYTES - field.size;
    uint64_t head = fog_word_at(field.bytes) & fog_word_at(mask),
             tail = fog_word_at(field.bytes + 8) & fog_word_at(mask + 8);
    uint32_t tag = c * (KNOWN_BYTES + 1) + field.size + 1;
    size_t hash = (head + 3 * tail) * 0x9e3779b97f4a7c15U >> (64 - KNOWN_BITS);
    struct fog_known_field *slot = &parser->known[(hash ^ c) % (1 << KNOWN_BITS)];
    if (!((slot->head ^ head) | (slot->tail ^ tail) | (slot->tag ^ tag))) {
        *cell = slot->cell;
    } else if (parse_field(batch, block, line, c, field, cell)) {
        *slot = (struct fog_known_field){head, tail, tag, *cell};
    }
}

static void parse_column(const struct fog_parser *parser, const struct fog_batch *batch, struct fog_block *block,
                         size_t c, size_t first, size_t count, bool may_read_past)
{
    float *cells = batch->columns[c]->cells + batch->first_row + first;
    const char *origin = batch->lines[0].bytes;
    const uint32_t *starts = parser->starts + c;
    size_t stride = batch->n_columns + 1;
    uint64_t done = 0;
    if (may_read_past && batch->columns[c]->reading == FOG_READ_CELLS) {
        uint64_t words[FOG_TILE_LINES], sizes[FOG_TILE_LINES];
        for (size_t i = 0; i < count; i++) {
            words[i] = fog_word_at(origin + starts[i * stride]);
            sizes[i] = starts[i * stride + 1] - starts[i * stride] - 1;
        }
        done = fog_parse_short_numbers(words, sizes, count, decimal_mark(batch), cells);
    }
    uint64_t all = count < FOG_TILE_LINES ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
    for (uint64_t left = all & ~done; left; left &= left - 1) {
        size_t i = __builtin_ctzll(left);
        struct fog_span field = {origin + starts[i * stride], starts[i * stride + 1] - starts[i * stride] - 1};
        if (may_read_past && field.size <= KNOWN_BYTES) {
            recall_or_parse(parser, batch, block, first + i, c, field, &cells[i]);
        } else {
            parse_field(batch, block, first + i, c, field, &cells[i]);
        }
    }
}

void fog_parse_block(struct fog_parser *parser, const struct fog_batch *batch, struct fog_block *block)
{
    parser->known = parser->known ? parser->known : fog_alloc(1 << KNOWN_BITS, sizeof *parser->known);
    block->bad_line = FOG_NONE;
    for (size_t first = block->first, line; first < block->end && block->bad_line == FOG_NONE; first = line) {
        size_t end = FOG_MIN(first + FOG_TILE_LINES, block->end);
        struct fog_span last = batch->lines[end - 1];
        bool may_read_past = batch->end - (last.bytes + last.size) >= CHUNK;
        for (line = first; line < end; line++) {
            struct fog_span text = batch->lines[line];
            size_t before = (line - first) * (batch->n_columns + 1);
            parser->starts =
                fog_grow(parser->starts, &parser->capacity, before + text.size + 2, sizeof *parser->starts);
            if (!cut_line(batch, text, may_read_past, parser->starts + before)) {
                block->bad_line = line;
                break;
            }
        }
        for (size_t c = 0; c < batch->n_columns && line > first; c++) {
            if (batch->columns[c]->reading != FOG_READ_NOTHING) {
                parse_column(parser, batch, block, c, first, line - first, may_read_past);
            }
        }
    }
}

static bool is_printable_ascii(struct fog_span text)
{
    bool plain = true;
    for (size_t i = 0; i < text.size; i++) {
        plain &= text.bytes[i] >= ' ' && text.bytes[i] <= '~';
    }
    return plain;
}

void fog_number_new_words(const struct fog_batch *batch, const struct fog_block *block, size_t share, size_t n_shares)
{
    struct fog_arena scratch = {0};
    for (size_t i = 0; i < block->n_words; i++) {
        struct fog_new_word word = block->words[i];
        uint32_t scattered = word.column * 0x9e3779b9U; /* Columns of text may come at regular steps. */
        if ((uint64_t)scattered * n_shares >> 32 != share) {
            continue;
        }
        struct fog_column *column = batch->columns[word.column];
        struct fog_span text = word.field;
        if (word.escaped || !is_printable_ascii(text)) {
            text = fog_span_of(fog_field_text(&batch->dialect, text, word.escaped, &scratch));
        }
        size_t number = column->words.count < FOG_MOST_WORDS ? fog_words_add(&column->words, text.bytes, text.size)
                                                             : fog_words_find(&column->words, text.bytes, text.size);
        column->cells[batch->first_row + word.line] = fog_cell_of_word(number);
    }
    fog_arena_free(&scratch);
}

void fog_parser_free(struct fog_parser *parser)
{
    free(parser->known);
    free(parser->starts);
    *parser = (struct fog_parser){0};
}
