/* Counts distinct items in 64 bytes (HyperLogLog): nearly exact up to about ten, and within about 9% from there to
 * millions.  Start from {0}. */
#pragma once

#include <stdint.h>

#include "base/hash.h"

struct fog_sketch {
    uint8_t pairs[64]; /* Two 4-bit registers each. */
};

static inline void fog_sketch_add(struct fog_sketch *sketch, uint64_t hash)
{
    uint8_t *pair = &sketch->pairs[hash >> 58];
    unsigned shift = (hash >> 57 & 1) * 4;
    unsigned rank = (unsigned)__builtin_ctzll(hash | 1 << 14) + 1;
    if (rank > (*pair >> shift & 0xfU)) {
        *pair = (uint8_t)((*pair & ~(0xfU << shift)) | rank << shift);
    }
}

/* For items that a sender is free to make up.  It could pick those that all fall on one register, if it could foresee
 * the hash.  So '*salt', which starts at 0, takes the time of the first item, and the result is still repeatable. */
static inline void fog_sketch_add_salted(struct fog_sketch *sketch, uint32_t item, uint32_t *salt, int64_t time)
{
    *salt = *salt ? *salt : (uint32_t)time | 1;
    fog_sketch_add(sketch, fog_hash_number((uint64_t)*salt << 32 | item));
}

void fog_sketch_merge(struct fog_sketch *into, const struct fog_sketch *from);

/* The distinct items among the 'added' that went in.  That bounds the estimate, and is the answer when the estimate
 * cannot tell the two apart. */
float fog_sketch_count(const struct fog_sketch *sketch, float added);
/* The same with a 'guess' that is no bound. */
float fog_sketch_count_near(const struct fog_sketch *sketch, float guess);
