/* Names for what users pass by mistake, so that an error can say what it found. */
#pragma once

#include "base/cursor.h"

enum {
    FOG_FOREIGN_HEAD = 16 /* Bytes enough to tell a file's type. */
};

/* What a file that starts with 'head' is, or NULL. */
const char *fog_foreign_file(struct fog_cursor head);
const char *fog_foreign_link(uint16_t link_type);
