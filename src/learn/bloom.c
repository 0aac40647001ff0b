#include "learn/bloom.h"

#include "learn/rows.h"

enum { BITS_PER_ROW = 20, PROBES = 13 };

/* Steps 'hash' on, and returns the next of its bits' places. */
static size_t probe(struct fog_bloom bloom, uint64_t *hash)
{
    *hash = *hash * 0xd1342543de82ef95U + 1;
    return ((*hash >> 32) * bloom.n_words >> 32) * 32 + (*hash >> 27 & 31);
}

struct fog_bloom fog_bloom_of(const uint64_t *hashes, size_t count, struct fog_arena *arena)
{
    struct fog_arena scratch = {0};
    const uint32_t *firsts = fog_first_copies(hashes, count, &scratch);
    size_t n_distinct = 0;
    for (size_t row = 0; row < count; row++) {
        n_distinct += firsts[row] == row;
    }
    struct fog_bloom bloom = {.n_words = n_distinct * BITS_PER_ROW / 32 + 8};
    bloom.words = fog_arena_alloc(arena, bloom.n_words, sizeof *bloom.words);
    for (size_t row = 0; row < count; row++) {
        uint64_t hash = hashes[row];
        for (int i = 0; firsts[row] == row && i < PROBES; i++) {
            size_t bit = probe(bloom, &hash);
            bloom.words[bit / 32] |= 1U << bit % 32;
        }
    }
    fog_arena_free(&scratch);
    return bloom;
}

bool fog_bloom_has(struct fog_bloom bloom, uint64_t hash)
{
    for (int i = 0; i < PROBES; i++) {
        size_t bit = probe(bloom, &hash);
        if (!(bloom.words[bit / 32] >> bit % 32 & 1)) {
            return false;
        }
    }
    return true;
}
