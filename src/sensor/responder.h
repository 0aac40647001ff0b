/* What the sensor does about incidents: it asks the blocker, and reports each with what was done. */
#pragma once

#include "detect/detector.h"
#include "respond/blocking/decision.h"
#include "respond/reporter.h"

struct fog_responder {
    struct fog_blocker *blocker;
    struct fog_reporter *reporter;
    const char *host;
    const char *interface; /* Set where all traffic comes from one. */

    uint64_t n_incidents;
    struct fog_delays delays;       /* From an incident's first packet until it opens. */
    int64_t clock_step;             /* By how much the wall clock has been set since the start. */
    struct fog_incident unreported; /* It has opened, and its first offence is about to follow. */
    bool has_unreported;
    struct fog_case {
        uint64_t incident;
        struct fog_decision decision;
    } * cases;
    size_t n_cases, capacity;
};

struct fog_listener fog_responder_listener(struct fog_responder *responder);
/* After each use of the detector. */
void fog_responder_flush(struct fog_responder *responder);
void fog_responder_free(struct fog_responder *responder);
