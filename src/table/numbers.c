#include "table/numbers.h"

#include <math.h>

#include "base/simd.h"

enum {
    EXACT_TENS = 22 /* The highest power of ten that a double holds. */
};

#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (uint8_t)(byte))

/* Eight digits, one to a byte and the first in the lowest, are joined in pairs, then fours, then all. */
FOG_INLINE int32_t value_of(uint64_t digits)
{
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    return (int32_t)((uint32_t)digits * 10000 + (uint32_t)(digits >> 32));
}

/* The top bit of each byte that is above 9. */
FOG_INLINE uint64_t non_digits(uint64_t digits)
{
    return ((digits + EVERY_BYTE(0x80 - 10)) | digits) & EVERY_BYTE(0x80);
}

static inline bool at_digit(const char *at, const char *end)
{
    return at < end && (unsigned char)(*at - '0') <= 9;
}

bool fog_parse_plain_number(struct fog_span field, char decimal, float *number)
{
    static const double tens[EXACT_TENS + 1] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const char *at = field.bytes, *end = at + field.size;
    bool negative = at < end && *at == '-';
    const char *start = at += negative, *full = start + FOG_MIN(end - start, 18); /* More digits might overflow. */
    int64_t digits = 0, power = 0;
    for (; at_digit(at, full); at++) {
        digits = 10 * digits + (*at - '0');
    }
    if (at == start) {
        return false;
    }
    if (at < full && *at == decimal) {
        for (at++; full - at >= 8 && !non_digits(fog_word_at(at) ^ EVERY_BYTE('0')); at += 8, power -= 8) {
            digits = 100000000 * digits + value_of(fog_word_at(at) ^ EVERY_BYTE('0'));
        }
        for (; at_digit(at, full); at++, power--) {
            digits = 10 * digits + (*at - '0');
        }
        while (digits > 1000000000000 && at_digit(at, end)) { /* Far below what a float can tell. */
            at++;
        }
    }
    if (end - at == 4 && (at[0] | ' ') == 'e' && (at[1] == '-' || at[1] == '+') && at_digit(at + 2, end) &&
        at_digit(at + 3, end)) {
        power += (at[1] == '-' ? -1 : 1) * (10 * (at[2] - '0') + at[3] - '0');
        at = end;
    }
    if (at < end || power < -EXACT_TENS || power > 18) {
        return false;
    }
    float size = (float)(power < 0 ? (double)digits / tens[-power] : (double)digits * tens[power]);
    *number = negative ? 0 - size : size;
    return true;
}

/* With the last byte of "-12.5" at the top of the word:
 *
 *     digits, at first   0 0 0 0 1 2 ? 5        mark   0 0 0 0 0 0 1 0, which is the divisor
 *     and closed up      0 0 0 0 0 1 2 5
 */
FOG_VECTORISED uint64_t fog_parse_short_numbers(const uint64_t *words, const uint64_t *sizes, size_t count,
                                                char decimal, float *numbers)
{
    uint64_t parsed = 0, marks = EVERY_BYTE(decimal ^ '0');
#pragma omp simd reduction(| : parsed)
    for (uint64_t i = 0; i < count; i++) {
        uint64_t minus = (words[i] & 0xff) == '-', size = sizes[i] - minus;
        uint64_t digits = (words[i] ^ EVERY_BYTE('0')) >> 8 * minus << (-8 * size & 63);
        uint64_t mark = non_digits(digits) >> 7;
        uint64_t marked = mark != 0, before = mark - marked, at = (mark << 8) - mark;
        /* Two marks, a stray byte, too many bytes, or no digit before the mark. */
        uint64_t faults =
            (mark & before) | ((digits ^ marks) & at) | (sizes[i] - 1) >> 3 | (mark >> (-8 * size & 63) & 1);
        uint64_t missing = sizes[i] <= minus;
        digits = (digits & ~(before | at)) | (digits & before) << 8;
        float number = (float)((double)value_of(digits) / value_of(mark | (1 - marked) << 56));
        numbers[i] = missing ? NAN : minus ? 0 - number : number;
        parsed |= ((faults == 0) | missing) << i;
    }
    return parsed;
}
