/* Where sensors and their console meet.  Each sensor has three topics, TOPIC/SENSOR/CHANNEL:
 *
 *   report    to the console   {"number", "messages": [...]}, as console/link/link.h lists them
 *   receipt   to the sensor    {"number"}, once the console has stored that report
 *   command   to the sensor    a signed message
 *
 * The broker's ACL ties SENSOR to an account.  Nothing relies on the broker to keep a message. */
#pragma once

#include <jansson.h>

#include "wire/fleet/settings.h"
#include "wire/mqtt.h"

#define FOG_CHANNEL_REPORT "report"
#define FOG_CHANNEL_RECEIPT "receipt"
#define FOG_CHANNEL_COMMAND "command"

/* It connects again by itself, and warns when an outage starts and when it ends.  One thread uses it. */
struct fog_broker {
    struct fog_mqtt_broker address;
    const char *topic;
    const char *sensor;       /* NULL for the console. */
    struct fog_mqtt *client;  /* NULL while it is not connected. */
    struct fog_error problem; /* Empty while all is well. */
    int64_t pause, next_try;
};

struct fog_letter {
    struct fog_mqtt_message *message; /* Holds the rest.  Release it with free(). */
    const char *sensor, *channel;
    struct fog_span payload;
};

/* Makes no connection yet.  'settings' and 'sensor' must outlast it. */
bool fog_broker_init(struct fog_broker *broker, const struct fog_fleet_settings *settings, const char *sensor,
                     struct fog_error *err);
void fog_broker_close(struct fog_broker *broker);

/* Connects if that is due.  Returns whether it is connected. */
bool fog_broker_reach(struct fog_broker *broker);
/* These two return false while it is not connected. */
bool fog_broker_send(struct fog_broker *broker, const char *sensor, const char *channel, struct fog_span payload);
bool fog_broker_send_json(struct fog_broker *broker, const char *sensor, const char *channel, const json_t *payload);
/* Waits a tenth of a second at most. */
bool fog_broker_receive(struct fog_broker *broker, struct fog_letter *letter);
