/* A connection to an MQTT 5 or 3.1.1 broker.  Calls wait for the broker's answer, so give it a thread. */
#pragma once

#include "wire/credentials.h"
#include "wire/endpoint.h"

struct fog_mqtt_broker {
    struct fog_endpoint endpoint;
    bool has_tls;
    struct fog_credentials credentials;
    int keep_alive; /* Seconds; 0 for a minute. */
};

/* One allocation: release it with free(). */
struct fog_mqtt_message {
    struct fog_mqtt_message *next;
    struct fog_span payload;
    char topic[];
};

struct fog_mqtt;

/* Sets 'endpoint' and 'has_tls' from mqtt[s]://HOST[:PORT][/TOPIC].  '*topic' points into 'text', or is "fogbell". */
bool fog_mqtt_parse(const char *text, struct fog_mqtt_broker *broker, const char **topic, struct fog_error *err);
/* Fails where the library is missing. */
bool fog_mqtt_load(struct fog_error *err);
/* 'patience' bounds this wait and each later one. */
struct fog_mqtt *fog_mqtt_connect(const struct fog_mqtt_broker *broker, int64_t patience, struct fog_error *err);
void fog_mqtt_close(struct fog_mqtt *mqtt);

/* With QoS 1: it succeeds once the broker has accepted the message.  errno is EMSGSIZE if that is too large. */
bool fog_mqtt_publish(struct fog_mqtt *mqtt, const char *topic, struct fog_span payload, bool is_retained,
                      struct fog_error *err);
/* With QoS 0, for this connection only. */
bool fog_mqtt_subscribe(struct fog_mqtt *mqtt, const char *topic, struct fog_error *err);
/* Waits a tenth of a second at most, and sets '*message' to NULL if none has come.  Fails as fog_mqtt_tend() does. */
bool fog_mqtt_receive(struct fog_mqtt *mqtt, struct fog_mqtt_message **message, struct fog_error *err);
/* Call it every few seconds while idle.  Fails once the connection is lost. */
bool fog_mqtt_tend(struct fog_mqtt *mqtt, struct fog_error *err);
