/* Numbers as text, for output of millions of lines, where printf() would take most of the time.  Each function writes
 * at 'to', with no terminator, and returns the end. */
#pragma once

#include <stdint.h>

enum {
    FOG_DIGITS_ROOM = 24 /* Enough for any one number. */
};

/* Exactly 'width' digits, with leading zeros. */
static inline char *fog_digits_padded(char *to, uint64_t number, int width)
{
    for (int i = width; i-- > 0; number /= 10) {
        to[i] = (char)('0' + number % 10);
    }
    return to + width;
}

static inline char *fog_digits(char *to, uint64_t number)
{
    int width = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10) {
        width++;
    }
    return fog_digits_padded(to, number, width);
}

/* 'millionths' / 1,000,000, without trailing zeros. */
static inline char *fog_digits_millionths(char *to, uint64_t millionths)
{
    to = fog_digits(to, millionths / 1000000);
    if (millionths % 1000000) {
        *to = '.';
        to = fog_digits_padded(to + 1, millionths % 1000000, 6);
        while (to[-1] == '0') {
            to--;
        }
    }
    return to;
}
