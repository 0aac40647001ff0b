#include "table/syntax.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <strings.h>
#include <unistr.h>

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

static const char *next_break(const struct fog_dialect *dialect, const char *at, const char *end)
{
    const char *found = memchr(at, dialect->newline, (size_t)(end - at));
    return found ? found : end;
}

/* A quote opens a field only at its start, so 5" in the middle of one is plain text. */
static bool opens_field(const struct fog_dialect *dialect, const char *line, const char *quote)
{
    while (quote > line && quote[-1] == ' ' && dialect->delimiter != ' ') {
        quote--;
    }
    return quote == line || quote[-1] == dialect->delimiter;
}

/* 'stop' is the first line break, which may lie inside quotes. */
static const char *end_of_line(const struct fog_dialect *dialect, const char *line, const char *stop, const char *end)
{
    bool escaped;
    for (const char *at = line; at < stop && (at = memchr(at, '"', (size_t)(stop - at))); at += at < end) {
        if (opens_field(dialect, line, at)) {
            at = closing_quote(dialect, at + 1, end, &escaped);
            stop = at > stop ? next_break(dialect, at, end) : stop;
        }
    }
    return stop;
}

size_t fog_next_line(const struct fog_dialect *dialect, struct fog_span *text, bool last, struct fog_span *line)
{
    const char *start = text->bytes, *end = start + text->size;
    const char *first_break = next_break(dialect, start, end);
    const char *stop = dialect->arff ? first_break : end_of_line(dialect, start, first_break, end);
    size_t n_lines = 1;
    for (const char *at = first_break; at < stop; at++) {
        n_lines += *at == dialect->newline;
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
    static const char *const marks[] = {"-", "?", "na", "n/a", "null", "#n/a", "#div/0!", "#num!", "#value!", "∞"};
    for (size_t i = 0; field.size && i < FOG_COUNT(marks); i++) {
        if ((*marks[i] | ' ') == (*field.bytes | ' ') && strlen(marks[i]) == field.size &&
            strncasecmp(marks[i], field.bytes, field.size) == 0) {
            return true;
        }
    }
    return !field.size;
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

/* The ASCII that a character stands for in a number, with a blank for any kind of space or apostrophe; or else '?'. */
static char plain_character(ucs4_t character)
{
    if (character >= U'！' && character <= U'～') { /* Full-width forms. */
        character = character - U'！' + '!';
    }
    switch (character) {
    case U'−':
        return '-';
    case U'\u00a0':
    case U'\u202f':
    case U'’':
    case '\'':
        return ' ';
    default:
        return character && character < 0x80 ? (char)character : '?';
    }
}

/* Copies a field that may be a number in plain characters.  An accountant's "(5)" and "5-" become "-5". */
static bool copy_number(struct fog_span field, char text[LONGEST_NUMBER])
{
    if (field.size >= LONGEST_NUMBER ||
        (field.size && isalpha((unsigned char)*field.bytes) && !strchr("iInN", *field.bytes))) {
        return false;
    }
    size_t size = 0;
    for (size_t at = 0; at < field.size;) {
        ucs4_t character;
        at += (size_t)u8_mbtouc(&character, (const uint8_t *)field.bytes + at, field.size - at);
        text[size++] = plain_character(character);
    }
    if (size > 2 && text[0] == '(' && text[size - 1] == ')') {
        text[0] = '-';
        size--;
    } else if (size > 1 && text[size - 1] == '-') {
        memmove(text + 1, text, size - 1);
        text[0] = '-';
    }
    text[size] = '\0';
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
    if (is_missing_mark(field)) {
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
