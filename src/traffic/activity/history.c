#include "traffic/activity/history.h"

#include "base/memory.h"

enum { LARGEST_GENERATION = 250000 };

void fog_history_init(struct fog_history *history, size_t budget)
{
    history->n_words = FOG_MIN(budget / sizeof *history->words + 1, FOG_COUNT(history->words));
}

/* All in one word, so that a lookup misses the cache once. */
static uint64_t bits_of(uint64_t hash)
{
    return 1ULL << (hash & 63) | 1ULL << (hash >> 6 & 63) | 1ULL << (hash >> 12 & 63) | 1ULL << (hash >> 18 & 63);
}

bool fog_history_has(const struct fog_history *history, uint64_t hash)
{
    const uint64_t *words = history->words[fog_history_place(history, hash)];
    uint64_t bits = bits_of(hash);
    return (words[0] & bits) == bits || (words[1] & bits) == bits;
}

void fog_history_add(struct fog_history *history, uint64_t hash)
{
    uint64_t *word = &history->words[fog_history_place(history, hash)][history->current];
    uint64_t bits = bits_of(hash);
    history->added += (*word & bits) != bits;
    *word |= bits;
    if (history->added == (uint64_t)LARGEST_GENERATION * history->n_words / FOG_COUNT(history->words)) {
        history->added = 0;
        history->current = !history->current;
        for (size_t i = 0; i < history->n_words; i++) {
            history->words[i][history->current] = 0;
        }
    }
}
