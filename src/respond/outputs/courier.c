#include "respond/outputs/courier.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "base/worker.h"
#include "respond/eve.h"

#define LEAST_PAUSE (FOG_SECOND / 4)
#define LONGEST_PAUSE (30 * FOG_SECOND)
#define TIME_TO_FINISH (2 * FOG_SECOND)

enum {
    BATCH = 16, /* A crash repeats at most this many. */
    N_TEXTS = 8
};

struct fog_courier {
    struct fog_output output;
    char *texts[N_TEXTS]; /* What the settings point to. */
    const struct fog_output_kind *kind;
    struct fog_store *store;
    struct fog_worker worker;
    json_t *health; /* Under the worker's lock. */

    void *connection;
    bool has_position;
    int64_t health_due;
    _Atomic int64_t position, deadline;
    _Atomic uint64_t sent, failures, lost;
    atomic_bool is_failing;
};

static void disconnect(struct fog_courier *courier)
{
    if (courier->connection) {
        courier->kind->close(courier->connection);
        courier->connection = NULL;
    }
}

static enum fog_delivery send_record(struct fog_courier *courier, const json_t *record, struct fog_error *err)
{
    if (!courier->connection && !(courier->connection = courier->kind->open(&courier->output, err))) {
        return FOG_UNDELIVERED;
    }
    char *text = fog_eve_text(record);
    enum fog_delivery delivery = courier->kind->send(courier->connection, record, text, err);
    free(text);
    if (delivery == FOG_REJECTED) {
        courier->lost++;
        fog_warn("output %s: one %s record is left out: %s", courier->output.settings.name, fog_eve_type(record),
                 err->message);
    }
    return delivery;
}

static bool confirm(struct fog_courier *courier, size_t n_sent, struct fog_error *err)
{
    bool ok = !n_sent || !courier->kind->confirm || courier->kind->confirm(courier->connection, err);
    courier->sent += ok ? n_sent : 0;
    return ok;
}

static bool is_wanted(const struct fog_output_settings *settings, const struct fog_stored *stored)
{
    bool is_severe = !settings->least_severity || (int)fog_eve_severity(stored->record) <= settings->least_severity;
    return stored->record &&
           (fog_eve_is_test(stored->record) || (is_severe && (stored->is_first || !settings->openings_only)));
}

static void skip_pruned(struct fog_courier *courier, int64_t up_to)
{
    if (up_to > courier->position) {
        fog_warn("output %s: %lld records left the store before they could be sent", courier->output.settings.name,
                 (long long)(up_to - courier->position));
        courier->lost += (uint64_t)(up_to - courier->position);
        courier->position = up_to;
    }
}

static bool has_time(const struct fog_courier *courier)
{
    return fog_clock_steady() < courier->deadline;
}

static bool deliver_batch(struct fog_courier *courier, struct fog_error *err)
{
    struct fog_stored batch[BATCH];
    size_t count = BATCH;
    int64_t start = courier->position, newest = fog_store_newest(courier->store);
    bool ok = fog_store_read(courier->store, start, batch, &count, err);
    if (ok && !count) {
        skip_pruned(courier, newest);
    }
    size_t n_done = 0, n_sent = 0;
    for (; ok && n_done < count && has_time(courier); n_done += ok) {
        if (is_wanted(&courier->output.settings, &batch[n_done])) {
            enum fog_delivery delivery = send_record(courier, batch[n_done].record, err);
            ok = delivery != FOG_UNDELIVERED;
            n_sent += delivery == FOG_DELIVERED;
        }
    }
    bool is_confirmed = confirm(courier, n_sent, ok ? err : &(struct fog_error){0});
    for (size_t i = 0; i < count; i++) {
        if (is_confirmed && i < n_done) {
            skip_pruned(courier, batch[i].number - 1);
            courier->position++;
        }
        json_decref(batch[i].record);
    }
    if (courier->position != start) { /* On a full disk this fails, which at worst repeats records after a restart. */
        fog_store_save_position(courier->store, courier->output.settings.name, courier->position,
                                &(struct fog_error){0});
    }
    return ok && is_confirmed;
}

static bool load_position(struct fog_courier *courier, struct fog_error *err)
{
    int64_t position = courier->position;
    courier->has_position =
        courier->has_position ||
        fog_store_load_position(courier->store, courier->output.settings.name, position, &position, err);
    courier->position = position;
    return courier->has_position;
}

