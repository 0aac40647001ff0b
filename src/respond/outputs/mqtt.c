/* Publishes records to TOPIC/HOST/alert and TOPIC/HOST/health. */
#include "wire/mqtt.h"

#include "respond/eve.h"
#include "respond/outputs/output.h"

struct connection {
    struct fog_mqtt *client;
    const char *topic, *host;
};

static bool parse(const struct fog_output_settings *settings, struct fog_mqtt_broker *broker, const char **topic,
                  struct fog_error *err)
{
    *broker = (struct fog_mqtt_broker){.credentials = settings->credentials};
    return fog_mqtt_parse(settings->to, broker, topic, err);
}

static bool check(const struct fog_output_settings *settings, struct fog_error *err)
{
    struct fog_mqtt_broker broker;
    const char *topic;
    return parse(settings, &broker, &topic, err) && fog_mqtt_load(err);
}

static void *open_broker(const struct fog_output *output, struct fog_error *err)
{
    struct fog_mqtt_broker broker;
    struct connection link = {.host = output->host};
    bool ok = parse(&output->settings, &broker, &link.topic, err) &&
              (link.client = fog_mqtt_connect(&broker, FOG_OUTPUT_PATIENCE, err));
    return ok ? memcpy(fog_alloc(1, sizeof link), &link, sizeof link) : NULL;
}

static enum fog_delivery publish(void *connection, const json_t *record, const char *text, struct fog_error *err)
{
    const struct connection *link = connection;
    struct fog_buffer topic = {0};
    fog_buffer_printf(&topic, "%s/", link->topic);
    for (const char *at = link->host; *at; at++) {
        fog_buffer_add_char(&topic, strchr("+#/", *at) ? '_' : *at);
    }
    fog_buffer_printf(&topic, "/%s", fog_eve_type(record));
    bool is_kept = strcmp(fog_eve_type(record), "health") == 0; /* A new subscriber learns at once who is there. */
    bool ok = fog_mqtt_publish(link->client, fog_buffer_text(&topic), fog_span_of(text), is_kept, err);
    enum fog_delivery delivery = fog_delivery_of(ok);
    fog_buffer_free(&topic);
    return delivery;
}

static bool tend(void *connection, struct fog_error *err)
{
    return fog_mqtt_tend(((struct connection *)connection)->client, err);
}

static void close_broker(void *connection)
{
    fog_mqtt_close(((struct connection *)connection)->client);
    free(connection);
}

const struct fog_output_kind fog_mqtt_output = {
    .schemes = "mqtt://, mqtts://",
    .health_every = FOG_MINUTE,
    .takes_credentials = true,
    .megabytes = 6,
    .check = check,
    .open = open_broker,
    .send = publish,
    .tend = tend,
    .close = close_broker,
};
