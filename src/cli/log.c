#include "cli/log.h"

#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "wire/stream.h"

#define PATIENCE (FOG_SECOND / 10)

static void log_line(const char *lead, const char *message)
{
    static _Atomic unsigned long n_left_out;
    unsigned long earlier = atomic_exchange(&n_left_out, 0);
    struct fog_buffer text = {0};
    if (earlier) {
        fog_buffer_printf(&text, "fogbell: warning: %lu lines of the log are left out, since nobody read it\n",
                          earlier);
    }
    fog_buffer_printf(&text, "fogbell: %s%s\n", lead, message);
    if (!fog_stream_write(STDERR_FILENO, &(struct fog_span){text.bytes, text.size}, earlier ? 0 : PATIENCE)) {
        n_left_out += earlier + 1;
    }
    fog_buffer_free(&text);
}

static void log_warning(const char *message)
{
    log_line("warning: ", message);
}

static void log_note(const char *message)
{
    log_line("", message);
}

void cli_log_without_waiting(void)
{
    fog_stream_never_wait(STDERR_FILENO);
    fog_on_warning(log_warning);
    fog_on_note(log_note);
}
