/* What stands in for the process while the library works inside another program.  The fogbell program has none. */
#pragma once

#include <locale.h>
#include <stdio.h>

#include "base/buffer.h"

struct fog_host {
    /* Hears warnings and notes, in place of their handlers. */
    void (*tell)(struct fog_host *host, bool is_warning, const char *message);
    /* Does not return if it can end the call instead of the process. */
    void (*out_of_memory)(struct fog_host *host);
    struct fog_message_filter filter;

    /* While it runs a command. */
    FILE *out, *err;
    /* On a cluster, one of these is set, and files are the cluster's.  Writing no contents only checks the path. */
    struct fog_cluster *cluster;
    struct fog_work *work;
    int (*open)(struct fog_host *host, const char *path);
    bool (*write)(struct fog_host *host, const char *path, const struct fog_buffer *contents, struct fog_error *err);
};

/* A thread that works for another takes over its host. */
extern _Thread_local struct fog_host *fog_host;

/* Ends the host's call if it can, and else the process. */
_Noreturn void fog_out_of_memory(void);

/* The commands that fogbell_command() runs print only to these. */
static inline FILE *fog_stdout(void)
{
    return fog_host && fog_host->out ? fog_host->out : stdout;
}

static inline FILE *fog_stderr(void)
{
    return fog_host && fog_host->err ? fog_host->err : stderr;
}

static inline bool fog_host_has_files(void)
{
    return fog_host && fog_host->open;
}

/* The host's own locale may have a decimal comma. */
static inline locale_t fog_plain_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", NULL); /* glibc allocates nothing for this one. */
}
