/* Turns a block of lines into cells, on one thread.  The lines are first cut into fields, and then read a column at a
 * time: short numbers side by side in vectors, and other fields from a small memory of recent ones. */
#pragma once

#include "table/syntax.h"
#include "table/table.h"

enum {
    FOG_TILE_LINES = 64 /* Cut together.  Each has a bit in a word. */
};

/* What the threads share.  They only read the columns' words. */
struct fog_batch {
    struct fog_dialect dialect;
    struct fog_column **columns; /* By field. */
    size_t n_columns;
    struct fog_span *lines;
    size_t *line_numbers; /* In the file. */
    size_t n_lines;
    const char *end;  /* Of the bytes that the lines lie in. */
    size_t first_row; /* In the columns. */
};

/* Text that its column does not know yet.  Its cell is left missing. */
struct fog_new_word {
    struct fog_span field;
    uint32_t line, column;
    bool escaped;
};

struct fog_block {
    size_t first, end;          /* Of the batch's lines. */
    struct fog_new_word *words; /* For each column, in the order of the file.  The caller frees them. */
    size_t n_words, capacity;
    size_t bad_line;           /* The first with the wrong number of fields or an 'ambiguous' one, or FOG_NONE. */
    struct fog_span ambiguous; /* Empty when there is none. */
};

/* One thread's memory, for one file.  Start from {0}. */
struct fog_parser {
    struct fog_known_field *known;
    uint32_t *starts;
    size_t capacity;
};

void fog_parse_block(struct fog_parser *parser, const struct fog_batch *batch, struct fog_block *block);
/* Once no block is being parsed, and for each in turn: adds its new words to one of 'n_shares' of the columns, and
 * writes their cells. */
void fog_number_new_words(const struct fog_batch *batch, const struct fog_block *block, size_t share, size_t n_shares);
/* It may be used again, and then remembers nothing. */
void fog_parser_free(struct fog_parser *parser);

/* A line of delimiters alone is how a spreadsheet saves an empty row. */
bool fog_line_is_blank(const struct fog_dialect *dialect, struct fog_span line);
