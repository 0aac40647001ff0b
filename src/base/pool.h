/* A fixed number of equal slots, found by hash and kept in first-in, first-out queues.
 *
 *   index   | . | h7 | h2 | . | h9 | . |     open addressing; holds hashes and slot numbers
 *   slots   [ 1: h2 ] [ 2: h7 ] [ 3: h9 ]
 *   queue 0   1 -> 3                          each slot is in exactly one queue, oldest first
 *   queue 1   2
 *
 * The owner expires and evicts from the heads of the queues.  A table that evicted within a hash bucket would be a
 * little faster, but what it forgot would depend on the hash key.  Memory is touched only as slots come into use. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/branches.h"
#include "base/memory.h"

enum {
    FOG_POOL_QUEUES = 8,
    FOG_POOL_NEAR = 3, /* Index entries, from a hash's own on, within which it nearly always is. */
};

/* The first member of every slot. */
struct fog_slot {
    uint32_t previous, next; /* Slot numbers start at 1, and 0 is none. */
    uint32_t hash;
    uint32_t number : 28;
    uint32_t queue : 4;
};

struct fog_pool {
    struct fog_pool_entry {
        uint32_t slot, hash;
    } * index;
    uint32_t index_mask;
    char *memory, *slots;
    size_t slot_size;
    size_t hot_size; /* How much of a slot is worth fetching ahead.  The owner may lower it. */
    uint32_t capacity, count, first_free, ever_used;
    struct fog_queue {
        uint32_t head, tail, count;
    } queues[FOG_POOL_QUEUES];
    uint64_t secret; /* A random seed for the owner's hashes, so that strangers cannot aim for collisions. */
};

/* The index is kept between a quarter and a half full. */
static inline size_t fog_pool_bytes_per_slot(size_t slot_size)
{
    return slot_size + 4 * sizeof(struct fog_pool_entry);
}

/* Makes as many slots as fit in 'budget' bytes, with the index. */
void fog_pool_init(struct fog_pool *pool, size_t slot_size, size_t budget);
void fog_pool_free(struct fog_pool *pool);

/* Returns a zeroed slot at the tail of 'queue'.  The pool must not be full. */
void *fog_pool_add(struct fog_pool *pool, uint32_t hash, unsigned queue);
void fog_pool_remove(struct fog_pool *pool, struct fog_slot *slot);
void fog_pool_clear(struct fog_pool *pool);
/* To the tail of 'queue', which may be the one that it is in. */
void fog_pool_move(struct fog_pool *pool, struct fog_slot *slot, unsigned queue);

static inline bool fog_pool_is_full(const struct fog_pool *pool)
{
    return pool->count == pool->capacity;
}

static inline void *fog_pool_slot(const struct fog_pool *pool, uint32_t number)
{
    return pool->slots + number * pool->slot_size;
}

/* The head of 'queue', or NULL. */
static inline void *fog_pool_oldest(const struct fog_pool *pool, unsigned queue)
{
    uint32_t head = pool->queues[queue].head;
    return head ? fog_pool_slot(pool, head) : NULL;
}

/* The slot that most likely has 'hash', or 0.  It takes no branch, since no processor could foresee one here. */
static inline uint32_t fog_pool_likely_slot(const struct fog_pool *pool, uint32_t hash)
{
    const struct fog_pool_entry *near = &pool->index[hash & pool->index_mask];
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < FOG_POOL_NEAR; i++) {
        least = FOG_MIN(least, ((uint64_t)near[i].hash << 32 | near[i].slot) ^ (uint64_t)hash << 32);
    }
    return fog_choose(least >> 32, 0, (uint32_t)least);
}

/* The slot with 'hash' for which 'matches' holds, or NULL. */
static inline void *fog_pool_find(const struct fog_pool *pool, uint32_t hash,
                                  bool (*matches)(const void *slot, const void *key), const void *key)
{
    uint32_t likely = fog_pool_likely_slot(pool, hash);
    if (likely && matches(fog_pool_slot(pool, likely), key)) {
        return fog_pool_slot(pool, likely);
    }
    for (uint32_t at = hash & pool->index_mask; pool->index[at].slot; at = (at + 1) & pool->index_mask) {
        void *slot = fog_pool_slot(pool, pool->index[at].slot);
        if (pool->index[at].hash == hash && matches(slot, key)) {
            return slot;
        }
    }
    return NULL;
}

/* A lookup misses the cache twice.  Callers that know their hashes early hide that, first one miss, then the other. */
FOG_PREFETCHER fog_pool_prefetch_index(const struct fog_pool *pool, uint32_t hash)
{
    const struct fog_pool_entry *near = &pool->index[hash & pool->index_mask];
    fog_prefetch(near, 1);
    fog_prefetch(near + FOG_POOL_NEAR - 1, 1);
}

FOG_PREFETCHER fog_pool_prefetch_slot(const struct fog_pool *pool, uint32_t number)
{
    fog_prefetch(fog_pool_slot(pool, number), pool->hot_size);
}

FOG_PREFETCHER fog_pool_prefetch_match(const struct fog_pool *pool, uint32_t hash)
{
    fog_pool_prefetch_slot(pool, fog_pool_likely_slot(pool, hash));
}

/* The same two steps, for callers that pass the choice on. */
enum fog_notice { FOG_FIRST_NOTICE, FOG_SECOND_NOTICE };

FOG_PREFETCHER fog_pool_prefetch(const struct fog_pool *pool, uint32_t hash, enum fog_notice notice)
{
    if (notice == FOG_FIRST_NOTICE) {
        fog_pool_prefetch_index(pool, hash);
    } else {
        fog_pool_prefetch_match(pool, hash);
    }
}

/* For those who work through a queue from its head: fetches what the next two slots will need. */
FOG_PREFETCHER fog_pool_prefetch_after(const struct fog_pool *pool, const struct fog_slot *head)
{
    const struct fog_slot *next = fog_pool_slot(pool, head->next);
    fog_pool_prefetch_index(pool, next->hash);
    fog_pool_prefetch_slot(pool, next->next);
}

/* For a pool that is one queue by recent use: finds the slot, or else makes a zeroed one at the cost of the oldest. */
void *fog_pool_recall(struct fog_pool *pool, uint32_t hash, bool (*matches)(const void *slot, const void *key),
                      const void *key);
/* Puts a recalled slot in a second queue, of up to half the pool, from which no flood of new ones can push it. */
void fog_pool_favour(struct fog_pool *pool, struct fog_slot *slot);
