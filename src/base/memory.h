/* Allocation that cannot fail: without memory the process ends with a message and status 1, or an embedder's call
 * with an error.  So cap any length that comes from a file before it sizes a buffer.  Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define FOG_CACHE_LINE 64
#define FOG_CACHE_LINES(size) (((size) + FOG_CACHE_LINE - 1) / FOG_CACHE_LINE * FOG_CACHE_LINE)
#define FOG_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FOG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FOG_MAX(a, b) ((a) > (b) ? (a) : (b))
#define FOG_SWAP_PAIR(pair)                                                                                            \
    do {                                                                                                               \
        __typeof__((pair)[0]) kept = (pair)[0];                                                                        \
        (pair)[0] = (pair)[1];                                                                                         \
        (pair)[1] = kept;                                                                                              \
    } while (0)

/* Zeroed, and never NULL, even for no items. */
void *fog_alloc(size_t count, size_t item_size) __attribute__((returns_nonnull));
void *fog_resize(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));
/* Returns 'items' with room for at least 'needed', doubling '*capacity' as it must. */
void *fog_grow(void *items, size_t *capacity, size_t needed, size_t item_size);
char *fog_strdup(const char *text) __attribute__((returns_nonnull));

/* Starts a function that only prefetches. */
#define FOG_PREFETCHER static inline __attribute__((always_inline)) void

/* Starts to load memory that will be needed soon. */
FOG_PREFETCHER fog_prefetch(const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += FOG_CACHE_LINE) {
        __builtin_prefetch((const char *)bytes + at);
    }
    __asm__ volatile(""); /* Or else GCC sees no effect in a function that only prefetches, and drops its calls. */
}

FOG_PREFETCHER fog_prefetch_to_write(const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += FOG_CACHE_LINE) {
        __builtin_prefetch((const char *)bytes + at, 1);
    }
}
