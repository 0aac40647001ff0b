#include "console/server.h"

#include <pthread.h>
#include <stdio.h>

#include "base/embedded.h"
#include "base/file.h"
#include "console/api/guard.h"
#include "console/api/routes.h"

enum { N_DATABASES = 16, MOST_CONNECTIONS = 256, LARGEST_PEM = 1 << 20 };

extern const struct fog_embedded_file fog_console_pages[], fog_page_files[];

struct fog_server {
    struct fog_site *site;
    struct fog_http *http;
    struct fog_buffer certificate, key;

    pthread_mutex_t lock;
    pthread_cond_t returned;
    struct fog_db *idle[N_DATABASES];
    size_t n_idle;
};

static void answer_call(struct fog_server *server, struct fog_call *call)
{
    pthread_mutex_lock(&server->lock);
    while (!server->n_idle) {
        pthread_cond_wait(&server->returned, &server->lock);
    }
    call->db = server->idle[--server->n_idle];
    pthread_mutex_unlock(&server->lock);

    fog_api_answer(call);

    pthread_mutex_lock(&server->lock);
    server->idle[server->n_idle++] = call->db;
    pthread_cond_signal(&server->returned);
    pthread_mutex_unlock(&server->lock);
}

static const struct fog_embedded_file *file_named(const struct fog_embedded_file *file, const char *name)
{
    while (file->name && strcmp(file->name, name) != 0) {
        file++;
    }
    return file->name ? file : NULL;
}

/* Files are compiled in by name alone, whatever their folder. */
static const struct fog_embedded_file *file_at(const char *path)
{
    if (strcmp(path, "/") == 0) {
        return file_named(fog_console_pages, "index.html");
    }
    if (strcmp(path, "/pages/chart.min.js") == 0) {
        return file_named(fog_page_files, "chart.min.js");
    }
    bool is_part = strncmp(path, "/pages/", strlen("/pages/")) == 0;
    return is_part ? file_named(fog_console_pages, strrchr(path, '/') + 1) : NULL;
}

static void answer_file(const struct fog_http_request *request, struct fog_http_reply *reply)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    const struct fog_embedded_file *file = fog_is_among("GET,HEAD", request->method) ? file_at(request->path) : NULL;
    if (!file) {
        reply->status = 404;
        fog_buffer_add_text(&reply->body, "There is no such page.\n");
        return;
    }
    for (size_t i = 0; i < FOG_COUNT(types); i++) {
        reply->type = strcmp(strrchr(file->name, '.'), types[i][0]) == 0 ? types[i][1] : reply->type;
    }
    fog_buffer_add(&reply->body, file->start, (size_t)(file->end - file->start));
}

static void answer(void *context, const struct fog_http_request *request, struct fog_http_reply *reply)
{
    static const char *const headers[][2] = {
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
         "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
        {"X-Content-Type-Options", "nosniff"},
        {"X-Frame-Options", "DENY"},
        {"Referrer-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    for (size_t i = 0; i < FOG_COUNT(headers); i++) {
        fog_http_add_header(reply, headers[i][0], "%s", headers[i][1]);
    }
    struct fog_server *server = context;
    struct fog_call call = {.site = server->site, .request = request, .reply = reply};
    if (!fog_guard_host(&call)) {
        fog_buffer_printf(&reply->body, "%s\n", call.error);
    } else if (strncmp(request->path, "/api/", strlen("/api/")) == 0) {
        answer_call(server, &call);
    } else {
        answer_file(request, reply);
    }
}

static bool start_listening(struct fog_server *server, struct fog_error *err)
{
    const struct fog_console_settings *settings = server->site->settings;
    if (settings->key_file && !(fog_file_read(settings->certificate_file, LARGEST_PEM, &server->certificate, err) &&
                                fog_file_read(settings->key_file, LARGEST_PEM, &server->key, err))) {
        return false;
    }
    char address[sizeof settings->listen.host + 16];
    struct fog_http_settings http = {
        .address = address,
        .certificate = fog_buffer_text(&server->certificate),
        .key = settings->key_file ? fog_buffer_text(&server->key) : NULL,
        .most_connections = MOST_CONNECTIONS,
        .most_from_one_address = MOST_CONNECTIONS / 2,
        .largest_body = FOG_LARGEST_BODY,
        .answer = answer,
        .context = server,
    };
    for (int spare = 0; !server->http && spare <= settings->spare_ports; spare++) {
        server->site->port = settings->listen.port + spare;
        snprintf(address, sizeof address, "[%s]:%d", settings->listen.host, server->site->port);
        server->http = fog_http_open(&http, err);
    }
    return server->http;
}

struct fog_server *fog_server_open(struct fog_site *site, const char *database, struct fog_error *err)
{
    struct fog_server *server = fog_alloc(1, sizeof *server);
    server->site = site;
    pthread_mutex_init(&server->lock, NULL);
    pthread_cond_init(&server->returned, NULL);
    while (server->n_idle < N_DATABASES && (server->idle[server->n_idle] = fog_db_open(database, err))) {
        server->n_idle++;
    }
    if (server->n_idle < N_DATABASES || !start_listening(server, err)) {
        fog_server_close(server);
        return NULL;
    }
    return server;
}

void fog_server_close(struct fog_server *server)
{
    if (server) {
        fog_http_close(server->http);
        for (size_t i = 0; i < server->n_idle; i++) {
            fog_db_close(server->idle[i]);
        }
        pthread_cond_destroy(&server->returned);
        pthread_mutex_destroy(&server->lock);
        fog_buffer_free(&server->certificate);
        fog_buffer_free(&server->key);
        free(server);
    }
}
