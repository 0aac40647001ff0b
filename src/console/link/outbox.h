/* The commands that have no result yet, by sensor and in order, kept in a file.  A sensor gets one at a time, signed as
 * it leaves, and again if its later health shows that it has not taken it.  Threads may share an outbox. */
#pragma once

#include "wire/fleet/signature.h"

struct fog_outbox;

/* 'signer' must outlast it. */
struct fog_outbox *fog_outbox_open(const char *path, const struct fog_signer *signer, struct fog_error *err);
void fog_outbox_close(struct fog_outbox *outbox);

/* Returns the command's number, or 0. */
int64_t fog_outbox_add(struct fog_outbox *outbox, const char *sensor, const json_t *command, struct fog_error *err);

void fog_outbox_give_up(struct fog_outbox *outbox, const char *sensor);

/* Takes in a sensor's health.  'way' is whatever tells the way that it came by. */
void fog_outbox_hear(struct fog_outbox *outbox, const char *sensor, const json_t *health, const void *way);
/* Adds a signed command that is due on 'way' to 'out', and returns its sensor's name, which the caller frees. */
char *fog_outbox_next(struct fog_outbox *outbox, const void *way, struct fog_buffer *out);

/* Appends a "result" message for each command that has been answered or given up. */
void fog_outbox_results(struct fog_outbox *outbox, json_t *messages);
/* Forgets the commands whose results are among 'messages'. */
void fog_outbox_settle(struct fog_outbox *outbox, const json_t *messages);
