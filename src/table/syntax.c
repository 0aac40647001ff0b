#include "table/syntax.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <strings.h>

#include "base/host.h"

enum {
    LONGEST_NUMBER = 400 /* A double written out in full. */
};

/* 'at' is just past an opening quote.  Returns its closing quote, or 'end'. */
static const char *closing_quote(const struct fog_dialect *dialect, const char *at, const char *end, bool *escaped)
{
    char quote = at[-1];
    for (; at < end; at++) {
        bool escape = at + 1 < end && (dialect->arff ? *at == '\\' : *at == quote && at[1] == quote);
        if (escape) {
            *escaped = true;
            at++;
        } else if (*at == quote) {
            break;
        }
    }
    return at;
}

/* A quote opens a field only at its start, so 5" in the middle of one is plain text. */
static const char *end_of_quoted_line(const struct fog_dialect *dialect, const char *at, const char *end)
{
    bool at_start = true, escaped;
    for (; at < end && *at != dialect->newline; at++) {
        if (at_start && *at == '"' && (at = closing_quote(dialect, at + 1, end, &escaped)) == end) {
            break;
        }
        at_start = *at == dialect->delimiter || (at_start && *at == ' ');
    }
    return at;
}

size_t fog_next_line(const struct fog_dialect *dialect, struct fog_span *text, bool last, struct fog_span *line)
{
    const char *start = text->bytes, *end = start + text->size;
    const char *stop = memchr(start, dialect->newline, text->size);
    stop = stop ? stop : end;
    size_t n_lines = 1;
    if (!dialect->arff && memchr(start, '"', (size_t)(stop - start))) {
        const char *first_break = stop;
        stop = end_of_quoted_line(dialect, start, end);
        for (const char *at = first_break; at < stop; at++) {
            n_lines += *at == dialect->newline;
        }
    }
    if (stop == end && (!last || !text->size)) {
        return 0;
    }
    *line = (struct fog_span){start, (size_t)(stop - start)};
    while (line->size && start[line->size - 1] == '\r') {
        line->size--;
    }
    text->bytes = stop + (stop < end);
    text->size = (size_t)(end - text->bytes);
    return n_lines;
}

struct fog_span fog_next_field(const struct fog_dialect *dialect, struct fog_span *line, bool *escaped)
{
    const char *start = line->bytes, *end = start + line->size;
    while (start < end && *start == ' ' && dialect->delimiter != ' ') {
        start++;
    }
    *escaped = false;
    const char *stop = start, *closing = NULL;
    if (start < end && (*start == '"' || *start == dialect->quote)) {
        stop = closing = closing_quote(dialect, start + 1, end, escaped);
    }
    while (stop < end && *stop != dialect->delimiter) {
        stop++;
    }
    *line = stop < end ? (struct fog_span){stop + 1, (size_t)(end - stop - 1)} : (struct fog_span){0};

    struct fog_span field = fog_span_trim((struct fog_span){start, (size_t)(stop - start)});
    if (closing && closing + 1 == field.bytes + field.size) {
        return fog_span_trim((struct fog_span){start + 1, field.size - 2});
    }
    *escaped = false;
    return field;
}

const char *fog_field_text(const struct fog_dialect *dialect, struct fog_span field, bool escaped,
                           struct fog_arena *arena)
{
    struct fog_buffer clean = {0};
    const char *from = fog_text_clean(field, &clean);
    char *text = fog_arena_alloc(arena, clean.size + 1, 1), escape = dialect->arff ? '\\' : '"';
    for (char *to = text; *from; *to++ = *from++) {
        from += escaped && *from == escape && from[1];
    }
    fog_buffer_free(&clean);
    return text;
}

static bool is_missing_mark(struct fog_span field)
{
    static const char *const marks[] = {"", "-", "?", "na", "n/a", "null", "#n/a", "#div/0!", "#num!", "#value!", "∞"};
    for (size_t i = 0; i < FOG_COUNT(marks); i++) {
        if (strlen(marks[i]) == field.size && strncasecmp(marks[i], field.bytes, field.size) == 0) {
            return true;
        }
    }
    return false;
}

