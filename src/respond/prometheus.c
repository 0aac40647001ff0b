#include "respond/prometheus.h"

#include <pthread.h>

#include "wire/http.h"

enum { MOST_CONNECTIONS = 16 };

struct fog_prometheus {
    struct fog_http *server;
    pthread_mutex_t lock;
    struct fog_buffer text;
};

static void answer(void *context, const struct fog_http_request *request, struct fog_http_reply *reply)
{
    struct fog_prometheus *prometheus = context;
    bool reads = strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
    if (!reads || strcmp(request->path, "/metrics") != 0) {
        reply->status = 404;
        fog_buffer_add_text(&reply->body, "The only page is GET /metrics.\n");
        return;
    }
    reply->type = "text/plain; version=0.0.4; charset=utf-8";
    pthread_mutex_lock(&prometheus->lock);
    fog_buffer_add_text(&reply->body, fog_buffer_text(&prometheus->text));
    pthread_mutex_unlock(&prometheus->lock);
}

struct fog_prometheus *fog_prometheus_open(const char *address, struct fog_error *err)
{
    struct fog_prometheus *prometheus = fog_alloc(1, sizeof *prometheus);
    pthread_mutex_init(&prometheus->lock, NULL);
    struct fog_http_settings settings = {
        .address = address, .most_connections = MOST_CONNECTIONS, .answer = answer, .context = prometheus};
    if (!(prometheus->server = fog_http_open(&settings, err))) {
        fog_prometheus_close(prometheus);
        return NULL;
    }
    return prometheus;
}

void fog_prometheus_close(struct fog_prometheus *prometheus)
{
    if (prometheus) {
        fog_http_close(prometheus->server);
        pthread_mutex_destroy(&prometheus->lock);
        fog_buffer_free(&prometheus->text);
        free(prometheus);
    }
}

void fog_prometheus_show(struct fog_prometheus *prometheus, const struct fog_buffer *text)
{
    pthread_mutex_lock(&prometheus->lock);
    prometheus->text.size = 0;
    fog_buffer_add(&prometheus->text, text->bytes, text->size);
    pthread_mutex_unlock(&prometheus->lock);
}
