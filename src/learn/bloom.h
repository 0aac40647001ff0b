/* A Bloom filter of row hashes: 2.5 bytes for each distinct row, and wrong about 1 in 15,000 rows that it lacks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

struct fog_bloom {
    uint32_t *words;
    size_t n_words;
};

struct fog_bloom fog_bloom_of(const uint64_t *hashes, size_t count, struct fog_arena *arena);
/* The filter must not be empty. */
bool fog_bloom_has(struct fog_bloom bloom, uint64_t hash);
