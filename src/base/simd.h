/* Loops that the compiler vectorises once for each instruction set, and the arithmetic that they may use.  Every
 * version does the same operations in the same order, so results do not depend on the processor. */
#pragma once

#include <stdint.h>
#include <string.h>

/* On a function: the loader picks its best version.  What it calls is vectorised with it only when FOG_INLINE. */
#if defined(__x86_64__) && !defined(__clang__)
#define FOG_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define FOG_VECTORISED
#endif
#define FOG_INLINE static inline __attribute__((always_inline))

FOG_INLINE uint32_t fog_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

FOG_INLINE float fog_float_from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* An integer that sorts as 'value' does.  Not for NaN. */
FOG_INLINE int32_t fog_float_key(float value)
{
    int32_t bits = (int32_t)fog_float_bits(value + 0.0F); /* Adding turns -0 into 0. */
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

FOG_INLINE float fog_clamp(float value, float least, float most)
{
    value = value > least ? value : least;
    return value < most ? value : most;
}

/* e^x to six digits, for x clamped to [-60, 60]: a power of two times a Taylor series of what remains. */
FOG_INLINE float fog_exp(float x)
{
    x = fog_clamp(x, -60, 60);
    int32_t exponent = (int32_t)(x * 1.44269504F + 127.5F);
    float rest = x - (float)(exponent - 127) * 0.693147181F;
    float series = 1.0F / 24 + rest * (1.0F / 120 + rest * (1.0F / 720));
    series = 1 + rest * (1 + rest * (0.5F + rest * (1.0F / 6 + rest * series)));
    return series * fog_float_from_bits((uint32_t)exponent << 23);
}

/* ln x to six digits for x > 0, and finite at 0: the exponent, plus the series of 2 artanh for the mantissa. */
FOG_INLINE float fog_log(float x)
{
    int32_t exponent = (int32_t)(fog_float_bits(x) - 0x3f3504f3U) >> 23; /* Leaves a mantissa within √2 of 1. */
    float mantissa = fog_float_from_bits(fog_float_bits(x) - ((uint32_t)exponent << 23));
    float t = (mantissa - 1) / (mantissa + 1), square = t * t;
    return (float)exponent * 0.693147181F + t * (2 + square * (2.0F / 3 + square * (0.4F + square * (2.0F / 7))));
}
