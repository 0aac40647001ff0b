#include "respond/keeper.h"

#include <stdatomic.h>

#include "base/worker.h"
#include "respond/eve.h"
#include "respond/outputs/courier.h"

#define RETRY_AFTER (2 * FOG_SECOND)

enum {
    LARGEST_QUEUE = 4 << 20, /* Bytes: about 2,000 records. */
    LARGEST_BACKLOG = 1 << 20,
    BATCH = 64
};

/* What a reload replaces. */
struct crew {
    struct fog_retention retention;
    size_t count;
    struct fog_courier *couriers[];
};

struct fog_keeper {
    char *host;
    struct fog_store *store;
    struct fog_printer *printer;
    struct fog_worker worker;
    /* Under the worker's lock.  Only its thread changes 'crew', which is NULL during a reload. */
    struct fog_buffer queue; /* Records as text, each with its NUL. */
    struct crew *crew, *next_crew;

    struct fog_buffer backlog; /* Likewise: those that are printed, and that the store has yet to take. */
    bool has_recovered;
    atomic_bool is_failing;
    _Atomic uint64_t stored, waiting, lost;
    uint64_t lost_told;
};

static struct crew *new_crew(struct fog_keeper *keeper, const struct fog_reporter_settings *settings)
{
    struct crew *crew = fog_alloc(1, sizeof *crew + settings->n_outputs * sizeof(struct fog_courier *));
    crew->retention = settings->retention;
    for (; crew->count < settings->n_outputs; crew->count++) {
        struct fog_output output = {settings->outputs[crew->count], keeper->host};
        crew->couriers[crew->count] = fog_courier_new(&output, keeper->store);
    }
    return crew;
}

static void tell_crew(const struct crew *crew, void (*order)(struct fog_courier *courier))
{
    for (size_t i = 0; crew && i < crew->count; i++) {
        order(crew->couriers[i]);
    }
}

static void free_crew(struct crew *crew)
{
    tell_crew(crew, fog_courier_free);
    free(crew);
}

static struct crew *exchange(struct fog_keeper *keeper, struct crew **place, struct crew *crew)
{
    pthread_mutex_lock(&keeper->worker.lock);
    struct crew *before = *place;
    *place = crew;
    pthread_mutex_unlock(&keeper->worker.lock);
    return before;
}

/* The old couriers end first, so that each position has one owner. */
static void change_crew(struct fog_keeper *keeper, struct crew *next)
{
    struct crew *old = exchange(keeper, &keeper->crew, NULL);
    tell_crew(old, fog_courier_stop);
    free_crew(old);
    tell_crew(next, fog_courier_start);
    exchange(keeper, &keeper->crew, next);
}

/* Returns false if 'texts' has no room. */
static bool add_text(struct fog_buffer *texts, size_t largest, const json_t *record)
{
    if (texts->size >= largest) {
        return false;
    }
    char *text = fog_eve_text(record);
    fog_buffer_add(texts, text, strlen(text) + 1);
    free(text);
    return true;
}

/* Returns an array of the records from '*at' on, and moves that past them. */
static json_t *next_batch(const struct fog_buffer *texts, size_t *at)
{
    json_t *records = json_array();
    for (; *at < texts->size && json_array_size(records) < BATCH; *at += strlen(texts->bytes + *at) + 1) {
        json_array_append_new(records, json_loads(texts->bytes + *at, 0, NULL));
    }
    return records;
}

/* Warns when the store starts to fail and when it stops. */
static bool store(struct fog_keeper *keeper, const json_t *records)
{
    struct fog_error err;
    bool ok = fog_store_add(keeper->store, records, &err);
    if (!ok && !keeper->is_failing) {
        fog_warn("%s; incidents wait in memory, and are not sent, until that is mended", err.message);
    } else if (ok && keeper->is_failing) {
        fog_warn("the store works again");
    }
    keeper->is_failing = !ok;
    keeper->stored += ok ? json_array_size(records) : 0;
    tell_crew(keeper->crew, fog_courier_wake);
    return ok;
}

static void store_backlog(struct fog_keeper *keeper)
{
    struct fog_buffer *backlog = &keeper->backlog;
    for (bool ok = true; ok && backlog->size;) {
        size_t end = 0;
        json_t *records = next_batch(backlog, &end);
        if ((ok = store(keeper, records))) {
            keeper->waiting -= json_array_size(records);
            backlog->size -= end;
            memmove(backlog->bytes, backlog->bytes + end, backlog->size);
        }
        json_decref(records);
    }
}

/* Takes over 'records'. */
static void keep(struct fog_keeper *keeper, json_t *records)
{
    size_t count = json_array_size(records);
    bool is_stored = count && !keeper->backlog.size && store(keeper, records);
    int64_t first = fog_store_newest(keeper->store) - (int64_t)count + 1;
    for (size_t i = 0; i < count; i++) {
        const json_t *record = json_array_get(records, i);
        if (!is_stored) {
            bool waits = add_text(&keeper->backlog, LARGEST_BACKLOG, record);
            keeper->waiting += waits;
            keeper->lost += !waits;
        }
        fog_printer_add(keeper->printer, record, is_stored ? first + (int64_t)i : 0);
    }
    json_decref(records);
}

