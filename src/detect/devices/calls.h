/* The latest calls from each client to each service of each server, to tell their rhythm.  A call is a new connection,
 * or a request after a pause in an open one.  Connections that begin together are one call, and so are retries. */
#pragma once

#include "traffic/activity/scope.h"

enum { FOG_CALLS_KEPT = 12, FOG_BULK = UINT16_MAX /* Sizes go no higher. */ };

struct fog_calls {
    struct fog_slot slot;
    uint64_t key;
    struct fog_tally tally; /* What no suspicion has counted. */
    int64_t first;
    int64_t began, heard; /* Of the running call. */
    uint32_t count;       /* With the running one. */
    uint32_t domain;      /* That DNS had given for the server. */
    uint16_t client_port;
    uint16_t connected; /* A bit for each call that made its own connection; the lowest is the running one's. */
    uint8_t jittered;   /* Goes up with each call that shows a random delay, and down with each that does not. */
    uint8_t signs;      /* That made them a beacon, or 0. */
    bool was_answered;
    bool is_vetted;             /* They are not new for their device. */
    float seconds;              /* That a call takes, on a running average. */
    float gaps[FOG_CALLS_KEPT]; /* From each call to the next. */
    uint16_t payload[2][FOG_CALLS_KEPT + 1];
};

struct fog_rhythm {
    bool is_regular;
    bool is_jittered;  /* The gaps vary far more than the network or the calls themselves could explain. */
    bool is_identical; /* The requests are. */
    bool reconnects;
    float period, shortest, longest; /* Seconds: the median gap, and nearly all the others. */
    uint32_t payload[2];             /* Medians. */
};

void fog_calls_init(struct fog_pool *pool, size_t budget);
/* Counts a report, and returns its calls, or NULL if it has nothing to do with any.  Sets 'is_new_call'. */
struct fog_calls *fog_calls_add(struct fog_pool *pool, const struct fog_flow *flow, bool *is_new_call);
void fog_calls_expect(const struct fog_pool *pool, const struct fog_flow *flow, enum fog_notice notice);

struct fog_rhythm fog_calls_rhythm(const struct fog_calls *calls);
