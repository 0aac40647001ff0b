#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#include "base/host.h"

void fog_out_of_memory(void)
{
    if (fog_host) {
        fog_host->out_of_memory(fog_host);
    }
    fputs("fogbell: out of memory\n", stderr);
    _Exit(1);
}

static void *or_exit(void *memory)
{
    if (!memory) {
        fog_out_of_memory();
    }
    return memory;
}

void *fog_alloc(size_t count, size_t item_size)
{
    return or_exit(calloc(FOG_MAX(count, 1), item_size));
}

void *fog_resize(void *items, size_t count, size_t item_size)
{
    return or_exit(reallocarray(items, FOG_MAX(count, 1), item_size));
}

void *fog_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity) {
        return items;
    }
    *capacity = FOG_MAX(needed, 2 * *capacity);
    return fog_resize(items, *capacity, item_size);
}

char *fog_strdup(const char *text)
{
    return or_exit(strdup(text));
}