static bool deliver_health(struct fog_courier *courier, struct fog_error *err)
{
    int64_t every = courier->output.settings.health_every;
    if (every < 0 || fog_clock_steady() < courier->health_due || !has_time(courier)) {
        return true;
    }
    pthread_mutex_lock(&courier->worker.lock);
    json_t *health = json_deep_copy(courier->health);
    pthread_mutex_unlock(&courier->worker.lock);
    if (!health) {
        return true;
    }
    enum fog_delivery delivery = send_record(courier, health, err);
    bool ok = delivery != FOG_UNDELIVERED && confirm(courier, delivery == FOG_DELIVERED, err);
    if (ok) {
        courier->health_due = fog_clock_steady() + (every ? every : courier->kind->health_every);
    }
    json_decref(health);
    return ok;
}

static bool catch_up(struct fog_courier *courier, struct fog_error *err)
{
    if (courier->connection && courier->kind->tend && !courier->kind->tend(courier->connection, err)) {
        disconnect(courier);
    }
    /* Health comes first, since it is what tells of a store that does not work. */
    bool ok = deliver_health(courier, err) && load_position(courier, err);
    while (ok && courier->position < fog_store_newest(courier->store) && has_time(courier)) {
        ok = deliver_batch(courier, err);
    }
    return ok;
}

/* Warns when an outage starts and when it ends. */
static void make_round(struct fog_courier *courier)
{
    struct fog_error err;
    bool ok = catch_up(courier, &err);
    if (!ok) {
        courier->failures++;
        disconnect(courier);
    }
    if (!ok && !courier->is_failing) {
        fog_warn("output %s: %s; its records wait in the store", courier->output.settings.name, err.message);
    } else if (ok && courier->is_failing) {
        fog_warn("output %s works again", courier->output.settings.name);
    }
    courier->is_failing = !ok;
}

static void *work(void *context)
{
    struct fog_courier *courier = context;
    int64_t pause = 0, next_try = 0;
    do {
        if (fog_clock_steady() >= next_try) {
            make_round(courier);
            pause = courier->is_failing ? FOG_MIN(FOG_MAX(2 * pause, LEAST_PAUSE), LONGEST_PAUSE) : 0;
            next_try = fog_clock_steady() + pause;
        }
    } while (fog_worker_sleep(&courier->worker, pause ? LEAST_PAUSE : FOG_SECOND));
    if (!courier->is_failing) {
        make_round(courier);
    }
    disconnect(courier);
    return NULL;
}

struct fog_courier *fog_courier_new(const struct fog_output *output, struct fog_store *store)
{
    struct fog_courier *courier = fog_alloc(1, sizeof *courier);
    *courier = (struct fog_courier){.output = *output,
                                    .kind = fog_output_kind_of(output->settings.to),
                                    .store = store,
                                    .position = fog_store_newest(store)};
    struct fog_output_settings *own = &courier->output.settings;
    struct fog_credentials *keys = &own->credentials;
    const char **texts[N_TEXTS] = {
        &own->name,     &own->to, &keys->user, &keys->password, &keys->token, &keys->ca_file, &keys->certificate_file,
        &keys->key_file};
    for (size_t i = 0; i < N_TEXTS; i++) {
        *texts[i] = courier->texts[i] = *texts[i] ? fog_strdup(*texts[i]) : NULL;
    }
    return courier;
}

void fog_courier_start(struct fog_courier *courier)
{
    load_position(courier, &(struct fog_error){0}); /* If it fails, the thread tries again and says why. */
    courier->deadline = INT64_MAX;
    fog_worker_start(&courier->worker, work, courier);
}

void fog_courier_stop(struct fog_courier *courier)
{
    courier->deadline = fog_clock_steady() + TIME_TO_FINISH;
    fog_worker_stop(&courier->worker);
}

void fog_courier_free(struct fog_courier *courier)
{
    if (courier->deadline) {
        fog_worker_join(&courier->worker);
    }
    for (size_t i = 0; i < N_TEXTS; i++) {
        free(courier->texts[i]);
    }
    json_decref(courier->health);
    free(courier);
}

void fog_courier_wake(struct fog_courier *courier)
{
    fog_worker_wake(&courier->worker);
}

void fog_courier_offer_health(struct fog_courier *courier, json_t *record)
{
    pthread_mutex_lock(&courier->worker.lock);
    json_t *older = courier->health;
    courier->health = json_deep_copy(record); /* Jansson reads a count of references without a lock. */
    pthread_mutex_unlock(&courier->worker.lock);
    if (!older) {
        fog_worker_wake(&courier->worker);
    }
    json_decref(older);
}

struct fog_courier_totals fog_courier_totals(const struct fog_courier *courier)
{
    int64_t position = courier->position, backlog = fog_store_newest(courier->store) - position;
    return (struct fog_courier_totals){
        courier->output.settings.name, courier->sent,      courier->failures, courier->lost,
        (uint64_t)FOG_MAX(backlog, 0), courier->is_failing};
}
