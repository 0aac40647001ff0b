/* The connections that a subject holds open, for slow denial of service.  Part of the load scopes. */
#pragma once

#include "traffic/activity/scope.h"

/* The scope's peaks, and the gauges in its memory that they are the peaks of. */
enum fog_hold { FOG_HELD, FOG_HELD_SILENT, FOG_HELD_WAITING, FOG_HELD_STALLED, FOG_HELD_SECONDS, FOG_N_HOLDS };

enum { FOG_LEAST_HELD = 16 };

struct fog_holding {
    float gauge[FOG_N_HOLDS];
    int64_t updated;
};

void fog_holding_add(struct fog_holding *holding, float *peak, const struct fog_event *event, int64_t now);
/* Brings the peaks up to 'now'.  Returns whether enough is held to look again without waiting for a packet. */
bool fog_holding_goes_on(struct fog_holding *holding, float *peak, int64_t now);
bool fog_holding_has_evidence(const float *peak);
void fog_holding_describe(const struct fog_window *window, struct fog_features *row);
void fog_holding_explain(const float *peak, struct fog_buffer *lines);
