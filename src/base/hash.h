/* Hashing.  Tables that strangers fill use a secret seed.  Anything that shapes a result uses a fixed one. */
#pragma once

#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t fog_hash(const void *bytes, size_t size, uint64_t seed)
{
#ifdef __clang_analyzer__ /* It reports paths inside xxHash that cannot be taken. */
    return (uintptr_t)bytes + size + seed;
#else
    return XXH3_64bits_withSeed(bytes, size, seed);
#endif
}

static inline uint64_t fog_hash_number(uint64_t number)
{
    return fog_hash(&number, sizeof number, 0);
}

/* The step that xxHash is made of.  It mixes well only if each word has had a secret laid over it. */
static inline uint64_t fog_hash_mix(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}
