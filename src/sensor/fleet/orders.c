#include "sensor/fleet/orders.h"

#include <ctype.h>
#include <stdio.h>

#include "base/worker.h"
#include "sensor/fleet/book.h"
#include "sensor/fleet/effects.h"
#include "wire/fleet/signature.h"

enum { MOST_WAITING = 64, MOST_REFUSALS = 16 };

struct offer {
    struct fog_buffer message;
    char key[FOG_KEY_TEXT];
};

struct fog_orders {
    struct fog_sensor *sensor;
    struct fog_worker worker;
    /* Under the worker's lock.  What does not fit is dropped, and the console sends it again. */
    struct offer waiting[MOST_WAITING];
    size_t n_waiting, bytes_waiting;
};

/* One command on its way. */
struct order {
    struct fog_sensor *sensor;
    const char *key;
    json_t *command;
    json_int_t serial;
    struct fog_span attached;
    json_t *book; /* As the command leaves it. */
    bool ok;
    struct fog_error err;
};

static bool is_for_us(struct order *order, struct fog_error *err)
{
    const char *name = order->sensor->first_config->name, *addressee, *expiry;
    int64_t expires, now = fog_clock_wall();
    char text[FOG_TIME_TEXT];
    if (json_unpack(order->command, "{ss sI ss}", "sensor", &addressee, "serial", &order->serial, "expires", &expiry) ||
        !fog_time_parse(expiry, &expires)) {
        return fog_fail(err, "it is malformed");
    }
    if (strcmp(addressee, name) != 0) {
        return fog_fail(err, "it is meant for the sensor %s", addressee);
    }
    if (order->serial <= fog_book_last_serial(order->sensor->book, order->key)) {
        return fog_fail(err, "it is a replay: this command or a later one has been taken");
    }
    return now < expires || fog_fail(err, "it is out of date: it expired at %s, and the sensor's clock says %s", expiry,
                                     fog_time_text(now, text));
}

static bool accept_offer(struct order *order, const struct offer *offer)
{
    struct fog_span message = {offer->message.bytes, offer->message.size};
    return (*offer->key || fog_fail(&order->err, "this sensor has no console_key")) &&
           (order->command = fog_signed_open(message, offer->key, &order->attached, &order->err)) &&
           is_for_us(order, &order->err);
}

static void note_refusal(void *context)
{
    const struct order *order = context;
    struct fog_sensor *sensor = order->sensor;
    struct fog_buffer clean = {0};
    const char *reason = fog_text_clean(fog_span_of(order->err.message), &clean);
    char time[FOG_TIME_TEXT];
    fog_warn("refused a command: %s", reason);
    if (json_array_size(sensor->refusals) == MOST_REFUSALS) {
        json_array_remove(sensor->refusals, 0);
    }
    json_array_append_new(sensor->refusals,
                          json_pack("{ss ss}", "timestamp", fog_time_text(fog_clock_wall(), time), "reason", reason));
    sensor->n_refused++;
    fog_buffer_free(&clean);
}

static void put_into_effect(void *context)
{
    struct order *order = context;
    order->ok = fog_effect_apply(order->sensor, order->command, order->book, &order->err);
}

/* Only now can a console see the result. */
static void adopt_book(void *context)
{
    struct order *order = context;
    json_decref(order->sensor->book);
    order->sensor->book = json_incref(order->book);
    order->sensor->n_commands++;
}

/* After a crash before the book is saved, the console has no result, and sends the command again. */
static void carry_out(struct order *order)
{
    struct fog_sensor *sensor = order->sensor;
    order->book = json_deep_copy(sensor->book);
    if (fog_effect_prepare(order->command, order->attached, order->book, &order->err) &&
        !fog_errands_ask(&sensor->errands, put_into_effect, order)) {
        return;
    }
    if (!order->ok) {
        fog_warn("a command from the console failed: %s", order->err.message);
        json_decref(order->book);
        order->book = json_deep_copy(sensor->book);
    }
    fog_book_set_last(order->book, order->key, order->serial, order->ok ? NULL : order->err.message);
    struct fog_error cause;
    if (fog_book_save(order->book, &cause)) {
        fog_book_tidy(order->book);
    } else if (order->ok) {
        fog_error_set(&order->err, "it is in force only until the sensor restarts: %s", cause.message);
        fog_warn("a command from the console: %s", order->err.message);
        fog_book_set_last(order->book, order->key, order->serial, order->err.message);
    }
    fog_errands_ask(&sensor->errands, adopt_book, order);
}

static bool take_offer(struct fog_orders *orders, struct offer *offer)
{
    pthread_mutex_lock(&orders->worker.lock);
    bool has_one = orders->n_waiting;
    if (has_one) {
        *offer = orders->waiting[0];
        memmove(orders->waiting, orders->waiting + 1, --orders->n_waiting * sizeof *offer);
        orders->bytes_waiting -= offer->message.size;
    }
    pthread_mutex_unlock(&orders->worker.lock);
    return has_one;
}

static void *work(void *context)
{
    struct fog_orders *orders = context;
    struct offer offer;
    while (fog_worker_sleep(&orders->worker, FOG_DAY)) {
        if (take_offer(orders, &offer)) {
            struct order order = {.sensor = orders->sensor, .key = offer.key};
            if (accept_offer(&order, &offer)) {
                carry_out(&order);
            } else {
                fog_errands_ask(&orders->sensor->errands, note_refusal, &order);
            }
            json_decref(order.command);
            json_decref(order.book);
            fog_buffer_free(&offer.message);
            fog_worker_wake(&orders->worker);
        }
    }
    return NULL;
}

struct fog_orders *fog_orders_start(struct fog_sensor *sensor)
{
    struct fog_orders *orders = fog_alloc(1, sizeof *orders);
    orders->sensor = sensor;
    fog_worker_start(&orders->worker, work, orders);
    return orders;
}

void fog_orders_stop(struct fog_orders *orders)
{
    if (orders) {
        fog_worker_stop(&orders->worker);
        fog_worker_join(&orders->worker);
        while (orders->n_waiting) {
            fog_buffer_free(&orders->waiting[--orders->n_waiting].message);
        }
        free(orders);
    }
}

void fog_orders_offer(struct fog_orders *orders, struct fog_span message, const char *key)
{
    pthread_mutex_lock(&orders->worker.lock);
    if (orders->n_waiting < MOST_WAITING && orders->bytes_waiting + message.size <= FOG_LARGEST_SIGNED) {
        struct offer *offer = &orders->waiting[orders->n_waiting++];
        *offer = (struct offer){0};
        snprintf(offer->key, sizeof offer->key, "%s", key ? key : "");
        for (char *digit = offer->key; *digit; digit++) {
            *digit = (char)tolower((unsigned char)*digit); /* One key must have one serial. */
        }
        fog_buffer_add(&offer->message, message.bytes, message.size);
        orders->bytes_waiting += message.size;
    }
    pthread_mutex_unlock(&orders->worker.lock);
    fog_worker_wake(&orders->worker);
}
