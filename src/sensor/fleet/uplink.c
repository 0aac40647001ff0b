#include "sensor/fleet/uplink.h"

#include <stdatomic.h>

#include "base/worker.h"
#include "respond/news.h"
#include "sensor/fleet/orders.h"
#include "sensor/fleet/status.h"
#include "wire/fleet/broker.h"

#define LOOK_EVERY (FOG_SECOND / 4)
#define LEAST_PATIENCE (2 * FOG_SECOND)
#define LONGEST_PATIENCE (10 * FOG_SECOND)
#define TIME_TO_FINISH (2 * FOG_SECOND)

enum { HEALTHS_PER_INVENTORY = 30 };

struct fog_uplink {
    struct fog_sensor *sensor;
    const struct fog_fleet_settings *settings;
    struct fog_worker worker;
    _Atomic int64_t deadline;
    struct fog_broker broker;
    struct fog_news news;
    json_t *status; /* Passes from the sensor's thread. */

    json_int_t number; /* Of the last report. */
    json_int_t stamp;  /* Of the state that the console has. */
    bool is_heard;     /* The last report got its receipt. */
    bool is_missed;    /* It has warned that reports get none. */
    int64_t patience, health_due, devices_due;
};

/* Takes in what comes for a moment.  Returns whether that was the last report's receipt. */
static bool listen_briefly(struct fog_uplink *uplink)
{
    struct fog_letter letter;
    if (!fog_broker_receive(&uplink->broker, &letter)) {
        return false;
    }
    json_t *receipt = NULL;
    if (strcmp(letter.channel, FOG_CHANNEL_COMMAND) == 0) {
        fog_orders_offer(uplink->sensor->orders, letter.payload, uplink->settings->console_key);
    } else if (letter.payload.size < 256) {
        receipt = json_loadb(letter.payload.bytes, letter.payload.size, 0, NULL);
    }
    bool is_awaited = json_integer_value(json_object_get(receipt, "number")) == uplink->number;
    json_decref(receipt);
    free(letter.message);
    return is_awaited;
}

static bool listen_for(struct fog_uplink *uplink, int64_t duration)
{
    int64_t end = fog_clock_steady() + duration;
    while (uplink->broker.client && fog_clock_steady() < FOG_MIN(end, uplink->deadline)) {
        if (listen_briefly(uplink)) {
            return true;
        }
    }
    return false;
}

static void note_answer(struct fog_uplink *uplink, bool is_heard, bool was_full)
{
    if (is_heard && uplink->is_missed) {
        fog_note("fleet: the console answers again");
        uplink->is_missed = false;
    } else if (!is_heard && !uplink->is_missed && uplink->broker.client && uplink->deadline == INT64_MAX) {
        fog_warn("fleet: the console does not answer; incidents wait in the store");
        uplink->is_missed = true;
    }
    if (!is_heard) {
        uplink->patience = FOG_MIN(2 * uplink->patience, LONGEST_PATIENCE);
    } else if (was_full) {
        uplink->patience = LEAST_PATIENCE;
    }
    uplink->is_heard = is_heard;
}

static bool report(struct fog_uplink *uplink, json_t *messages)
{
    json_t *report = json_pack("{sI sO}", "number", ++uplink->number, "messages", messages);
    bool is_heard = fog_broker_send_json(&uplink->broker, uplink->broker.sensor, FOG_CHANNEL_REPORT, report) &&
                    listen_for(uplink, uplink->patience);
    json_decref(report);
    note_answer(uplink, is_heard, uplink->is_heard);
    return is_heard;
}

static void fetch_status(void *context)
{
    struct fog_uplink *uplink = context;
    uplink->status = fog_sensor_status(uplink->sensor, uplink->stamp);
}

/* Devices go alone and last, so that a list that is too large for the broker holds up no incident. */
static void gather(struct fog_uplink *uplink, json_t *messages)
{
    int64_t now = fog_clock_steady();
    json_t *state = json_object_get(uplink->status, "state");
    if (uplink->is_heard) {
        fog_news_gather_alerts(&uplink->news, messages, &(struct fog_error){0}); /* The keeper warns of a bad store. */
        json_array_append(messages, state);
    }
    if (state || !uplink->is_heard || now >= uplink->health_due) {
        json_array_append(messages, json_object_get(uplink->status, "health"));
        uplink->health_due = now + uplink->settings->health_every;
    }
    if (!json_array_size(messages) && uplink->status && now >= uplink->devices_due) {
        fog_news_gather_devices(&uplink->news, messages);
        uplink->devices_due =
            json_array_size(messages) ? now + HEALTHS_PER_INVENTORY * uplink->settings->health_every : 0;
    }
}

/* Returns whether there was something to tell. */
static bool make_round(struct fog_uplink *uplink)
{
    json_t *messages = json_array();
    fog_errands_ask(&uplink->sensor->errands, fetch_status, uplink);
    bool is_full = uplink->is_heard;
    gather(uplink, messages);
    bool has_news = json_array_size(messages), is_delivered = !has_news || report(uplink, messages);
    fog_news_settle(&uplink->news, is_delivered);
    if (is_delivered && is_full) {
        uplink->stamp = json_integer_value(json_object_get(uplink->status, "stamp"));
    } else if (!is_delivered) {
        uplink->stamp = 0; /* The console may be a new one. */
    }
    json_decref(messages);
    json_decref(uplink->status);
    uplink->status = NULL;
    return has_news;
}

static void *work(void *context)
{
    struct fog_uplink *uplink = context;
    while (fog_worker_sleep(&uplink->worker, uplink->broker.client ? 0 : LOOK_EVERY)) {
        if (fog_broker_reach(&uplink->broker) && !make_round(uplink)) {
            listen_for(uplink, LOOK_EVERY);
        }
    }
    while (uplink->is_heard && fog_clock_steady() < uplink->deadline && make_round(uplink)) {
    }
    fog_broker_close(&uplink->broker);
    fog_news_close(&uplink->news);
    return NULL;
}

struct fog_uplink *fog_uplink_start(struct fog_sensor *sensor, struct fog_error *err)
{
    struct fog_uplink *uplink = fog_alloc(1, sizeof *uplink);
    *uplink = (struct fog_uplink){
        .sensor = sensor,
        .settings = &sensor->first_config->fleet,
        .deadline = INT64_MAX,
        .news = {.folder = ".", .reader = "[fleet]"},
        .number = fog_clock_wall() / FOG_MICROSECOND, /* So that no receipt from an earlier run fits. */
        .patience = LEAST_PATIENCE,
    };
    if (!fog_broker_init(&uplink->broker, uplink->settings, sensor->first_config->name, err)) {
        free(uplink);
        return NULL;
    }
    fog_worker_start(&uplink->worker, work, uplink);
    return uplink;
}

void fog_uplink_stop(struct fog_uplink *uplink)
{
    if (uplink) {
        uplink->deadline = fog_clock_steady() + TIME_TO_FINISH;
        fog_worker_stop(&uplink->worker);
        fog_worker_join(&uplink->worker);
        free(uplink);
    }
}
