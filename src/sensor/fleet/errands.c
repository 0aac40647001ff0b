#include "sensor/fleet/errands.h"

struct fog_errand {
    void (*run)(void *context);
    void *context;
    struct fog_errand *next;
    bool is_done;
};

bool fog_errands_ask(struct fog_errands *errands, void (*run)(void *context), void *context)
{
    pthread_mutex_lock(&errands->lock);
    struct fog_errand errand = {run, context, errands->waiting, false};
    errands->waiting = &errand;
    while (!errand.is_done && !errands->is_closed) {
        pthread_cond_wait(&errands->changed, &errands->lock);
    }
    errands->waiting = errands->is_closed ? NULL : errands->waiting;
    pthread_mutex_unlock(&errands->lock);
    return errand.is_done; /* NOLINT(clang-analyzer-core.StackAddressEscape): it has left the list by now. */
}

void fog_errands_run(struct fog_errands *errands)
{
    pthread_mutex_lock(&errands->lock);
    for (; errands->waiting; errands->waiting = errands->waiting->next) {
        errands->waiting->run(errands->waiting->context);
        errands->waiting->is_done = true;
        pthread_cond_broadcast(&errands->changed);
    }
    pthread_mutex_unlock(&errands->lock);
}

void fog_errands_close(struct fog_errands *errands)
{
    pthread_mutex_lock(&errands->lock);
    errands->is_closed = true;
    pthread_cond_broadcast(&errands->changed);
    pthread_mutex_unlock(&errands->lock);
}
