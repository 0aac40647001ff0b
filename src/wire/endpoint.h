/* Where a socket listens or connects, as people write it: "HOST:PORT", "[::1]:PORT", "HOST", or "PORT" for loopback. */
#pragma once

#include "base/text.h"

struct fog_endpoint {
    char host[256];
    int port;
};

/* With a 'usual_port' of 0 the text must have one. */
bool fog_endpoint_parse(struct fog_span text, int usual_port, struct fog_endpoint *out, struct fog_error *err);

/* Each takes SOCK_STREAM or SOCK_DGRAM, and returns a descriptor or -1.  This one never blocks. */
int fog_endpoint_listen(const char *text, int type, struct fog_error *err);
/* This one blocks for at most 'patience', to connect and in each write. */
int fog_endpoint_connect(const struct fog_endpoint *endpoint, int type, int64_t patience, struct fog_error *err);
/* Likewise, to a local datagram socket. */
int fog_endpoint_connect_local(const char *path, int64_t patience, struct fog_error *err);
