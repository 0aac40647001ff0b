/* Takes incidents from the capture thread to the store, and from there to each output:
 *
 *   fog_reporter_add() -> queue -> the keeper's thread -> store -> a thread for each output, and the printer's
 *
 * Call it from one thread.  Only opening and closing wait for a disk or a network. */
#pragma once

#include "respond/eve.h"
#include "respond/metrics.h"
#include "respond/outputs/output.h"
#include "respond/pattern.h"
#include "respond/printer.h"
#include "respond/suppression.h"

/* The reporter copies what it needs.  Zero is the default of each member. */
struct fog_reporter_settings {
    struct fog_retention retention;
    const struct fog_output_settings *outputs;
    size_t n_outputs;
    const struct fog_suppression *suppressions;
    size_t n_suppressions;
};

struct fog_reporter_setup {
    const char *state_folder; /* It exists, and no other sensor runs in it. */
    const char *host;
    struct fog_anonymizer *anonymizer; /* Optional.  Every record passes through it before it is stored. */
    const char *metrics_address;       /* "PORT" on loopback or "ADDR:PORT", for Prometheus; NULL for none. */
    /* A record is printed once it is stored, or has failed to be.  So what was printed is in the store after a crash.
     */
    struct fog_printing *printing;
};

struct fog_reporter;

/* Block the signals first, since the metrics server starts a thread.  Closes the incidents that a crash left open. */
struct fog_reporter *fog_reporter_open(const struct fog_reporter_setup *setup,
                                       const struct fog_reporter_settings *settings, struct fog_error *err);
/* Stores what is queued, and gives each working output a few seconds to deliver it. */
void fog_reporter_close(struct fog_reporter *reporter);
/* The outputs must have passed fog_output_check().  Each keeps its position, by name. */
void fog_reporter_reload(struct fog_reporter *reporter, const struct fog_reporter_settings *settings);

/* Takes over 'patterns', which it suppresses from now on, in place of any earlier ones. */
void fog_reporter_set_patterns(struct fog_reporter *reporter, struct fog_pattern *patterns, size_t count);

/* Takes over 'record', the EVE alert of 'incident' as it opens or closes, and counts it if it is suppressed.  An
 * incident that is reported open is always reported closed.  'incident' is NULL for fog_test_alert(). */
void fog_reporter_add(struct fog_reporter *reporter, const struct fog_incident *incident, json_t *record);

enum fog_quiet {
    FOG_LOUD,    /* No suppression hides it. */
    FOG_QUIET,   /* It is expected traffic, so do not block it. */
    FOG_OVERDUE, /* Its opening was suppressed and no longer would be: add that again. */
};
enum fog_quiet fog_reporter_quiet(const struct fog_reporter *reporter, const struct fog_incident *incident);

/* Takes over the sensor's metrics, adds its own, and uses them for scrapes and health records until the next call.
 * Call it about once a second. */
void fog_reporter_publish(struct fog_reporter *reporter, struct fog_metrics *metrics);
