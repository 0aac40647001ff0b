#include "base/text.h"

#include <ctype.h>
#include <iconv.h>
#include <stdio.h>
#include <unistr.h>

#include "base/spelling.h"

/* The size of the blank that 'span' starts or ends with, or 0. */
static inline size_t blank_size(struct fog_span span, bool at_end)
{
    static const char *const wide_blanks[] = {"\u00a0", "\u200b", "\u3000", "\ufeff"};
    char outer = span.size ? span.bytes[at_end ? span.size - 1 : 0] : '\0';
    for (size_t i = 0; outer < 0 && i < FOG_COUNT(wide_blanks); i++) {
        size_t size = strlen(wide_blanks[i]);
        if (size <= span.size && memcmp(span.bytes + (at_end ? span.size - size : 0), wide_blanks[i], size) == 0) {
            return size;
        }
    }
    return outer == ' ' || outer == '\t' || outer == '\r';
}

struct fog_span fog_span_trim(struct fog_span span)
{
    for (size_t blank; (blank = blank_size(span, false));) {
        span.bytes += blank;
        span.size -= blank;
    }
    for (size_t blank; (blank = blank_size(span, true));) {
        span.size -= blank;
    }
    return span;
}

bool fog_span_next_item(const char **list, struct fog_span *item)
{
    if (!*list || !**list) {
        return false;
    }
    const char *end = strchrnul(*list, ',');
    *item = fog_span_trim((struct fog_span){*list, (size_t)(end - *list)});
    *list = end + (*end == ',');
    return true;
}

static void add_windows_1252(struct fog_span raw, struct fog_buffer *out)
{
    iconv_t converter = iconv_open("UTF-8//IGNORE", "WINDOWS-1252");
    size_t room = 3 * raw.size;
    char *from = (char *)raw.bytes, *to = fog_buffer_room(out, room);
    if ((intptr_t)converter != -1) {
        iconv(converter, &from, &raw.size, &to, &room);
        iconv_close(converter);
    }
    out->size = (size_t)(to - out->bytes);
}

const char *fog_text_clean(struct fog_span raw, struct fog_buffer *out)
{
    out->size = 0;
    if (u8_check((const uint8_t *)raw.bytes, raw.size)) {
        add_windows_1252(raw, out);
    } else {
        fog_buffer_add(out, raw.bytes, raw.size);
    }

    unsigned char *bytes = (unsigned char *)out->bytes;
    for (size_t i = 0; i < out->size; i++) {
        if (bytes[i] == 0xc2 && bytes[i + 1] < 0xa0) { /* The C1 controls, which terminals also obey. */
            bytes[i] = bytes[i + 1] = ' ';
        } else if (bytes[i] < ' ' || bytes[i] == 0x7f) {
            bytes[i] = ' ';
        }
    }
    return fog_buffer_text(out);
}

/* Consumes the next character that counts in a name, or returns -1. */
static int next_letter(struct fog_span *name)
{
    while (name->size) {
        name->size--;
        unsigned char letter = *name->bytes++;
        if (letter != ' ' && letter != '_' && letter != '-') {
            return tolower(letter);
        }
    }
    return -1;
}

/* Replaces the contents of 'out' with the letters that count. */
static const char *plain_name(struct fog_span name, struct fog_buffer *out)
{
    out->size = 0;
    fog_spelling_fold(name, out);
    struct fog_span rest = {fog_buffer_text(out), out->size};
    out->size = 0;
    for (int letter; (letter = next_letter(&rest)) >= 0;) {
        out->bytes[out->size++] = (char)letter;
    }
    return fog_buffer_text(out);
}

const char *fog_text_plain_name(const char *name, struct fog_buffer *out)
{
    return plain_name(fog_span_of(name), out);
}

bool fog_text_same_name(struct fog_span a, struct fog_span b)
{
    int letter, other;
    struct fog_span rest = a, other_rest = b;
    do {
        letter = next_letter(&rest);
        other = next_letter(&other_rest);
    } while (letter == other && letter >= 0);
    if (letter == other || (fog_span_is_ascii(a) && fog_span_is_ascii(b))) {
        return letter == other;
    }
    struct fog_buffer first = {0}, second = {0};
    bool same = strcmp(plain_name(a, &first), plain_name(b, &second)) == 0;
    fog_buffer_free(&first);
    fog_buffer_free(&second);
    return same;
}

bool fog_text_listed(const char *list, const char *name)
{
    for (struct fog_span item; fog_span_next_item(&list, &item);) {
        if (fog_text_same_name(item, fog_span_of(name))) {
            return true;
        }
    }
    return false;
}

void fog_suggestion_offer(struct fog_suggestion *suggestion, const char *name)
{
    /* Levenshtein's distance, one row at a time. */
    size_t row[64], size = FOG_MIN(suggestion->typed.size, FOG_COUNT(row) - 1);
    for (size_t j = 0; j <= size; j++) {
        row[j] = j;
    }
    for (const char *letter = name; *letter; letter++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= size; j++) {
            bool differs = tolower((unsigned char)*letter) != tolower((unsigned char)suggestion->typed.bytes[j - 1]);
            size_t cost = FOG_MIN(diagonal + differs, FOG_MIN(row[j], row[j - 1]) + 1);
            diagonal = row[j];
            row[j] = cost;
        }
    }
    if (row[size] <= (size + 1) / 2 && (!suggestion->hint[0] || row[size] < suggestion->distance)) {
        suggestion->distance = row[size];
        snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean '%.100s'?", name);
    }
}

void fog_text_add_csv(struct fog_buffer *out, const char *text)
{
    bool quoted = strpbrk(text, ",;\"") != NULL;
    bool signed_number = strchr("+-", *text) && *text && !text[1 + strspn(text + 1, "0123456789.")];
    fog_buffer_add_text(out, quoted ? "\"" : "");
    fog_buffer_add_text(out, *text && strchr("=+-@", *text) && !signed_number ? "'" : "");
    for (; *text; text++) {
        if (*text == '"') {
            fog_buffer_add_char(out, '"');
        }
        fog_buffer_add_char(out, *text);
    }
    fog_buffer_add_text(out, quoted ? "\"" : "");
}