/* Until it has stored a record of its own, every incident that is open in the store is an earlier run's. */
static void close_interrupted(struct fog_keeper *keeper)
{
    if (keeper->has_recovered || keeper->stored) {
        return;
    }
    json_t *records = json_array();
    keeper->has_recovered = fog_store_list_open(keeper->store, records, &(struct fog_error){0});
    for (size_t i = 0; i < json_array_size(records); i++) {
        fog_eve_interrupt(json_array_get(records, i));
    }
    keep(keeper, records);
}

static void keep_queue(struct fog_keeper *keeper)
{
    pthread_mutex_lock(&keeper->worker.lock);
    struct fog_buffer queue = keeper->queue;
    keeper->queue = (struct fog_buffer){0};
    pthread_mutex_unlock(&keeper->worker.lock);
    for (size_t at = 0; at < queue.size;) {
        keep(keeper, next_batch(&queue, &at));
    }
    fog_buffer_free(&queue);
}

static void tell_losses(struct fog_keeper *keeper)
{
    uint64_t lost = keeper->lost;
    if (lost > keeper->lost_told) {
        fog_warn("%llu records are lost: the store did not take them in time",
                 (unsigned long long)(lost - keeper->lost_told));
        keeper->lost_told = lost;
    }
}

static void *work(void *context)
{
    struct fog_keeper *keeper = context;
    close_interrupted(keeper);
    for (bool goes_on = true; goes_on;) {
        goes_on = fog_worker_sleep(&keeper->worker, keeper->backlog.size ? RETRY_AFTER : FOG_HOUR);
        struct crew *next = exchange(keeper, &keeper->next_crew, NULL);
        if (next) {
            change_crew(keeper, next);
        }
        close_interrupted(keeper);
        store_backlog(keeper);
        keep_queue(keeper);
        keeper->lost += goes_on ? 0 : keeper->waiting;
        tell_losses(keeper);
        /* A store that cannot be pruned cannot be written either, and that is reported. */
        fog_store_prune(keeper->store, &keeper->crew->retention, &(struct fog_error){0});
    }
    change_crew(keeper, NULL);
    return NULL;
}

struct fog_keeper *fog_keeper_open(const struct fog_reporter_setup *setup, const struct fog_reporter_settings *settings,
                                   struct fog_error *err)
{
    struct fog_store *store = fog_store_open(setup->state_folder, err);
    if (!store) {
        return NULL;
    }
    struct fog_keeper *keeper = fog_alloc(1, sizeof *keeper);
    *keeper = (struct fog_keeper){fog_strdup(setup->host), store, .printer = fog_printer_start(setup->printing, store)};
    keeper->crew = new_crew(keeper, settings);
    tell_crew(keeper->crew, fog_courier_start);
    fog_worker_start(&keeper->worker, work, keeper);
    return keeper;
}

void fog_keeper_close(struct fog_keeper *keeper)
{
    if (keeper) {
        fog_worker_stop(&keeper->worker);
        fog_worker_join(&keeper->worker);
        fog_printer_stop(keeper->printer);
        fog_store_close(keeper->store);
        fog_buffer_free(&keeper->backlog);
        free(keeper->host);
        free(keeper);
    }
}

void fog_keeper_reload(struct fog_keeper *keeper, const struct fog_reporter_settings *settings)
{
    free_crew(exchange(keeper, &keeper->next_crew, new_crew(keeper, settings)));
    fog_worker_wake(&keeper->worker);
}

void fog_keeper_add(struct fog_keeper *keeper, const json_t *record)
{
    pthread_mutex_lock(&keeper->worker.lock);
    keeper->lost += !add_text(&keeper->queue, LARGEST_QUEUE, record);
    pthread_mutex_unlock(&keeper->worker.lock);
    fog_worker_wake(&keeper->worker);
}

static void add_output_metrics(const struct crew *crew, struct fog_metrics *metrics)
{
    static const char *const series[][2] = {
        {"output_up", "Whether the output's last attempt worked."},
        {"output_sent_total", "Records that the output delivered."},
        {"output_failures_total", "Attempts that failed."},
        {"output_lost_total", "Records that the receiver rejected, or that left the store unsent."},
        {"output_backlog", "Records that wait for the output."},
    };
    for (size_t which = 0; crew && which < FOG_COUNT(series); which++) {
        for (size_t i = 0; i < crew->count; i++) {
            struct fog_courier_totals totals = fog_courier_totals(crew->couriers[i]);
            uint64_t values[] = {!totals.is_failing, totals.sent, totals.failures, totals.lost, totals.backlog};
            fog_metrics_add_labelled(metrics, series[which][0], series[which][1], "output", totals.name,
                                     (double)values[which]);
        }
    }
}

void fog_keeper_report_health(struct fog_keeper *keeper, struct fog_metrics *metrics)
{
    fog_metrics_add(metrics, "store_up", "Whether the last write to the store worked.", !keeper->is_failing);
    fog_metrics_add(metrics, "store_records_total", "Records that were stored.", (double)keeper->stored);
    fog_metrics_add(metrics, "store_backlog", "Records that wait in memory for the store.", (double)keeper->waiting);
    fog_metrics_add(metrics, "store_lost_total", "Records that could not be stored.", (double)keeper->lost);
    pthread_mutex_lock(&keeper->worker.lock);
    add_output_metrics(keeper->crew, metrics);
    json_t *health = fog_eve_health(metrics->values, keeper->host);
    for (size_t i = 0; keeper->crew && i < keeper->crew->count; i++) {
        fog_courier_offer_health(keeper->crew->couriers[i], health);
    }
    pthread_mutex_unlock(&keeper->worker.lock);
    json_decref(health);
}
