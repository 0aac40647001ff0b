#include "respond/unread.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/clock.h"

void fog_set_unread_aside(const char *path, const struct fog_error *cause, const char *instead)
{
    struct fog_buffer aside = {0};
    fog_buffer_printf(&aside, "%s.unread.%" PRId64, path, fog_clock_wall() / FOG_SECOND);
    if (rename(path, aside.bytes) == 0) {
        fog_warn("%s; %s, and keeping that file as %s", cause->message, instead, aside.bytes);
    } else {
        fog_warn("%s; %s", cause->message, instead);
    }
    fog_buffer_free(&aside);
}
