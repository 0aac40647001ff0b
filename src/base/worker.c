#include "base/worker.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

void fog_worker_start(struct fog_worker *worker, void *(*work)(void *context), void *context)
{
    *worker = (struct fog_worker){.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = pthread_create(&worker->thread, NULL, work, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        fprintf(stderr, "fogbell: cannot start a thread: %s\n", strerror(failure));
        exit(1);
    }
}

static void raise_flag(struct fog_worker *worker, bool *flag)
{
    pthread_mutex_lock(&worker->lock);
    *flag = true;
    pthread_cond_signal(&worker->wake);
    pthread_mutex_unlock(&worker->lock);
}

void fog_worker_wake(struct fog_worker *worker)
{
    raise_flag(worker, &worker->is_woken);
}

void fog_worker_stop(struct fog_worker *worker)
{
    raise_flag(worker, &worker->is_stopping);
}

bool fog_worker_sleep(struct fog_worker *worker, int64_t longest)
{
    int64_t end = fog_clock_steady() + longest;
    struct timespec deadline = {end / FOG_SECOND, end % FOG_SECOND};
    pthread_mutex_lock(&worker->lock);
    while (!worker->is_woken && !worker->is_stopping &&
           pthread_cond_clockwait(&worker->wake, &worker->lock, CLOCK_MONOTONIC, &deadline) == 0) {
    }
    worker->is_woken = false;
    bool goes_on = !worker->is_stopping;
    pthread_mutex_unlock(&worker->lock);
    return goes_on;
}

void fog_worker_join(struct fog_worker *worker)
{
    pthread_join(worker->thread, NULL);
}
