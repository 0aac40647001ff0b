#include "respond/prometheus.h"

#include <microhttpd.h>
#include <pthread.h>

#include "base/lazy_library.h"
#include "wire/endpoint.h"

/* clang-format off */
#define SERVER_FUNCTIONS(F)                                                                                            \
    F(MHD_start_daemon) F(MHD_stop_daemon) F(MHD_create_response_from_buffer) F(MHD_add_response_header)               \
    F(MHD_queue_response) F(MHD_destroy_response)
/* clang-format on */
FOG_LAZY_LIBRARY(http, "libmicrohttpd.so.12", SERVER_FUNCTIONS)

enum { MOST_CONNECTIONS = 16, IDLE_SECONDS = 10 };

struct fog_prometheus {
    struct MHD_Daemon *server;
    pthread_mutex_t lock;
    struct fog_buffer text;
};

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path, const char *method,
                              const char *version, const char *body, size_t *body_size, void **state)
{
    (void)version, (void)body, (void)body_size, (void)state;
    struct fog_prometheus *prometheus = context;
    bool is_scrape = strcmp(path, "/metrics") == 0 && (strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0);
    pthread_mutex_lock(&prometheus->lock);
    const char *text = is_scrape ? fog_buffer_text(&prometheus->text) : "The only page is GET /metrics.\n";
    struct MHD_Response *response =
        http.MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY);
    pthread_mutex_unlock(&prometheus->lock);
    if (!response) {
        return MHD_NO;
    }
    http.MHD_add_response_header(response, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    enum MHD_Result result =
        http.MHD_queue_response(connection, is_scrape ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND, response);
    http.MHD_destroy_response(response);
    return result;
}

struct fog_prometheus *fog_prometheus_open(const char *address, struct fog_error *err)
{
    int listener = load_http(err) ? fog_endpoint_listen(address, SOCK_STREAM, err) : -1;
    if (listener < 0) {
        return NULL;
    }
    struct fog_prometheus *prometheus = fog_alloc(1, sizeof *prometheus);
    pthread_mutex_init(&prometheus->lock, NULL);
    prometheus->server =
        http.MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, prometheus,
                              MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS,
                              MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
    if (!prometheus->server) {
        fog_error_set(err, "cannot serve metrics on %s", address);
        free(prometheus);
        return NULL;
    }
    return prometheus;
}

void fog_prometheus_close(struct fog_prometheus *prometheus)
{
    if (prometheus) {
        http.MHD_stop_daemon(prometheus->server);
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
