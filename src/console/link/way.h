/* A way to sensors is a thread that brings their messages to the console and takes their commands to them. */
#pragma once

#include "base/worker.h"
#include "console/link/link.h"
#include "console/link/outbox.h"

/* What the ways share. */
struct fog_hub {
    struct fog_link_setup setup;
    struct fog_signer signer;
    struct fog_outbox *outbox;
    pthread_mutex_t taking;
};

struct fog_way {
    struct fog_hub *hub;
    const char *name, *place;
    struct fog_worker worker;
    struct fog_error problem; /* Under the worker's lock; empty for none. */
};

/* Hands the console those of 'messages' that are sound, as from 'sensor', and with them any commands' results.  With
 * NULL for 'sensor', each alert's record names it.  Returns whether the console has stored them. */
bool fog_way_deliver(struct fog_way *way, const char *sensor, const json_t *messages);
void fog_way_set_problem(struct fog_way *way, const char *problem);

/* The threads.  Each is given its way. */
void *fog_local_way(void *context);
void *fog_broker_way(void *context);
