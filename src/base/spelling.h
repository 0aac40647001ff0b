/* Texts that people take for the same: those that differ only in case, in whether an accent is a character of its own,
 * or in forms such as the full-width letters of East Asian keyboards.  Unicode calls this compatibility caseless
 * matching.  Texts are only compared this way; they are kept and shown as they were spelt. */
#pragma once

#include "base/text.h"

/* As strcmp(), and 0 for two spellings of one text. */
int fog_spelling_compare(const char *a, const char *b);
/* The same for every spelling of a text.  It is quick, and has no secret. */
uint32_t fog_spelling_hash(const char *text);
/* Adds to 'out' the spelling that stands for all: "é" for "É", "tcp" for "ＴＣＰ". */
void fog_spelling_fold(struct fog_span text, struct fog_buffer *out);

static inline bool fog_span_is_ascii(struct fog_span text)
{
    unsigned char all = 0;
    for (size_t i = 0; i < text.size; i++) {
        all |= (unsigned char)text.bytes[i];
    }
    return all < 0x80;
}
