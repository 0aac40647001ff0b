/* What stands in for the process while the library works inside another program.  The fogbell program has none. */
#pragma once

#include <locale.h>
#include <stdbool.h>

struct fog_host {
    /* Hears warnings and notes, in place of their handlers. */
    void (*tell)(struct fog_host *host, bool is_warning, const char *message);
    /* Does not return if it can end the call instead of the process. */
    void (*out_of_memory)(struct fog_host *host);
};

/* A thread that works for another takes over its host. */
extern _Thread_local struct fog_host *fog_host;

/* The host's own locale may have a decimal comma. */
static inline locale_t fog_plain_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", NULL); /* glibc allocates nothing for this one. */
}
