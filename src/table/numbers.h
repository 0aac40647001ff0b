/* Quick ways to read the usual number: digits, with perhaps a minus and a decimal mark.  What they refuse is left to
 * fog_field_parse(). */
#pragma once

#include <endian.h>

#include "base/text.h"

/* Eight bytes, with the first in the lowest. */
static inline uint64_t fog_word_at(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return le64toh(word);
}

/* It may also end in a small exponent. */
bool fog_parse_plain_number(struct fog_span field, char decimal, float *number);

/* Reads up to 64 fields side by side, from the word at the start of each.  Returns a bit for each
 * that was such a number, and no longer than its word; or that was empty or a lone minus, which give NaN. */
uint64_t fog_parse_short_numbers(const uint64_t *words, const uint64_t *sizes, size_t count, char decimal,
                                 float *numbers);
