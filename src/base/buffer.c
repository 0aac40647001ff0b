#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void fog_buffer_printf(struct fog_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    va_start(arguments, format);
    vsnprintf(fog_buffer_room(buffer, size), size + 1, format, arguments);
    va_end(arguments);
    buffer->size += size;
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
