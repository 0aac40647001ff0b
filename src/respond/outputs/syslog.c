/* Sends records to the local syslog socket, or to a server as RFC 5424 messages over UDP or TCP (one a line). */
#include <errno.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <syslog.h>
#include <unistd.h>

#include "respond/eve.h"
#include "respond/outputs/output.h"
#include "wire/endpoint.h"

enum { LONGEST_HOST = 255 };

struct connection {
    const char *host;
    bool is_local, is_stream;
    struct fog_endpoint server;
    int descriptor;
    bool has_failed; /* The error that a send reports can be about an earlier message. */
};

static bool parse(const char *to, struct connection *out, struct fog_error *err)
{
    out->is_local = to[strlen("syslog")] == ':';
    out->is_stream = strncmp(to, "syslog+tcp", strlen("syslog+tcp")) == 0;
    if (out->is_local) {
        return !strstr(to, "://") || fog_fail(err, "a syslog server is syslog+udp://HOST or syslog+tcp://HOST");
    }
    return fog_endpoint_parse(fog_span_of(to + strlen("syslog+udp://")), 514, &out->server, err);
}

static bool check(const struct fog_output_settings *settings, struct fog_error *err)
{
    return parse(settings->to, &(struct connection){0}, err);
}

static void *open_syslog(const struct fog_output *output, struct fog_error *err)
{
    struct connection link = {.host = output->host};
    if (!parse(output->settings.to, &link, err)) {
        return NULL;
    }
    const char *path = output->settings.to + strlen("syslog:");
    link.descriptor = link.is_local ? fog_endpoint_connect_local(*path ? path : _PATH_LOG, FOG_OUTPUT_PATIENCE, err)
                                    : fog_endpoint_connect(&link.server, link.is_stream ? SOCK_STREAM : SOCK_DGRAM,
                                                           FOG_OUTPUT_PATIENCE, err);
    return link.descriptor < 0 ? NULL : memcpy(fog_alloc(1, sizeof link), &link, sizeof link);
}

static void add_header(struct fog_buffer *message, const struct connection *link, const json_t *record)
{
    static const int levels[] = {LOG_INFO, LOG_CRIT, LOG_WARNING, LOG_NOTICE};
    int priority = LOG_DAEMON | levels[FOG_MIN(fog_eve_severity(record), 3U)];
    if (link->is_local) { /* The local daemon adds the time and the host. */
        fog_buffer_printf(message, "<%d>fogbell[%d]: ", priority, getpid());
        return;
    }
    char time[FOG_TIME_TEXT];
    fog_buffer_printf(message, "<%d>1 %.26sZ ", priority, fog_time_text(fog_clock_wall(), time));
    for (const char *at = link->host; *at && at < link->host + LONGEST_HOST; at++) {
        fog_buffer_add_char(message, *at > ' ' && *at <= '~' ? *at : '_');
    }
    fog_buffer_printf(message, " fogbell %d %s - ", getpid(), fog_eve_type(record));
}

static bool fail(struct fog_error *err)
{
    return fog_fail(err, "cannot send to syslog: %s", strerror(errno));
}

/* Syslog has no receipts.  The most to be had is TCP's acknowledgement, or the lack of a quick refusal over UDP. */
static bool is_taken(const struct connection *link)
{
    int64_t deadline = fog_clock_steady() + FOG_OUTPUT_PATIENCE;
    int unacknowledged = 0;
    do {
        if (poll(&(struct pollfd){.fd = link->descriptor}, 1, link->is_stream ? 1 : 20) > 0) {
            errno = ECONNREFUSED;
            return false;
        }
    } while (link->is_stream && ioctl(link->descriptor, SIOCOUTQ, &unacknowledged) == 0 && unacknowledged &&
             fog_clock_steady() < deadline);
    errno = ETIMEDOUT;
    return !unacknowledged;
}

static bool confirm(void *connection, struct fog_error *err)
{
    const struct connection *link = connection;
    return link->is_local || (!link->has_failed && is_taken(link)) || fail(err);
}

static enum fog_delivery send_message(void *connection, const json_t *record, const char *text, struct fog_error *err)
{
    struct connection *link = connection;
    struct fog_buffer message = {0};
    add_header(&message, link, record);
    fog_buffer_printf(&message, "%s%s", text, link->is_stream ? "\n" : "");
    bool ok = send(link->descriptor, message.bytes, message.size, MSG_NOSIGNAL) == (ssize_t)message.size || fail(err);
    enum fog_delivery delivery = fog_delivery_of(ok);
    link->has_failed |= delivery == FOG_UNDELIVERED;
    fog_buffer_free(&message);
    return delivery;
}

static void close_syslog(void *connection)
{
    close(((struct connection *)connection)->descriptor);
    free(connection);
}

const struct fog_output_kind fog_syslog_output = {
    .schemes = "syslog:, syslog+udp://, syslog+tcp://",
    .health_every = FOG_HOUR,
    .check = check,
    .open = open_syslog,
    .send = send_message,
    .confirm = confirm,
    .close = close_syslog,
};
