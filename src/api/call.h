/* The border between an embedder and the library.  Within a call, warnings go to its messages, numbers are read and
 * written as in the C locale, and running out of memory ends the call. */
#pragma once

#include <locale.h>
#include <pthread.h>
#include <setjmp.h>

#include "base/error.h"
#include "base/host.h"
#include "fogbell.h"

struct api_call {
    struct fog_host host;
    struct fogbell_messages *messages;
    struct fog_error err;
    jmp_buf escape;
    pthread_t thread;
    /* What the caller had. */
    struct fog_host *outer;
    locale_t locale;
    int threads, level;
};

void api_begin(struct api_call *call, struct fogbell_messages *messages);
void api_end(struct api_call *call, bool ok);

/* The body of a public function that returns a pointer or a bool.  'work' has 'err' to fill. */
#define API_RETURN(messages, work)                                                                                     \
    struct api_call call;                                                                                              \
    api_begin(&call, messages);                                                                                        \
    if (setjmp(call.escape)) {                                                                                         \
        api_end(&call, false);                                                                                         \
        return 0;                                                                                                      \
    }                                                                                                                  \
    struct fog_error *err = &call.err;                                                                                 \
    __typeof__(work) result = (work);                                                                                  \
    api_end(&call, result);                                                                                            \
    return result

/* Fails, naming the argument, if it is NULL. */
#define API_GIVEN(argument) ((argument) || fog_fail(err, "'%s' is NULL", #argument))
