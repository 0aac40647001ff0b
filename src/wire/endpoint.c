#include "wire/endpoint.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"

static bool is_number(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

/* Cuts 'text' in two.  A part that is not there is empty. */
static void split(char *text, const char **host, const char **port)
{
    char *colon = strrchr(text, ':'), *bracket = strchr(text, ']');
    *host = text;
    *port = "";
    if (is_number(text)) {
        *host = "";
        *port = text;
    } else if (*text == '[' && bracket) {
        *bracket = '\0';
        *host = text + 1;
        *port = bracket + 1 + (bracket[1] == ':');
    } else if (colon && colon == strchr(text, ':')) {
        *colon = '\0';
        *port = colon + 1;
    }
}

bool fog_endpoint_parse(struct fog_span text, int usual_port, struct fog_endpoint *out, struct fog_error *err)
{
    char copy[sizeof out->host];
    const char *host, *port;
    snprintf(copy, sizeof copy, "%.*s", (int)text.size, text.bytes);
    split(copy, &host, &port);
    long number = !*port ? usual_port : is_number(port) ? strtol(port, NULL, 10) : 0;
    if (!text.size || text.size >= sizeof copy || number < 1 || number > UINT16_MAX || strpbrk(host, "@/[] ")) {
        return fog_fail(err, "'%.*s' is not ADDRESS:PORT, with a port from 1 to 65535", (int)text.size, text.bytes);
    }
    snprintf(out->host, sizeof out->host, "%s", *host ? host : "127.0.0.1");
    out->port = (int)number;
    return true;
}

static int close_failed(int descriptor)
{
    int cause = errno;
    if (descriptor >= 0) {
        close(descriptor);
    }
    errno = cause;
    return -1;
}

static int listen_at(const struct addrinfo *at)
{
    int descriptor = socket(at->ai_family, at->ai_socktype | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    bool is_stream = at->ai_socktype == SOCK_STREAM;
    bool ok = descriptor >= 0 && !setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){is_stream}, sizeof(int)) &&
              !bind(descriptor, at->ai_addr, at->ai_addrlen) && (!is_stream || !listen(descriptor, SOMAXCONN));
    return ok ? descriptor : close_failed(descriptor);
}

static int connect_to(const struct addrinfo *at, int64_t patience)
{
    struct timeval limit = {patience / FOG_SECOND, patience % FOG_SECOND / FOG_MICROSECOND};
    int descriptor = socket(at->ai_family, at->ai_socktype | SOCK_CLOEXEC, 0);
    bool ok = descriptor >= 0 && !setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) &&
              !connect(descriptor, at->ai_addr, at->ai_addrlen);
    errno = errno == EINPROGRESS ? ETIMEDOUT : errno;
    return ok ? descriptor : close_failed(descriptor);
}

/* Tries each of the host's addresses.  Without 'patience' it listens. */
static int open_socket(const struct fog_endpoint *endpoint, int type, int64_t patience, struct fog_error *err)
{
    char port[12];
    snprintf(port, sizeof port, "%d", endpoint->port);
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(endpoint->host, port, &(struct addrinfo){.ai_socktype = type}, &found), descriptor = -1;
    for (const struct addrinfo *at = found; at && descriptor < 0; at = at->ai_next) {
        descriptor = patience ? connect_to(at, patience) : listen_at(at);
    }
    if (descriptor < 0) {
        fog_error_set(err, "cannot %s %s port %s: %s", patience ? "connect to" : "listen on", endpoint->host, port,
                      failure ? gai_strerror(failure) : strerror(errno));
    }
    if (found) {
        freeaddrinfo(found);
    }
    return descriptor;
}

int fog_endpoint_listen(const char *text, int type, struct fog_error *err)
{
    struct fog_endpoint endpoint;
    return fog_endpoint_parse(fog_span_of(text), 0, &endpoint, err) ? open_socket(&endpoint, type, 0, err) : -1;
}

int fog_endpoint_connect(const struct fog_endpoint *endpoint, int type, int64_t patience, struct fog_error *err)
{
    return open_socket(endpoint, type, patience, err);
}

int fog_endpoint_connect_local(const char *path, int64_t patience, struct fog_error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct addrinfo at = {
        .ai_family = AF_UNIX, .ai_socktype = SOCK_DGRAM, .ai_addr = (void *)&address, .ai_addrlen = sizeof address};
    bool fits = snprintf(address.sun_path, sizeof address.sun_path, "%s", path) < (int)sizeof address.sun_path;
    int descriptor = fits ? connect_to(&at, patience) : -1;
    if (descriptor < 0) {
        fog_error_set_at(err, path, 0, "cannot connect: %s", strerror(fits ? errno : ENAMETOOLONG));
    }
    return descriptor;
}
