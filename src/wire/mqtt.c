#include "wire/mqtt.h"

#include <errno.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>
#include <netdb.h>
#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/lazy_library.h"

/* clang-format off */
#define MOSQUITTO_FUNCTIONS(F)                                                                                         \
    F(mosquitto_lib_init) F(mosquitto_new) F(mosquitto_destroy) F(mosquitto_int_option) F(mosquitto_username_pw_set)   \
    F(mosquitto_tls_set) F(mosquitto_connect_bind_async) F(mosquitto_disconnect) F(mosquitto_loop)                     \
    F(mosquitto_connect_callback_set) F(mosquitto_publish_v5_callback_set) F(mosquitto_log_callback_set)               \
    F(mosquitto_publish) F(mosquitto_strerror) F(mosquitto_reason_string) F(mosquitto_subscribe)                       \
    F(mosquitto_subscribe_callback_set) F(mosquitto_message_callback_set)
/* clang-format on */
FOG_LAZY_LIBRARY(library, "libmosquitto.so.1", MOSQUITTO_FUNCTIONS)

enum {
    KEEP_ALIVE_SECONDS = 60,
    NO_ANSWER = -1,
    SLOWEST_LINK = 8000,     /* Bytes a second. */
    LARGEST_INBOX = 64 << 20 /* Bytes.  More are dropped, as QoS 0 allows. */
};

struct fog_mqtt {
    struct mosquitto *client;
    struct fog_endpoint endpoint;
    int64_t patience;
    int answer;             /* The reason code for the latest request. */
    struct fog_error cause; /* The library's first complaint, which is the one that explains a failure of TLS. */
    struct fog_mqtt_message *oldest, *newest;
    size_t inbox_size;
};

static void on_connect(struct mosquitto *client, void *context, int reason)
{
    (void)client;
    ((struct fog_mqtt *)context)->answer = reason;
}

static void on_publish(struct mosquitto *client, void *context, int id, int reason,
                       const mosquitto_property *properties)
{
    (void)id, (void)properties;
    on_connect(client, context, reason);
}

static void on_subscribe(struct mosquitto *client, void *context, int id, int count, const int *reasons)
{
    (void)id;
    on_connect(client, context, count ? reasons[0] : MQTT_RC_UNSPECIFIED);
}

static size_t size_of(const char *topic, size_t payload_size)
{
    return sizeof(struct fog_mqtt_message) + strlen(topic) + 1 + payload_size;
}

static void on_message(struct mosquitto *client, void *context, const struct mosquitto_message *received)
{
    (void)client;
    struct fog_mqtt *mqtt = context;
    size_t payload_size = (size_t)received->payloadlen, size = size_of(received->topic, payload_size);
    if (!payload_size || mqtt->inbox_size + size > LARGEST_INBOX) {
        return;
    }
    struct fog_mqtt_message *message = fog_alloc(1, size);
    char *payload = stpcpy(message->topic, received->topic) + 1;
    message->payload = (struct fog_span){memcpy(payload, received->payload, payload_size), payload_size};
    *(mqtt->oldest ? &mqtt->newest->next : &mqtt->oldest) = message;
    mqtt->newest = message;
    mqtt->inbox_size += size;
}

static struct fog_mqtt_message *take_message(struct fog_mqtt *mqtt)
{
    struct fog_mqtt_message *message = mqtt->oldest;
    if (message) {
        mqtt->oldest = message->next;
        mqtt->inbox_size -= size_of(message->topic, message->payload.size);
    }
    return message;
}

static void on_log(struct mosquitto *client, void *context, int level, const char *message)
{
    (void)client;
    struct fog_mqtt *mqtt = context;
    if (level == MOSQ_LOG_ERR && !*mqtt->cause.message) {
        fog_error_set(&mqtt->cause, "%s", message);
    }
}

static bool fail(const struct fog_mqtt *mqtt, const char *cause, struct fog_error *err)
{
    return fog_fail(err, "broker %s port %d: %s", mqtt->endpoint.host, mqtt->endpoint.port,
                    *mqtt->cause.message ? mqtt->cause.message : cause);
}

static bool succeeds(const struct fog_mqtt *mqtt, int status, struct fog_error *err)
{
    return status == MOSQ_ERR_SUCCESS || fail(mqtt, library.mosquitto_strerror(status), err);
}

