/* Allocation that cannot fail: without memory the process ends with a message and status 1.  So cap any length that
 * comes from a file before it sizes a buffer.  Release with free(). */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define FOG_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define FOG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FOG_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Zeroed, and never NULL, even for no items. */
void *fog_alloc(size_t count, size_t item_size) __attribute__((returns_nonnull));
void *fog_resize(void *items, size_t count, size_t item_size) __attribute__((returns_nonnull));
/* Returns 'items' with room for at least 'needed', doubling '*capacity' as it must. */
void *fog_grow(void *items, size_t *capacity, size_t needed, size_t item_size);
char *fog_strdup(const char *text) __attribute__((returns_nonnull));
