/* A thread that works in the background and sleeps until it is woken.  It takes no signals. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct fog_worker {
    pthread_mutex_t lock; /* Also for whatever else its owner shares with the thread. */
    pthread_cond_t wake;
    pthread_t thread;
    bool is_woken, is_stopping;
};

/* Like an allocation, it ends the process if it fails. */
void fog_worker_start(struct fog_worker *worker, void *(*work)(void *context), void *context);
void fog_worker_wake(struct fog_worker *worker);
/* For the thread itself: returns when woken or after 'longest'.  Returns false, at once, if it is to stop. */
bool fog_worker_sleep(struct fog_worker *worker, int64_t longest);
void fog_worker_stop(struct fog_worker *worker);
/* Waits for the thread to return. */
void fog_worker_join(struct fog_worker *worker);
