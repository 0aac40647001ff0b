#include "base/spelling.h"

#include <ctype.h>
#include <strings.h>
#include <unicase.h>

void fog_spelling_fold(struct fog_span text, struct fog_buffer *out)
{
    size_t size;
    uint8_t *folded = fog_span_is_ascii(text)
                          ? NULL
                          : u8_casefold((const uint8_t *)text.bytes, text.size, NULL, UNINORM_NFKC, NULL, &size);
    if (folded) {
        fog_buffer_add(out, folded, size);
        free(folded);
        return;
    }
    for (size_t i = 0; i < text.size; i++) {
        fog_buffer_add_char(out, (char)tolower((unsigned char)text.bytes[i]));
    }
}

int fog_spelling_compare(const char *a, const char *b)
{
    if (fog_span_is_ascii(fog_span_of(a)) && fog_span_is_ascii(fog_span_of(b))) {
        return strcasecmp(a, b);
    }
    struct fog_buffer first = {0}, second = {0};
    fog_spelling_fold(fog_span_of(a), &first);
    fog_spelling_fold(fog_span_of(b), &second);
    int order = strcmp(fog_buffer_text(&first), fog_buffer_text(&second));
    fog_buffer_free(&first);
    fog_buffer_free(&second);
    return order;
}

uint32_t fog_spelling_hash(const char *text)
{
    struct fog_buffer folded = {0};
    if (!fog_span_is_ascii(fog_span_of(text))) {
        fog_spelling_fold(fog_span_of(text), &folded);
        text = fog_buffer_text(&folded);
    }
    uint32_t hash = 0;
    for (; *text; text++) {
        hash = (hash + (uint8_t)(*text | ('a' ^ 'A'))) * 0x9e3779b1U;
    }
    fog_buffer_free(&folded);
    return hash;
}
