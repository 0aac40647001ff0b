/* Memory for many things that all end together: a model's parts, or the scratch space of one batch.  Start from {0}.
 * An arena belongs to one thread at a time. */
#pragma once

#include "base/memory.h"

struct fog_arena {
    struct fog_arena_block *newest;
    struct fog_arena_block *spare; /* Rewound blocks, kept so that the next batch allocates nothing. */
    size_t used;                   /* Of the newest block. */
};

/* Aligned for any vector, and never NULL.  fog_arena_take() leaves the contents undefined; fog_arena_alloc() zeroes. */
void *fog_arena_take(struct fog_arena *arena, size_t count, size_t item_size) __attribute__((returns_nonnull));
void *fog_arena_alloc(struct fog_arena *arena, size_t count, size_t item_size) __attribute__((returns_nonnull));
void *fog_arena_copy(struct fog_arena *arena, const void *items, size_t count, size_t item_size)
    __attribute__((returns_nonnull));
char *fog_arena_text(struct fog_arena *arena, const char *text, size_t size) __attribute__((returns_nonnull));

/* Gives back everything taken since 'earlier' was copied from '*arena'. */
void fog_arena_rewind(struct fog_arena *arena, struct fog_arena earlier);
void fog_arena_free(struct fog_arena *arena);
