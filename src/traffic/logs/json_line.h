/* Finds the values in one line of a JSON log without building a tree, which would take most of a scan's time. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"

#define FOG_NOT_IN_ARRAY SIZE_MAX

/* Room that is kept from line to line.  Start from {0}. */
struct fog_json_line {
    void *tokens;
    struct fog_arena unescaped;
};

/* 'value' is a string's text or a number's digits, and lasts until the next line is read. */
typedef void fog_json_member_handler(void *context, struct fog_span name, size_t place_in_array, struct fog_span value);

/* Passes on the members of the line's object, and then those of the objects in it that describe a flow.  Returns NULL,
 * or what is wrong with the line. */
const char *fog_json_line_read(struct fog_json_line *room, struct fog_span line, fog_json_member_handler *handler,
                               void *context);
void fog_json_line_free(struct fog_json_line *room);
