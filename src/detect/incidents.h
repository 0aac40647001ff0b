/* Adds verdicts up to one incident per attack.  Many sources on one victim are one incident, and so is one source on
 * many victims.  A doubtful verdict is kept as a lead, which becomes an incident only if more evidence joins it. */
#pragma once

#include "detect/devices/device.h"
#include "detect/evidence/ranges.h"
#include "detect/kind.h"
#include "detect/verdict.h"
#include "detect/vertical.h"

enum { FOG_MOST_REASONS = 5, FOG_REASON_TEXT = 160, FOG_MOST_SAMPLES = 4 };

struct fog_incident {
    uint64_t id; /* Fixed from the start, and the same whenever the same traffic is scanned. */
    bool is_open;
    struct fog_kind kind;
    struct fog_party attackers, victims;
    struct fog_mac attacker_mac; /* For arp-spoof.  'attackers' then holds the best guess at its address. */
    struct fog_destination destination;
    int64_t first, last;
    uint64_t flows, packets, bytes;
    float confidence;
    struct fog_device_label device;
    char vertical[FOG_VERTICAL_NAME];                /* Empty for none. */
    char reasons[FOG_MOST_REASONS][FOG_REASON_TEXT]; /* Unused ones are empty.  The drivers' lines follow them. */
    struct fog_evidence evidence;                    /* As of its opening, until it closes. */
    struct fog_ranges ranges;
    struct fog_flow_sample samples[FOG_MOST_SAMPLES];
    size_t n_samples;
    /* Each is zero unless all of its verdicts agree. */
    uint32_t network;
    char domain[sizeof((struct fog_dns){0}).domain];
};

typedef void fog_incident_handler(void *context, const struct fog_incident *incident);
typedef bool fog_incident_test(void *context, const struct fog_incident *incident);

/* Only 'closed' is required. */
struct fog_incident_reader {
    void *context;
    fog_incident_handler *opened, *closed;
    /* A verdict has opened or joined 'incident'. */
    void (*joined)(void *context, const struct fog_incident *incident, const struct fog_verdict *verdict);
    /* Comes before those, and also for what is not announced.  Returns the device that the incident is about. */
    struct fog_device_label (*confirmed)(void *context, const struct fog_incident *incident);
};

struct fog_incidents;

struct fog_incidents *fog_incidents_new(const struct fog_incident_reader *reader);
void fog_incidents_free(struct fog_incidents *incidents);

/* They must last until others are given. */
void fog_incidents_set_verticals(struct fog_incidents *incidents, struct fog_verticals verticals);

void fog_incidents_add(struct fog_incidents *incidents, const struct fog_verdict *verdict);
/* Verdicts are explained only when an incident is told of.  Call this before their classifiers are freed. */
void fog_incidents_explain(struct fog_incidents *incidents);
/* Closes now the open ones that 'test' picks.  More of the same is then another incident. */
void fog_incidents_close(struct fog_incidents *incidents, fog_incident_test *test, void *context);
/* Closes those that have been quiet for long enough at 'now'.  INT64_MAX closes all. */
void fog_incidents_advance(struct fog_incidents *incidents, int64_t now);