static bool await_answer(struct fog_mqtt *mqtt, size_t bytes_sent, struct fog_error *err)
{
    int64_t deadline = fog_clock_steady() + mqtt->patience + (int64_t)(bytes_sent / SLOWEST_LINK) * FOG_SECOND;
    mqtt->answer = NO_ANSWER;
    int status = MOSQ_ERR_SUCCESS;
    while (mqtt->answer == NO_ANSWER && status == MOSQ_ERR_SUCCESS) {
        if (fog_clock_steady() > deadline) {
            return fail(mqtt, "no answer", err);
        }
        status = library.mosquitto_loop(mqtt->client, 100, 1);
    }
    if (mqtt->answer >= MQTT_RC_UNSPECIFIED) {
        return fail(mqtt, library.mosquitto_reason_string(mqtt->answer), err);
    }
    return succeeds(mqtt, status, err);
}

bool fog_mqtt_parse(const char *text, struct fog_mqtt_broker *broker, const char **topic, struct fog_error *err)
{
    broker->has_tls = strncmp(text, "mqtts://", strlen("mqtts://")) == 0;
    if (!broker->has_tls && strncmp(text, "mqtt://", strlen("mqtt://")) != 0) {
        return fog_fail(err, "a broker's address starts with mqtts:// or mqtt://");
    }
    const char *start = strstr(text, "//") + 2, *end = strchrnul(start, '/');
    *topic = *end && end[1] ? end + 1 : "fogbell";
    if (memchr(start, '@', (size_t)(end - start))) {
        return fog_fail(err, "give the broker's user and password as settings of their own");
    }
    return (!strpbrk(*topic, "+#") || fog_fail(err, "the topic '%s' has a wildcard", *topic)) &&
           fog_endpoint_parse((struct fog_span){start, (size_t)(end - start)}, broker->has_tls ? 8883 : 1883,
                              &broker->endpoint, err);
}

static void start_library(void)
{
    library.mosquitto_lib_init();
}

bool fog_mqtt_load(struct fog_error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    return load_library(err) && pthread_once(&once, start_library) == 0;
}

static bool is_readable(const char *path, struct fog_error *err)
{
    return !path || access(path, R_OK) == 0 || fog_fail_at(err, path, 0, "cannot read: %s", strerror(errno));
}

/* Declines, where OpenSSL would ask at the terminal. */
static int no_passphrase(char *passphrase, int size, int is_writing, void *context)
{
    (void)passphrase, (void)size, (void)is_writing, (void)context;
    return 0;
}

static bool use_tls(struct fog_mqtt *mqtt, const struct fog_credentials *own, struct fog_error *err)
{
    const char *system_folder = own->ca_file ? NULL : "/etc/ssl/certs";
    return is_readable(own->ca_file, err) && is_readable(own->certificate_file, err) &&
           is_readable(own->key_file, err) &&
           succeeds(mqtt,
                    library.mosquitto_tls_set(mqtt->client, own->ca_file, system_folder, own->certificate_file,
                                              own->key_file, no_passphrase),
                    err);
}

/* Unless it may block without end, the library tries only a host's first address, and with TLS it spins on a refusal.
 * So this finds out first whether the broker is there, and from which of our addresses. */
static bool find_way(const struct fog_mqtt *mqtt, char from[NI_MAXHOST], struct fog_error *err)
{
    int probe = fog_endpoint_connect(&mqtt->endpoint, SOCK_STREAM, mqtt->patience, err);
    if (probe < 0) {
        return false;
    }
    struct sockaddr_storage own = {0};
    getsockname(probe, (struct sockaddr *)&own, &(socklen_t){sizeof own});
    close(probe);
    int failure = getnameinfo((struct sockaddr *)&own, sizeof own, from, NI_MAXHOST, NULL, 0, NI_NUMERICHOST);
    return !failure || fail(mqtt, gai_strerror(failure), err);
}

