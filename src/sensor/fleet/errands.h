/* Lets other threads have something done on the sensor's own, which alone may touch the detector and the blocker. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct fog_errands {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct fog_errand *waiting;
    bool is_closed;
};

#define FOG_NO_ERRANDS ((struct fog_errands){.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER})

/* Waits until it has run.  Returns false if it never will. */
bool fog_errands_ask(struct fog_errands *errands, void (*run)(void *context), void *context);

/* For the sensor's thread. */
void fog_errands_run(struct fog_errands *errands);
void fog_errands_close(struct fog_errands *errands);
