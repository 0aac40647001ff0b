#include "wire/http.h"

#include <microhttpd.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/lazy_library.h"
#include "wire/endpoint.h"

/* clang-format off */
#define SERVER_FUNCTIONS(F)                                                                                            \
    F(MHD_start_daemon) F(MHD_stop_daemon) F(MHD_create_response_from_buffer) F(MHD_add_response_header)               \
    F(MHD_queue_response) F(MHD_destroy_response) F(MHD_lookup_connection_value) F(MHD_get_connection_values)          \
    F(MHD_get_connection_info)
/* clang-format on */
FOG_LAZY_LIBRARY(mhd, "libmicrohttpd.so.12", SERVER_FUNCTIONS)

enum { IDLE_SECONDS = 10 };

struct fog_http {
    struct fog_http_settings settings;
    struct MHD_Daemon *daemon;
};

const char *fog_http_header(const struct fog_http_request *request, const char *name)
{
    return mhd.MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *fog_http_cookie(const struct fog_http_request *request, const char *name)
{
    return mhd.MHD_lookup_connection_value(request->connection, MHD_COOKIE_KIND, name);
}

const char *fog_http_argument(const struct fog_http_request *request, const char *name)
{
    return mhd.MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

struct countdown {
    size_t left;
    const char *name;
};

static enum MHD_Result count_down(void *context, enum MHD_ValueKind kind, const char *name, const char *value)
{
    (void)kind, (void)value;
    struct countdown *countdown = context;
    countdown->name = countdown->left-- ? NULL : name;
    return countdown->name ? MHD_NO : MHD_YES;
}

const char *fog_http_argument_name(const struct fog_http_request *request, size_t index)
{
    struct countdown countdown = {.left = index};
    mhd.MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, count_down, &countdown);
    return countdown.name;
}

void fog_http_add_header(struct fog_http_reply *reply, const char *name, const char *format, ...)
{
    char value[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    fog_buffer_add(&reply->headers, name, strlen(name) + 1);
    fog_buffer_add(&reply->headers, value, strlen(value) + 1);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, struct fog_http_reply *reply)
{
    struct MHD_Response *response =
        mhd.MHD_create_response_from_buffer(reply->body.size, reply->body.bytes, MHD_RESPMEM_MUST_COPY);
    if (!response) {
        return MHD_NO;
    }
    fog_http_add_header(reply, "Content-Type", "%s", reply->type);
    for (size_t at = 0; at < reply->headers.size;) {
        const char *name = reply->headers.bytes + at, *value = name + strlen(name) + 1;
        mhd.MHD_add_response_header(response, name, value);
        at += strlen(name) + strlen(value) + 2;
    }
    enum MHD_Result result = mhd.MHD_queue_response(connection, reply->status, response);
    mhd.MHD_destroy_response(response);
    return result;
}

static enum MHD_Result answer(const struct fog_http *server, struct fog_http_request *request)
{
    int descriptor = mhd.MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (getpeername(descriptor, (struct sockaddr *)&request->peer, &(socklen_t){sizeof request->peer}) != 0 ||
        getsockname(descriptor, (struct sockaddr *)&request->local, &(socklen_t){sizeof request->local}) != 0) {
        return MHD_NO;
    }
    struct fog_http_reply reply = {.status = MHD_HTTP_OK, .type = "text/plain; charset=utf-8"};
    server->settings.answer(server->settings.context, request, &reply);
    enum MHD_Result result = send_reply(request->connection, &reply);
    fog_buffer_free(&reply.body);
    fog_buffer_free(&reply.headers);
    return result;
}

/* Called when the headers are in, then for each piece of the body, and once more at its end. */
static enum MHD_Result take(void *context, struct MHD_Connection *connection, const char *path, const char *method,
                            const char *version, const char *piece, size_t *piece_size, void **state)
{
    (void)version;
    const struct fog_http *server = context;
    struct fog_http_request *request = *state;
    if (!request) {
        *state = request = fog_alloc(1, sizeof *request);
        *request = (struct fog_http_request){.method = method, .path = path, .connection = connection};
        const char *length = fog_http_header(request, "Content-Length");
        request->is_too_large = length && strtoull(length, NULL, 10) > server->settings.largest_body;
        return request->is_too_large ? answer(server, request) : MHD_YES;
    }
    if (!*piece_size) {
        return answer(server, request);
    }
    /* A chunked body gives no length, and cannot be answered midway. */
    if (request->body.size + *piece_size > server->settings.largest_body) {
        return MHD_NO;
    }
    fog_buffer_add(&request->body, piece, *piece_size);
    *piece_size = 0;
    return MHD_YES;
}

static void forget(void *context, struct MHD_Connection *connection, void **state, enum MHD_RequestTerminationCode why)
{
    (void)context, (void)connection, (void)why;
    struct fog_http_request *request = *state;
    if (request) {
        fog_buffer_free(&request->body);
        free(request);
        *state = NULL;
    }
}

struct fog_http *fog_http_open(const struct fog_http_settings *settings, struct fog_error *err)
{
    int listener = load_mhd(err) ? fog_endpoint_listen(settings->address, SOCK_STREAM, err) : -1;
    if (listener < 0) {
        return NULL;
    }
    struct fog_http *server = fog_alloc(1, sizeof *server);
    server->settings = *settings;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, settings->most_connections, NULL},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, settings->most_from_one_address, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {settings->key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, (void *)settings->key},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)settings->certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC;
    server->daemon =
        mhd.MHD_start_daemon(flags | (settings->key ? MHD_USE_TLS : 0), 0, NULL, NULL, take, server,
                             MHD_OPTION_NOTIFY_COMPLETED, forget, NULL, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!server->daemon) {
        fog_error_set(err, "cannot serve on %s%s", settings->address,
                      settings->key ? ": the certificate and its key must be PEM files that belong together" : "");
        free(server);
        return NULL;
    }
    return server;
}

void fog_http_close(struct fog_http *server)
{
    if (server) {
        mhd.MHD_stop_daemon(server->daemon);
        free(server);
    }
}
