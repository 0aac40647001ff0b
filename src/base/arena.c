#include "base/arena.h"

#include <stdint.h>
#include <string.h>

/* Under ASan, bytes that were not handed out are out of bounds. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(bytes, size) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(bytes, size) (void)0
#endif

/* Blocks start small, since each column of a wide table has an arena. */
enum { ALIGNMENT = 64, FIRST_BLOCK = 1 << 10, USUAL_BLOCK = 64 << 10 };

struct fog_arena_block {
    struct fog_arena_block *older;
    size_t size;
    char *bytes;
};

static struct fog_arena_block *block_for(struct fog_arena *arena, size_t size)
{
    for (struct fog_arena_block **link = &arena->spare; *link; link = &(*link)->older) {
        struct fog_arena_block *spare = *link;
        if (spare->size >= size) {
            *link = spare->older;
            return spare;
        }
    }
    size_t least = arena->newest ? FOG_MIN(4 * arena->newest->size, USUAL_BLOCK) : FIRST_BLOCK;
    size = (FOG_MAX(size, least) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct fog_arena_block *block = fog_resize(NULL, size / ALIGNMENT + 2, ALIGNMENT);
    char *after = (char *)(block + 1);
    block->bytes = after + (-(uintptr_t)after & (ALIGNMENT - 1));
    block->size = size;
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    return block;
}

static void *take(struct fog_arena *arena, size_t size, size_t alignment)
{
    size_t start = (arena->used + alignment - 1) / alignment * alignment;
    if (!arena->newest || arena->newest->size - start < size) {
        struct fog_arena_block *block = block_for(arena, size);
        block->older = arena->newest;
        arena->newest = block;
        start = 0;
    }
    arena->used = start + size;
    ASAN_UNPOISON_MEMORY_REGION(arena->newest->bytes + start, size);
    return arena->newest->bytes + start;
}

void *fog_arena_take(struct fog_arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > SIZE_MAX / 8) {
        size = SIZE_MAX / 8; /* No allocator grants this, so the process ends as it does without memory. */
    }
    return take(arena, size, ALIGNMENT);
}

void *fog_arena_alloc(struct fog_arena *arena, size_t count, size_t item_size)
{
    return memset(fog_arena_take(arena, count, item_size), 0, count * item_size);
}

void *fog_arena_copy(struct fog_arena *arena, const void *items, size_t count, size_t item_size)
{
    void *copy = fog_arena_take(arena, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

char *fog_arena_text(struct fog_arena *arena, const char *text, size_t size)
{
    char *copy = take(arena, size + 1, 1);
    copy[size] = '\0';
    return memcpy(copy, text, size);
}

void fog_arena_rewind(struct fog_arena *arena, struct fog_arena earlier)
{
    while (arena->newest != earlier.newest) {
        struct fog_arena_block *block = arena->newest;
        arena->newest = block->older;
        block->older = arena->spare;
        arena->spare = block;
        ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
    }
    arena->used = earlier.used;
}

void fog_arena_free(struct fog_arena *arena)
{
    fog_arena_rewind(arena, (struct fog_arena){0});
    while (arena->spare) {
        struct fog_arena_block *block = arena->spare;
        arena->spare = block->older;
        free(block);
    }
}