static bool start_session(struct fog_mqtt *mqtt, const struct fog_mqtt_broker *broker, int version,
                          struct fog_error *err)
{
    struct mosquitto *client = mqtt->client;
    const struct fog_credentials *own = &broker->credentials;
    char from[NI_MAXHOST];
    library.mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, version);
    library.mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, true);
    library.mosquitto_connect_callback_set(client, on_connect);
    library.mosquitto_publish_v5_callback_set(client, on_publish);
    library.mosquitto_subscribe_callback_set(client, on_subscribe);
    library.mosquitto_message_callback_set(client, on_message);
    library.mosquitto_log_callback_set(client, on_log);
    return succeeds(mqtt, library.mosquitto_username_pw_set(client, own->user, own->password), err) &&
           (!broker->has_tls || use_tls(mqtt, own, err)) && find_way(mqtt, from, err) &&
           succeeds(mqtt,
                    library.mosquitto_connect_bind_async(client, mqtt->endpoint.host, mqtt->endpoint.port,
                                                         broker->keep_alive ? broker->keep_alive : KEEP_ALIVE_SECONDS,
                                                         from),
                    err) &&
           await_answer(mqtt, 0, err);
}

/* Sets '*refusal' to the broker's reason, if it gives one. */
static struct fog_mqtt *connect_with(const struct fog_mqtt_broker *broker, int version, int64_t patience, int *refusal,
                                     struct fog_error *err)
{
    struct fog_mqtt *mqtt = fog_alloc(1, sizeof *mqtt);
    *mqtt = (struct fog_mqtt){library.mosquitto_new(NULL, true, mqtt), broker->endpoint, .patience = patience};
    if (!(mqtt->client ? start_session(mqtt, broker, version, err) : fail(mqtt, strerror(errno), err))) {
        *refusal = mqtt->answer;
        library.mosquitto_destroy(mqtt->client);
        free(mqtt);
        return NULL;
    }
    return mqtt;
}

struct fog_mqtt *fog_mqtt_connect(const struct fog_mqtt_broker *broker, int64_t patience, struct fog_error *err)
{
    int refusal = NO_ANSWER;
    struct fog_mqtt *mqtt = fog_mqtt_load(err) ? connect_with(broker, MQTT_PROTOCOL_V5, patience, &refusal, err) : NULL;
    if (refusal == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION &&
        (mqtt = connect_with(broker, MQTT_PROTOCOL_V311, patience, &refusal, err))) {
        fog_warn("broker %s speaks only MQTT 3.1.1, so it will not say when it drops a message that it does not allow",
                 broker->endpoint.host);
    }
    return mqtt;
}

void fog_mqtt_close(struct fog_mqtt *mqtt)
{
    if (mqtt) {
        library.mosquitto_disconnect(mqtt->client);
        library.mosquitto_destroy(mqtt->client);
        while (mqtt->oldest) {
            free(take_message(mqtt));
        }
        free(mqtt);
    }
}

bool fog_mqtt_publish(struct fog_mqtt *mqtt, const char *topic, struct fog_span payload, bool is_retained,
                      struct fog_error *err)
{
    int status = library.mosquitto_publish(mqtt->client, NULL, topic, (int)payload.size, payload.bytes, 1, is_retained);
    mqtt->answer = NO_ANSWER;
    bool ok = succeeds(mqtt, status, err) && await_answer(mqtt, payload.size, err);
    errno = status == MOSQ_ERR_OVERSIZE_PACKET || mqtt->answer == MQTT_RC_PACKET_TOO_LARGE ? EMSGSIZE : EIO;
    return ok;
}

bool fog_mqtt_subscribe(struct fog_mqtt *mqtt, const char *topic, struct fog_error *err)
{
    return succeeds(mqtt, library.mosquitto_subscribe(mqtt->client, NULL, topic, 0), err) && await_answer(mqtt, 0, err);
}

bool fog_mqtt_receive(struct fog_mqtt *mqtt, struct fog_mqtt_message **message, struct fog_error *err)
{
    bool ok = mqtt->oldest || succeeds(mqtt, library.mosquitto_loop(mqtt->client, 100, 1), err);
    *message = ok ? take_message(mqtt) : NULL;
    return ok;
}

bool fog_mqtt_tend(struct fog_mqtt *mqtt, struct fog_error *err)
{
    return succeeds(mqtt, library.mosquitto_loop(mqtt->client, 0, 1), err);
}
