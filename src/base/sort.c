#include "base/sort.h"

#include <math.h>

#include "base/simd.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, PASSES = 3 };

static uint32_t digit_of(float value, int pass)
{
    return ((uint32_t)fog_float_key(value) ^ 0x80000000U) >> (pass * DIGIT_BITS) & (DIGITS - 1);
}

/* A radix sort.  Zeros, which fill most cells of traffic tables, stay out of it and are put in afterwards. */
struct fog_ranked *fog_sort_floats(const float *values, size_t count, struct fog_arena *arena, size_t *n_sorted)
{
    struct fog_ranked *from = fog_arena_take(arena, count + 1, sizeof *from);
    struct fog_ranked *to = fog_arena_take(arena, count + 1, sizeof *to);
    uint32_t *zeros = fog_arena_take(arena, count + 1, sizeof *zeros);
    size_t n = 0, n_zeros = 0, n_negative = 0;
    for (uint32_t i = 0; i < count; i++) {
        from[n] = (struct fog_ranked){values[i], i};
        zeros[n_zeros] = i;
        n += fabsf(values[i]) > 0;
        n_zeros += values[i] == 0;
        n_negative += values[i] < 0;
    }

    uint32_t starts[PASSES][DIGITS] = {0};
    for (size_t i = 0; i < n; i++) {
        for (int pass = 0; pass < PASSES; pass++) {
            starts[pass][digit_of(from[i].value, pass)]++;
        }
    }
    for (int pass = 0; pass < PASSES && n; pass++) {
        if (starts[pass][digit_of(from[0].value, pass)] == n) {
            continue;
        }
        for (uint32_t digit = 0, total = 0; digit < DIGITS; digit++) {
            total += starts[pass][digit];
            starts[pass][digit] = total - starts[pass][digit];
        }
        for (size_t i = 0; i < n; i++) {
            to[starts[pass][digit_of(from[i].value, pass)]++] = from[i];
        }
        struct fog_ranked *sorted = to;
        to = from;
        from = sorted;
    }

    memmove(from + n_negative + n_zeros, from + n_negative, (n - n_negative) * sizeof *from);
    for (size_t i = 0; i < n_zeros; i++) {
        from[n_negative + i] = (struct fog_ranked){0, zeros[i]};
    }
    *n_sorted = n + n_zeros;
    return from;
}
