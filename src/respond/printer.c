#include "respond/printer.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/worker.h"
#include "wire/stream.h"

#define PATIENCE (3 * FOG_SECOND) /* With a reader that takes nothing, once it is time to stop. */

enum { MOST_BYTES = 256 << 10, BATCH = 16 };

/* The text of one record, or else a run of the store's. */
struct job {
    struct job *next;
    struct fog_buffer text;
    int64_t first, last;
};

struct fog_printer {
    struct fog_printing *printing;
    struct fog_store *store;
    struct fog_worker worker;
    /* Under the worker's lock. */
    struct job *oldest, *newest;
    size_t bytes;
    uint64_t n_added;

    uint64_t n_printed;
    atomic_bool is_stopping;
    bool has_given_up;
};

static void print(struct fog_printer *printer, const struct fog_buffer *text)
{
    struct fog_span rest = {text->bytes, text->size};
    while (!printer->has_given_up) {
        if (fog_stream_write(printer->printing->descriptor, &rest, PATIENCE)) {
            printer->n_printed++;
            return;
        }
        int cause = errno;
        if (cause == EAGAIN) {
            printer->has_given_up = printer->is_stopping;
            continue;
        }
        if (!printer->printing->has_failed) {
            printer->printing->has_failed = true;
            fog_warn("cannot print alerts: %s", strerror(cause));
        }
        if (cause == EPIPE) {
            printer->has_given_up = true;
            kill(getpid(), SIGTERM);
        }
        return;
    }
}

static void print_from_store(struct fog_printer *printer, struct job *job)
{
    struct fog_stored batch[BATCH];
    for (size_t count = BATCH; count && job->first <= job->last && !printer->has_given_up;) {
        fog_store_read(printer->store, job->first - 1, batch, &count, &(struct fog_error){0});
        for (const struct fog_stored *stored = batch; stored < batch + count; stored++) {
            if (stored->record && stored->number <= job->last) {
                job->text.size = 0;
                printer->printing->format(&job->text, stored->record);
                print(printer, &job->text);
            }
            job->first = stored->number + 1;
            json_decref(stored->record);
        }
    }
}

static struct job *take_job(struct fog_printer *printer)
{
    pthread_mutex_lock(&printer->worker.lock);
    struct job *job = printer->oldest;
    if (job) {
        printer->oldest = job->next;
        printer->newest = job->next ? printer->newest : NULL;
        printer->bytes -= job->text.size;
    }
    pthread_mutex_unlock(&printer->worker.lock);
    return job;
}

static void *work(void *context)
{
    struct fog_printer *printer = context;
    for (bool goes_on = true; goes_on;) {
        goes_on = fog_worker_sleep(&printer->worker, FOG_DAY);
        for (struct job *job; (job = take_job(printer));) {
            if (job->first) {
                print_from_store(printer, job);
            } else {
                print(printer, &job->text);
            }
            fog_buffer_free(&job->text);
            free(job);
        }
    }
    return NULL;
}

struct fog_printer *fog_printer_start(struct fog_printing *printing, struct fog_store *store)
{
    struct fog_printer *printer = fog_alloc(1, sizeof *printer);
    printer->printing = printing;
    printer->store = store;
    fog_worker_start(&printer->worker, work, printer);
    return printer;
}

void fog_printer_stop(struct fog_printer *printer)
{
    printer->is_stopping = true;
    fog_worker_stop(&printer->worker);
    fog_worker_join(&printer->worker);
    if (printer->n_printed < printer->n_added) {
        printer->printing->has_failed = true;
        fog_warn("%llu of %llu alerts were not printed", (unsigned long long)(printer->n_added - printer->n_printed),
                 (unsigned long long)printer->n_added);
    }
    free(printer);
}

static struct job *new_job(struct fog_printer *printer, int64_t number)
{
    struct job *job = fog_alloc(1, sizeof *job);
    job->first = job->last = number;
    *(printer->newest ? &printer->newest->next : &printer->oldest) = job;
    return printer->newest = job;
}

void fog_printer_add(struct fog_printer *printer, const json_t *record, int64_t number)
{
    pthread_mutex_lock(&printer->worker.lock);
    printer->n_added++;
    if (printer->newest && printer->newest->first && printer->newest->last + 1 == number) {
        printer->newest->last = number;
    } else if (printer->bytes < MOST_BYTES) {
        struct job *job = new_job(printer, 0);
        printer->printing->format(&job->text, record);
        printer->bytes += job->text.size;
    } else if (number) {
        new_job(printer, number);
    }
    pthread_mutex_unlock(&printer->worker.lock);
    fog_worker_wake(&printer->worker);
}
