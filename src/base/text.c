#include "base/text.h"

#include <ctype.h>
#include <iconv.h>
#include <jansson.h>
#include <stdio.h>

static size_t blank_size(const char *first, const char *pair, size_t left)
{
    if (left && (*first == ' ' || *first == '\t' || *first == '\r')) {
        return 1;
    }
    return left >= 2 && memcmp(pair, "\u00a0", 2) == 0 ? 2 : 0;
}

struct fog_span fog_span_trim(struct fog_span span)
{
    for (size_t blank; (blank = blank_size(span.bytes, span.bytes, span.size));) {
        span.bytes += blank;
        span.size -= blank;
    }
    const char *end = span.bytes + span.size;
    for (size_t blank; span.size && (blank = blank_size(end - 1, end - FOG_MIN(span.size, 2), span.size));) {
        end -= blank;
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
    json_t *valid = json_stringn(raw.bytes, raw.size);
    if (valid) {
        fog_buffer_add(out, raw.bytes, raw.size);
    } else {
        add_windows_1252(raw, out);
    }
    json_decref(valid);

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

bool fog_text_same_name(struct fog_span a, struct fog_span b)
{
    int letter;
    do {
        letter = next_letter(&a);
        if (letter != next_letter(&b)) {
            return false;
        }
    } while (letter >= 0);
    return true;
}

const char *fog_text_plain_name(const char *name, struct fog_buffer *out)
{
    struct fog_span rest = fog_span_of(name);
    out->size = 0;
    for (int letter; (letter = next_letter(&rest)) >= 0;) {
        fog_buffer_add_char(out, (char)letter);
    }
    return fog_buffer_text(out);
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
