/* The sensor on this machine: its alerts and devices come from its state folder, and the rest, while it runs, through
 * its control socket.  Whoever can reach that socket may command the sensor, so the key comes with each command. */
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "console/link/way.h"
#include "respond/news.h"
#include "wire/control.h"

#define LOOK_EVERY (FOG_SECOND / 5)

struct local {
    struct fog_way *way;
    struct fog_news news;
    char sensor[256]; /* Its name, as last seen. */
    json_int_t stamp;
    int64_t health_due;
};

static void learn_name(struct local *local, const json_t *name)
{
    if (json_string_length(name)) {
        snprintf(local->sensor, sizeof local->sensor, "%s", json_string_value(name));
    }
}

/* Returns whether more may be waiting. */
static bool bring_alerts(struct local *local)
{
    json_t *messages = json_array();
    struct fog_error err;
    fog_way_set_problem(local->way, fog_news_gather_alerts(&local->news, messages, &err) ? "" : err.message);
    size_t count = json_array_size(messages);
    learn_name(local, json_object_get(json_object_get(json_array_get(messages, count - 1), "record"), "host"));
    bool is_stored = fog_way_deliver(local->way, NULL, messages);
    fog_news_settle(&local->news, is_stored);
    json_decref(messages);
    return count && is_stored;
}

static void bring_devices(struct local *local)
{
    json_t *messages = json_array();
    fog_news_gather_devices(&local->news, messages);
    fog_news_settle(&local->news, fog_way_deliver(local->way, local->sensor, messages));
    json_decref(messages);
}

static void bring_status(struct local *local, int socket)
{
    json_t *request = json_pack("{ss sI}", "do", "status", "stamp", local->stamp), *messages = json_array();
    json_t *status = fog_control_ask(socket, request, &(struct fog_error){0});
    json_t *health = json_object_get(status, "health"), *state = json_object_get(status, "state");
    if (health && (state || fog_clock_steady() >= local->health_due)) {
        learn_name(local, json_object_get(status, "sensor"));
        json_array_append(messages, state);
        json_array_append(messages, health);
        if (fog_way_deliver(local->way, local->sensor, messages)) {
            double every = json_number_value(json_object_get(health, "every"));
            local->stamp = json_integer_value(json_object_get(status, "stamp"));
            local->health_due = fog_clock_steady() + (int64_t)FOG_MIN(FOG_MAX(every, 1), 3600) * FOG_SECOND;
        }
    }
    json_decref(status);
    json_decref(messages);
    json_decref(request);
}

static void take_command(const struct local *local, int socket)
{
    const struct fog_hub *hub = local->way->hub;
    struct fog_buffer command = {0};
    char *sensor = fog_outbox_next(hub->outbox, local->way, &command);
    if (sensor && strcmp(sensor, local->sensor) == 0) {
        json_t *request = json_pack("{ss}", "key", hub->signer.key);
        fog_control_send_file(socket, request, (struct fog_span){command.bytes, command.size});
        json_decref(request);
    }
    free(sensor);
    fog_buffer_free(&command);
}

/* A sensor that is not running has left its name only in its records. */
static void find_name(struct local *local)
{
    gethostname(local->sensor, sizeof local->sensor - 1);
    struct fog_store *store = fog_store_join(local->news.folder, &(struct fog_error){0});
    struct fog_stored newest = {0};
    if (store) {
        fog_store_read(store, fog_store_newest(store) - 1, &newest, &(size_t){1}, &(struct fog_error){0});
    }
    learn_name(local, json_object_get(newest.record, "host"));
    json_decref(newest.record);
    fog_store_close(store);
}

void *fog_local_way(void *context)
{
    struct fog_way *way = context;
    char reader[sizeof "[console] " + FOG_KEY_TEXT];
    snprintf(reader, sizeof reader, "[console] %s", way->hub->signer.key);
    struct local local = {.way = way, .news = {.folder = way->place, .reader = reader}};
    find_name(&local);
    for (bool has_more = true; fog_worker_sleep(&way->worker, has_more ? 0 : LOOK_EVERY);) {
        has_more = bring_alerts(&local);
        int socket = has_more ? -1 : fog_control_connect(way->place);
        if (socket >= 0) {
            bring_status(&local, socket);
            take_command(&local, socket);
            close(socket);
        }
        if (!has_more) {
            bring_devices(&local);
        }
    }
    fog_news_close(&local.news);
    return NULL;
}
