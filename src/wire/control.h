/* The socket in the state folder through which `fogbell blocks` and a console reach a running sensor.  A request is one
 * datagram of JSON.  It carries a pipe for the answer or else a file, so the sensor keeps no connections and never
 * waits for a client. */
#pragma once

#include <jansson.h>

#include "base/text.h"

#define FOG_CONTROL_SOCKET "control.sock"

struct fog_control_server {
    void *context;
    /* Returns the answer, which is then released.  'request' is NULL if it is not JSON. */
    json_t *(*answer)(void *context, json_t *request);
    void (*take_file)(void *context, const json_t *request, struct fog_span contents);
};

/* In the working directory, for the calling user and root alone.  Returns -1 after a warning. */
int fog_control_listen(void);
void fog_control_close(int socket);
/* Serves a request, if one is waiting. */
void fog_control_serve(int socket, const struct fog_control_server *server);

/* Returns -1, with errno set, if no sensor listens in 'folder'. */
int fog_control_connect(const char *folder);
/* The caller owns the answer. */
json_t *fog_control_ask(int socket, const json_t *request, struct fog_error *err);
bool fog_control_send_file(int socket, const json_t *request, struct fog_span contents);
