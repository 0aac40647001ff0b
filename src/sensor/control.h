/* The socket in the state folder through which `fogbell blocks` reaches a running sensor.  A request is one datagram
 * that carries a pipe for the answer, so the sensor keeps no connections and never waits for a client. */
#pragma once

#include "respond/blocking/requests.h"

#define FOG_CONTROL_SOCKET "control.sock"

/* In the working directory, for the calling user and root alone.  Returns -1 after a warning. */
int fog_control_listen(void);
void fog_control_close(int socket);
/* Answers a request, if one is waiting. */
void fog_control_serve(int socket, struct fog_blocker *blocker);

/* Likewise in the working directory.  Returns -1, with errno set, if no sensor listens. */
int fog_control_connect(void);
/* The caller owns the answer. */
json_t *fog_control_ask(int socket, const json_t *request, struct fog_error *err);
