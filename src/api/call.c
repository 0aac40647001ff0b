#include "api/call.h"

#include <omp.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

enum { MOST_THREADS = 1024 };

static _Thread_local unsigned chosen_threads;

/* OpenMP's idle threads do not survive a fork, and the child would wait for them for ever. */
static void release_threads(void)
{
    omp_pause_resource_all(omp_pause_soft);
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
    pthread_atfork(release_threads, NULL, NULL);
}

static void keep_warning(struct fog_host *host, bool is_warning, const char *message)
{
    struct fogbell_messages *messages = ((struct api_call *)host)->messages;
    size_t used = messages ? strlen(messages->warnings) : 0;
    if (is_warning && messages && used + strlen(message) + 1 < sizeof messages->warnings) {
        sprintf(messages->warnings + used, "%s\n", message);
    }
}

/* A jump can leave neither another thread nor a parallel region. */
static void escape(struct fog_host *host)
{
    struct api_call *call = (struct api_call *)host;
    if (pthread_equal(call->thread, pthread_self()) && omp_get_level() == call->level) {
        fog_error_set(&call->err, "out of memory");
        longjmp(call->escape, 1);
    }
}

void api_begin(struct api_call *call, struct fogbell_messages *messages)
{
    call->host = (struct fog_host){.tell = keep_warning, .out_of_memory = escape};
    call->messages = messages;
    if (messages) {
        *messages->error = *messages->warnings = '\0';
    }
    call->thread = pthread_self();
    call->outer = fog_host;
    fog_host = &call->host;
    call->locale = uselocale(fog_plain_locale());
    call->level = omp_get_level();
    call->threads = omp_get_max_threads();
    omp_set_num_threads(chosen_threads ? (int)chosen_threads : call->threads);
}

void api_end(struct api_call *call, bool ok)
{
    if (!ok && call->messages) {
        snprintf(call->messages->error, sizeof call->messages->error, "%s", call->err.message);
    }
    if (call->host.out) {
        fclose(call->host.out);
    }
    if (call->host.err) {
        fclose(call->host.err);
    }
    omp_set_num_threads(call->threads);
    uselocale(call->locale);
    fog_host = call->outer;
}

const char *fogbell_version(void)
{
    return FOG_VERSION;
}

void fogbell_set_threads(unsigned count)
{
    chosen_threads = FOG_MIN(count, MOST_THREADS);
}

void fogbell_free(void *bytes)
{
    free(bytes);
}
