/* A small HTTP server, with a thread for each connection.  It reads a whole request, and sends a whole reply. */
#pragma once

#include <sys/socket.h>

#include "base/buffer.h"

struct fog_http_request {
    const char *method, *path; /* The path is decoded, and has no query. */
    struct fog_buffer body;
    bool is_too_large; /* The body is then left out. */
    struct sockaddr_storage peer, local;
    struct MHD_Connection *connection;
};

/* Each is NULL if the request has none.  They are the client's bytes, and need not be UTF-8. */
const char *fog_http_header(const struct fog_http_request *request, const char *name);
const char *fog_http_cookie(const struct fog_http_request *request, const char *name);
const char *fog_http_argument(const struct fog_http_request *request, const char *name);
/* The name of the query's argument at 'index', or NULL past the last. */
const char *fog_http_argument_name(const struct fog_http_request *request, size_t index);

struct fog_http_reply {
    unsigned status;
    const char *type;
    struct fog_buffer body;
    struct fog_buffer headers; /* Names and values in turn, each with its NUL. */
};

void fog_http_add_header(struct fog_http_reply *reply, const char *name, const char *format, ...) FOG_PRINTF(3, 4);

struct fog_http_settings {
    const char *address;
    const char *certificate, *key; /* PEM text that outlasts the server, or NULL for plain HTTP. */
    unsigned most_connections, most_from_one_address;
    size_t largest_body;
    /* Called on many threads at once. */
    void (*answer)(void *context, const struct fog_http_request *request, struct fog_http_reply *reply);
    void *context;
};

struct fog_http;

/* Block the signals first, since it starts threads. */
struct fog_http *fog_http_open(const struct fog_http_settings *settings, struct fog_error *err);
/* Waits for the answers under way. */
void fog_http_close(struct fog_http *server);
