/* A place that records are sent to.  A new kind is one file here, and one row of the table in output.c. */
#pragma once

#include <errno.h>
#include <jansson.h>
#include <stdint.h>

#include "base/clock.h"
#include "wire/credentials.h"

#define FOG_FILE_SCHEME "file:"

/* The longest that an output waits for an answer. */
#define FOG_OUTPUT_PATIENCE (5 * FOG_SECOND)

/* All but 'name' and 'to' may be zero. */
struct fog_output_settings {
    const char *name; /* Unique.  Its position in the store is kept under it. */
    /* Its start picks the kind:  file:PATH  syslog:  syslog+udp://HOST  syslog+tcp://HOST  mqtt://HOST/TOPIC
     * mqtts://HOST/TOPIC  http://...  https://... */
    const char *to;
    bool openings_only;
    int least_severity;   /* 2 lets 1 and 2 pass; 0 lets all pass. */
    int64_t health_every; /* 0 for the kind's default; negative for never. */
    struct fog_credentials credentials;
};

/* What an output works from.  It outlasts the output's connections. */
struct fog_output {
    struct fog_output_settings settings;
    const char *host;
};

enum fog_delivery {
    FOG_DELIVERED,   /* As surely as the protocol can tell, once any confirm() agrees. */
    FOG_UNDELIVERED, /* It is worth trying again. */
    FOG_REJECTED     /* The receiver will never take this record. */
};

/* Members may wait, since each output has its own thread.  After a failure the connection is closed. */
struct fog_output_kind {
    const char *schemes; /* "mqtt://,mqtts://" */
    int64_t health_every;
    bool takes_credentials;
    size_t megabytes; /* For its libraries.  Kinds share most of them, so the largest figure covers all. */
    /* Finds what it can without a connection: a bad address, a missing library. */
    bool (*check)(const struct fog_output_settings *settings, struct fog_error *err);
    void *(*open)(const struct fog_output *output, struct fog_error *err);
    /* 'text' is 'record' on one line. */
    enum fog_delivery (*send)(void *connection, const json_t *record, const char *text, struct fog_error *err);
    /* Optional, where making sure is slow: does so at once for all that was sent since the last call. */
    bool (*confirm)(void *connection, struct fog_error *err);
    /* Optional.  Keeps an idle connection alive; called about once a second. */
    bool (*tend)(void *connection, struct fog_error *err);
    void (*close)(void *connection);
};

/* NULL if 'to' is of no kind. */
const struct fog_output_kind *fog_output_kind_of(const char *to);
bool fog_output_check(const struct fog_output_settings *settings, struct fog_error *err);
/* Connects, sends one record and disconnects.  It needs no store, so it can run beside a sensor. */
bool fog_output_try(const struct fog_output *output, const json_t *record, struct fog_error *err);

/* After a failure it goes by errno: a record that is too large must not hold up the others for ever. */
static inline enum fog_delivery fog_delivery_of(bool is_sent)
{
    return is_sent ? FOG_DELIVERED : errno == EMSGSIZE ? FOG_REJECTED : FOG_UNDELIVERED;
}
