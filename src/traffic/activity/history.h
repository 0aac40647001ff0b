/* Two small memories of hashes, which forget old ones as new ones come.  Each can be wrong now and then. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* Which clients have been served by which services: a Bloom filter in two generations.  At its largest it takes 1 MB,
 * and each generation has 250,000 pairs. */
struct fog_history {
    uint64_t words[1 << 16][2];
    uint32_t n_words; /* In use, of each generation. */
    uint32_t added;
    unsigned current;
};

static inline size_t fog_history_place(const struct fog_history *history, uint64_t hash)
{
    return (hash >> 48) * history->n_words >> 16;
}

FOG_PREFETCHER fog_history_prefetch(const struct fog_history *history, uint64_t hash)
{
    __builtin_prefetch(history->words[fog_history_place(history, hash)]);
}

/* For one that is all zeros. */
void fog_history_init(struct fog_history *history, size_t budget);
bool fog_history_has(const struct fog_history *history, uint64_t hash);
void fog_history_add(struct fog_history *history, uint64_t hash);

/* What was seen a moment ago.  Forged addresses are not seen twice, so they need not get any state. */
struct fog_sightings {
    uint16_t marks[1 << 16];
};

FOG_PREFETCHER fog_sightings_prefetch(const struct fog_sightings *sightings, uint64_t hash)
{
    fog_prefetch(&sightings->marks[hash >> 48], 1);
}

/* Notes 'hash', and returns whether it was there already. */
static inline bool fog_sightings_repeat(struct fog_sightings *sightings, uint64_t hash)
{
    uint16_t *mark = &sightings->marks[hash >> 48];
    bool seen = *mark == (uint16_t)hash;
    *mark = (uint16_t)hash;
    return seen;
}
