/* Bytes that grow at the end: output lines, model files, packets under construction.  Start from {0}. */
#pragma once

#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

struct fog_buffer {
    char *bytes;
    size_t size;
    size_t capacity;
};

/* Returns room for 'size' more bytes.  The caller adds what it used to 'buffer->size'. */
static inline char *fog_buffer_room(struct fog_buffer *buffer, size_t size)
{
    if (buffer->capacity - buffer->size <= size) {
        buffer->bytes = fog_grow(buffer->bytes, &buffer->capacity, buffer->size + size + 1, 1);
    }
    return buffer->bytes + buffer->size;
}

static inline void fog_buffer_add(struct fog_buffer *buffer, const void *bytes, size_t size)
{
    memcpy(fog_buffer_room(buffer, size), bytes, size);
    buffer->size += size;
}

static inline void fog_buffer_add_text(struct fog_buffer *buffer, const char *text)
{
    fog_buffer_add(buffer, text, strlen(text));
}

static inline void fog_buffer_add_char(struct fog_buffer *buffer, char character)
{
    fog_buffer_add(buffer, &character, 1);
}

void fog_buffer_printf(struct fog_buffer *buffer, const char *format, ...) FOG_PRINTF(2, 3);
void fog_buffer_vprintf(struct fog_buffer *buffer, const char *format, va_list arguments) FOG_PRINTF(2, 0);
/* The contents as a string, valid until the buffer next changes. */
const char *fog_buffer_text(struct fog_buffer *buffer);
void fog_buffer_free(struct fog_buffer *buffer);
