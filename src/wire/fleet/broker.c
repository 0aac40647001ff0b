#include "wire/fleet/broker.h"

#include "base/clock.h"

#define PATIENCE (5 * FOG_SECOND)
#define LEAST_PAUSE (FOG_SECOND / 4)
#define LONGEST_PAUSE (10 * FOG_SECOND)

/* A sensor's reports show it a dead connection.  The console only listens, so it must ask. */
enum { CONSOLE_KEEP_ALIVE = 10 /* s */ };

bool fog_broker_init(struct fog_broker *broker, const struct fog_fleet_settings *settings, const char *sensor,
                     struct fog_error *err)
{
    *broker = (struct fog_broker){
        .address = {.credentials = settings->credentials, .keep_alive = sensor ? 0 : CONSOLE_KEEP_ALIVE},
        .sensor = sensor,
    };
    if (!settings->credentials.user) {
        broker->address.credentials.user = sensor ? sensor : "console";
    }
    if (!fog_mqtt_parse(settings->broker, &broker->address, &broker->topic, err)) {
        return false;
    }
    if (sensor && strpbrk(sensor, "/+#")) {
        return fog_fail(err, "in a fleet, the sensor's name '%s' cannot hold /, + or #", sensor);
    }
    struct fog_error cause;
    if (!fog_credentials_check(&settings->credentials, settings->broker, &cause)) {
        return fog_fail_at(err, "[fleet]", 0, "%s", cause.message);
    }
    return fog_mqtt_load(err);
}

void fog_broker_close(struct fog_broker *broker)
{
    fog_mqtt_close(broker->client);
    broker->client = NULL;
}

static bool give_up(struct fog_broker *broker, const struct fog_error *err)
{
    fog_broker_close(broker);
    if (!*broker->problem.message) {
        fog_warn("fleet: %s; trying again", err->message);
    }
    broker->problem = *err;
    broker->pause = FOG_MIN(FOG_MAX(2 * broker->pause, LEAST_PAUSE), LONGEST_PAUSE);
    broker->next_try = fog_clock_steady() + broker->pause;
    return false;
}

static void note_success(struct fog_broker *broker)
{
    if (*broker->problem.message) {
        fog_note("fleet: the broker works again");
    }
    *broker->problem.message = '\0';
    broker->pause = 0;
}

static char *topic_of(const struct fog_broker *broker, const char *sensor, const char *channel)
{
    struct fog_buffer topic = {0};
    fog_buffer_printf(&topic, "%s/%s/%s", broker->topic, sensor, channel);
    return topic.bytes;
}

static bool subscribe(struct fog_broker *broker, const char *sensor, const char *channel, struct fog_error *err)
{
    char *topic = topic_of(broker, sensor, channel);
    bool ok = fog_mqtt_subscribe(broker->client, topic, err);
    free(topic);
    return ok;
}

bool fog_broker_reach(struct fog_broker *broker)
{
    if (broker->client || fog_clock_steady() < broker->next_try) {
        return broker->client;
    }
    struct fog_error err;
    if (!(broker->client = fog_mqtt_connect(&broker->address, PATIENCE, &err))) {
        return give_up(broker, &err);
    }
    if (broker->sensor) { /* Only a report shows whether the ACL lets it speak. */
        return (subscribe(broker, broker->sensor, FOG_CHANNEL_RECEIPT, &err) &&
                subscribe(broker, broker->sensor, FOG_CHANNEL_COMMAND, &err)) ||
               give_up(broker, &err);
    }
    if (!subscribe(broker, "+", FOG_CHANNEL_REPORT, &err)) {
        return give_up(broker, &err);
    }
    note_success(broker);
    return true;
}

bool fog_broker_send(struct fog_broker *broker, const char *sensor, const char *channel, struct fog_span payload)
{
    if (!broker->client) {
        return false;
    }
    struct fog_error cause, err;
    char *topic = topic_of(broker, sensor, channel);
    bool ok = fog_mqtt_publish(broker->client, topic, payload, false, &cause);
    if (ok) {
        note_success(broker);
    } else {
        fog_error_set(&err, "%s, for the topic %s", cause.message, topic);
    }
    free(topic);
    return ok || give_up(broker, &err);
}

bool fog_broker_send_json(struct fog_broker *broker, const char *sensor, const char *channel, const json_t *payload)
{
    char *text = json_dumps(payload, JSON_COMPACT | JSON_REAL_PRECISION(15));
    bool ok = fog_broker_send(broker, sensor, channel, fog_span_of(text));
    free(text);
    return ok;
}

bool fog_broker_receive(struct fog_broker *broker, struct fog_letter *letter)
{
    struct fog_error err;
    struct fog_mqtt_message *message = NULL;
    if (broker->client && !fog_mqtt_receive(broker->client, &message, &err)) {
        give_up(broker, &err);
    }
    char *channel = message ? strrchr(message->topic, '/') : NULL;
    char *sensor = channel ? memrchr(message->topic, '/', (size_t)(channel - message->topic)) : NULL;
    if (!sensor) {
        free(message);
        return false;
    }
    *channel = '\0';
    *letter = (struct fog_letter){message, sensor + 1, channel + 1, message->payload};
    return true;
}
