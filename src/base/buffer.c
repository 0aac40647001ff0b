#include "base/buffer.h"

#include <stdio.h>

void fog_buffer_vprintf(struct fog_buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *to = fog_buffer_room(buffer, 0);
    size_t room = buffer->capacity - buffer->size, size = (size_t)vsnprintf(to, room, format, arguments);
    if (size >= room) {
        vsnprintf(fog_buffer_room(buffer, size), size + 1, format, again);
    }
    va_end(again);
    buffer->size += size;
}

void fog_buffer_printf(struct fog_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fog_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *fog_buffer_text(struct fog_buffer *buffer)
{
    *fog_buffer_room(buffer, 0) = '\0';
    return buffer->bytes;
}

void fog_buffer_free(struct fog_buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct fog_buffer){0};
}
