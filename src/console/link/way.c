#include "console/link/way.h"

static bool is_of_type(const json_t *message, const char *type)
{
    const char *own = json_string_value(json_object_get(message, "type"));
    return own && strcmp(own, type) == 0;
}

/* A sensor may have been taken over. */
static bool is_sound(json_t *message)
{
    if (is_of_type(message, "alert")) {
        return !json_unpack_ex(message, NULL, JSON_VALIDATE_ONLY, "{s{s{ss}}}", "record", "fogbell", "id");
    }
    if (is_of_type(message, "health")) {
        return !json_unpack_ex(message, NULL, JSON_VALIDATE_ONLY, "{ss si s{}}", "version", "every", "metrics");
    }
    if (is_of_type(message, "state")) {
        return !json_unpack_ex(message, NULL, JSON_VALIDATE_ONLY, "{s{s[]} s[] s[] s[] s[]}", "blocking", "blocks",
                               "models", "installed", "suppressions", "refusals");
    }
    return is_of_type(message, "devices") && json_is_array(json_object_get(message, "devices"));
}

static void admit(struct fog_way *way, const char *sensor, json_t *message, json_t *admitted)
{
    json_t *record = json_object_get(message, "record");
    json_t *name = sensor ? json_string(sensor) : json_incref(json_object_get(record, "host"));
    if (json_string_length(name) && is_sound(message)) {
        json_object_set(record, "host", name);
        json_object_set(message, "sensor", name);
        if (is_of_type(message, "health")) {
            fog_outbox_hear(way->hub->outbox, json_string_value(name), message, way);
            json_object_del(message, "last");
            json_object_set_new(message, "way", json_string(way->name));
        }
        json_array_append(admitted, message);
    }
    json_decref(name);
}

bool fog_way_deliver(struct fog_way *way, const char *sensor, const json_t *messages)
{
    struct fog_hub *hub = way->hub;
    json_t *admitted = json_array();
    pthread_mutex_lock(&hub->taking);
    for (size_t i = 0; i < json_array_size(messages); i++) {
        admit(way, sensor, json_array_get(messages, i), admitted);
    }
    fog_outbox_results(hub->outbox, admitted);
    bool is_stored = !json_array_size(admitted) || hub->setup.take(hub->setup.context, admitted);
    if (is_stored) {
        fog_outbox_settle(hub->outbox, admitted);
    }
    pthread_mutex_unlock(&hub->taking);
    json_decref(admitted);
    return is_stored;
}

void fog_way_set_problem(struct fog_way *way, const char *problem)
{
    pthread_mutex_lock(&way->worker.lock);
    fog_error_set(&way->problem, "%s", problem);
    pthread_mutex_unlock(&way->worker.lock);
}
