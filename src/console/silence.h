/* Makes an incident of each sensor that has gone silent, or a single one if the broker is to blame, and sends it
 * through the outputs as a sensor would. */
#pragma once

#include "console/data/db.h"
#include "respond/outputs/output.h"

#define FOG_SILENCE_KIND "silent-sensor"
#define FOG_OUTAGE_KIND "broker-outage"
#define FOG_OWN_KINDS FOG_SILENCE_KIND "," FOG_OUTAGE_KIND

struct fog_silence;

/* The records wait for the outputs in a store in 'folder'.  'host' is the console's name, and must outlast it.  'now'
 * is by the steady clock. */
struct fog_silence *fog_silence_open(const char *folder, const char *host, const struct fog_output_settings *outputs,
                                     size_t n_outputs, int64_t now, struct fog_error *err);
void fog_silence_close(struct fog_silence *silence);

/* Opens and closes incidents, as one unit of work.  Call it about once a second.  'broker_problem' may be NULL. */
bool fog_silence_check(struct fog_silence *silence, struct fog_db *db, int64_t now, const char *broker_problem,
                       struct fog_error *err);
