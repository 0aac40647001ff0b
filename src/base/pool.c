#include "base/pool.h"

#include <string.h>
#include <sys/mman.h>

#include "base/memory.h"

enum { PAGE = 4096, LARGE_PAGE = 2 << 20, MOST_SLOTS = 1 << 27 };

/* Lookups jump all over a pool, so large pages save both faults and address translations.  It is only advice. */
static void ask_for_large_pages(char *start, const char *end)
{
    size_t to_first = -(uintptr_t)start % LARGE_PAGE, size = (size_t)(end - start);
    if (size >= to_first + LARGE_PAGE) {
        madvise(start + to_first, (size - to_first) / LARGE_PAGE * LARGE_PAGE, MADV_HUGEPAGE);
    }
}

void fog_pool_init(struct fog_pool *pool, size_t slot_size, size_t budget)
{
    size_t capacity = FOG_MIN(budget / fog_pool_bytes_per_slot(slot_size), MOST_SLOTS);
    size_t index_size = 2;
    while (index_size < 2 * capacity) {
        index_size *= 2;
    }
    *pool = (struct fog_pool){
        .index_mask = index_size - 1, .slot_size = slot_size, .hot_size = slot_size, .capacity = capacity};

    size_t index_bytes = (index_size + FOG_POOL_NEAR) * sizeof *pool->index; /* So that a look ahead need not wrap. */
    size_t size = FOG_CACHE_LINES(index_bytes) + (capacity + 1) * slot_size;
    size_t alignment = index_bytes >= LARGE_PAGE ? LARGE_PAGE : PAGE;
    pool->memory = fog_alloc(alignment + size, 1);
    char *start = pool->memory + -(uintptr_t)pool->memory % alignment;
    pool->index = (struct fog_pool_entry *)start;
    pool->slots = start + FOG_CACHE_LINES(index_bytes);
    /* A small input must not wait for large pages to be cleared, so the first slots get none. */
    ask_for_large_pages(start, pool->slots);
    ask_for_large_pages(FOG_MIN(pool->slots + LARGE_PAGE / 2, start + size), start + size);
    arc4random_buf(&pool->secret, sizeof pool->secret);
}

void fog_pool_free(struct fog_pool *pool)
{
    free(pool->memory);
}

static struct fog_slot *slot_at(const struct fog_pool *pool, uint32_t number)
{
    return fog_pool_slot(pool, number);
}

/* Writes all of the slot's header. */
static void enqueue(struct fog_pool *pool, uint32_t number, uint32_t hash, unsigned queue_number)
{
    struct fog_queue *queue = &pool->queues[queue_number];
    *slot_at(pool, number) = (struct fog_slot){queue->tail, 0, hash, number, queue_number};
    *(queue->tail ? &slot_at(pool, queue->tail)->next : &queue->head) = number;
    queue->tail = number;
    queue->count++;
}

static void dequeue(struct fog_pool *pool, const struct fog_slot *slot)
{
    struct fog_queue *queue = &pool->queues[slot->queue];
    *(slot->previous ? &slot_at(pool, slot->previous)->next : &queue->head) = slot->next;
    *(slot->next ? &slot_at(pool, slot->next)->previous : &queue->tail) = slot->previous;
    queue->count--;
}

void *fog_pool_add(struct fog_pool *pool, uint32_t hash, unsigned queue)
{
    uint32_t number = pool->first_free ? pool->first_free : ++pool->ever_used;
    struct fog_slot *slot = slot_at(pool, number);
    pool->first_free = pool->first_free ? slot->next : 0;
    pool->count++;
    memset(slot, 0, pool->slot_size);
    enqueue(pool, number, hash, queue);

    uint32_t at = hash & pool->index_mask;
    while (pool->index[at].slot) {
        at = (at + 1) & pool->index_mask;
    }
    pool->index[at] = (struct fog_pool_entry){number, hash};
    return slot;
}

/* Shifts later entries back over the hole, so that the index needs no tombstones. */
static void unindex(struct fog_pool *pool, const struct fog_slot *slot)
{
    uint32_t mask = pool->index_mask;
    uint32_t hole = slot->hash & mask;
    while (pool->index[hole].slot != slot->number) {
        hole = (hole + 1) & mask;
    }
    for (uint32_t at = (hole + 1) & mask; pool->index[at].slot; at = (at + 1) & mask) {
        if (((at - pool->index[at].hash) & mask) >= ((at - hole) & mask)) {
            pool->index[hole] = pool->index[at];
            hole = at;
        }
    }
    pool->index[hole] = (struct fog_pool_entry){0};
}

void fog_pool_remove(struct fog_pool *pool, struct fog_slot *slot)
{
    dequeue(pool, slot);
    unindex(pool, slot);
    slot->next = pool->first_free;
    pool->first_free = slot->number;
    pool->count--;
}

void fog_pool_clear(struct fog_pool *pool)
{
    enum { ENTRIES_AS_DEAR_AS_A_SLOT = 128 };
    if (pool->count > pool->index_mask / ENTRIES_AS_DEAR_AS_A_SLOT) {
        memset(pool->index, 0, (pool->index_mask + 1) * sizeof *pool->index);
        memset(pool->queues, 0, sizeof pool->queues);
        pool->count = pool->first_free = pool->ever_used = 0;
    }
    for (unsigned queue = 0; queue < FOG_POOL_QUEUES; queue++) {
        for (struct fog_slot *slot; (slot = fog_pool_oldest(pool, queue));) {
            fog_pool_remove(pool, slot);
        }
    }
}

void fog_pool_move(struct fog_pool *pool, struct fog_slot *slot, unsigned queue)
{
    dequeue(pool, slot);
    enqueue(pool, slot->number, slot->hash, queue);
}

void *fog_pool_recall(struct fog_pool *pool, uint32_t hash, bool (*matches)(const void *slot, const void *key),
                      const void *key)
{
    struct fog_slot *slot = fog_pool_find(pool, hash, matches, key);
    if (slot) {
        fog_pool_move(pool, slot, slot->queue);
        return slot;
    }
    if (fog_pool_is_full(pool)) {
        fog_pool_remove(pool, fog_pool_oldest(pool, 0));
    }
    return fog_pool_add(pool, hash, 0);
}

void fog_pool_favour(struct fog_pool *pool, struct fog_slot *slot)
{
    enum { FAVOURED = 1 };
    fog_pool_move(pool, slot, FAVOURED);
    if (pool->queues[FAVOURED].count > pool->capacity / 2) {
        fog_pool_move(pool, fog_pool_oldest(pool, FAVOURED), 0);
    }
}
