/* Lines, fields and numbers of delimited text (RFC 4180, and the data section of ARFF). */
#pragma once

#include "base/arena.h"
#include "base/text.h"

struct fog_dialect {
    char delimiter;
    char newline; /* '\r' only in files with no '\n' at all. */
    char quote;
    char decimal; /* '.' or ',', or 0 when the head of the file does not show which. */
    bool arff;    /* Backslash escapes, and lines of comment. */
};

/* Takes the next line off 'text', without its ending; a quoted field may hold line breaks.  Returns how many lines of
 * the file that was, or 0 when 'text' has no whole line.  'last' says that the file ends with 'text'. */
size_t fog_next_line(const struct fog_dialect *dialect, struct fog_span *text, bool last, struct fog_span *line);

/* Takes the next field off 'line', trimmed and without its outer quotes.  After the last, 'line->bytes' is NULL.
 * Sets '*escaped' when it holds doubled quotes or backslash escapes. */
struct fog_span fog_next_field(const struct fog_dialect *dialect, struct fog_span *line, bool *escaped);
/* The field as clean text, which lasts as long as 'arena'. */
const char *fog_field_text(const struct fog_dialect *dialect, struct fog_span field, bool escaped,
                           struct fog_arena *arena);

enum fog_field_kind {
    FOG_FIELD_NUMBER,
    FOG_FIELD_MISSING,
    FOG_FIELD_TEXT,
    FOG_FIELD_AMBIGUOUS /* "1,234", with nothing to show what the comma means. */
};

enum fog_field_kind fog_field_parse(const struct fog_dialect *dialect, struct fog_span field, float *number);
/* The decimal mark that a field proves, as "0,5" does and "1,234" does not, or else 0. */
char fog_field_decimal_mark(struct fog_span field);