/* Returns how many times 'mark' parts thousands in 'text', as in 12,345,678.9; or 0 if it ever stands elsewhere. */
static size_t count_groups(const char *text, char mark)
{
    static const char digits[] = "0123456789";
    text += *text == '-' || *text == '+';
    size_t groups = 0, size = strspn(text, digits);
    if (size < 1 || size > 3 || *text == '0') {
        return 0;
    }
    for (text += size; *text == mark; text += 4, groups++) {
        if (strspn(text + 1, digits) != 3) {
            return 0;
        }
    }
    bool address = mark == '.' && groups == 3 && !*text;
    return address || strchr(text, mark) ? 0 : groups;
}

/* Copies a field that may be a number, with a plain minus, and a blank for any kind of space or apostrophe. */
static bool copy_number(struct fog_span field, char text[LONGEST_NUMBER])
{
    static const struct {
        const char *from;
        char to;
    } plain[] = {{"−", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}, {"'", ' '}, {"’", ' '}};
    if (field.size >= LONGEST_NUMBER ||
        (field.size && isalpha((unsigned char)*field.bytes) && !strchr("iInN", *field.bytes))) {
        return false;
    }
    for (size_t at = 0; at < field.size; text++) {
        size_t size = 1;
        *text = field.bytes[at];
        for (size_t i = 0; i < FOG_COUNT(plain) && (*text < 0 || *text == '\'' || *text > '~'); i++) {
            size_t wide = strlen(plain[i].from);
            if (wide <= field.size - at && memcmp(field.bytes + at, plain[i].from, wide) == 0) {
                *text = plain[i].to;
                size = wide;
            }
        }
        at += size;
    }
    *text = '\0';
    return true;
}

/* Rewrites 'text' with a decimal point and no grouping. */
static void use_decimal_point(char *text, char decimal)
{
    char other = decimal == ',' ? '.' : ',';
    char group = count_groups(text, ' ') ? ' ' : count_groups(text, other) ? other : '\0';
    char *to = text;
    for (; *text; text++) {
        if (*text != group) {
            *to++ = *text == decimal ? '.' : *text;
        }
    }
    *to = '\0';
}

enum fog_field_kind fog_field_parse(const struct fog_dialect *dialect, struct fog_span field, float *number)
{
    char text[LONGEST_NUMBER], *end;
    if ((!field.size || !isdigit((unsigned char)*field.bytes)) && is_missing_mark(field)) {
        return FOG_FIELD_MISSING;
    }
    if (!copy_number(field, text)) {
        return FOG_FIELD_TEXT;
    }
    char decimal = dialect->decimal ? dialect->decimal : fog_field_decimal_mark(field);
    if (!decimal && count_groups(text, ',') == 1 && dialect->delimiter != ';') {
        return FOG_FIELD_AMBIGUOUS;
    }
    use_decimal_point(text, decimal ? decimal : count_groups(text, ',') == 1 ? ',' : '.');
    double value = strtod_l(text, &end, fog_plain_locale());
    if (end != text && (strcmp(end, "%") == 0 || strcmp(end, " %") == 0)) {
        value /= 100;
    } else if (end == text || *end) {
        return FOG_FIELD_TEXT;
    }
    *number = (float)fmax(-FLT_MAX, fmin(value, FLT_MAX));
    return isfinite(value) ? FOG_FIELD_NUMBER : FOG_FIELD_MISSING;
}

char fog_field_decimal_mark(struct fog_span field)
{
    char text[LONGEST_NUMBER];
    if (!copy_number(field, text) || text[strspn(text, "0123456789+-., eE%")]) {
        return 0;
    }
    const char *comma = strrchr(text, ','), *point = strrchr(text, '.');
    const char *mark = comma && (!point || comma > point) ? comma : point;
    bool proven = mark && mark == strchr(text, *mark) && isdigit((unsigned char)mark[1]) && !count_groups(text, *mark);
    return proven ? *mark : '\0';
}
