/* Seeded random numbers, the same on every platform.  Not for secrets. */
#pragma once

#include "base/hash.h"

struct fog_random {
    uint64_t seed;
    uint64_t drawn;
};

/* Each 'stream' of a seed is independent, so parallel tasks can draw in any order. */
static inline struct fog_random fog_random_start(uint64_t seed, uint64_t stream)
{
    return (struct fog_random){.seed = fog_hash(&stream, sizeof stream, seed)};
}

static inline uint64_t fog_random_bits(struct fog_random *random)
{
    uint64_t state[2] = {random->seed, random->drawn++};
    return fog_hash(state, sizeof state, 0);
}

/* In [0, 1). */
static inline double fog_random_unit(struct fog_random *random)
{
    return (double)(fog_random_bits(random) >> 11) * 0x1p-53;
}

/* In [0, limit). */
static inline uint32_t fog_random_below(struct fog_random *random, uint32_t limit)
{
    return (uint32_t)((fog_random_bits(random) >> 32) * limit >> 32);
}
