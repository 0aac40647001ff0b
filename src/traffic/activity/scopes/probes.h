/* What the two scan scopes share.  A probe is a flow that got no answer or carried nothing. */
#pragma once

#include "traffic/activity/scope.h"

/* The first sums of both scopes. */
enum fog_probe_sum {
    FOG_PROBES,
    FOG_PROBES_FAILED,
    FOG_PROBES_REFUSED,
    FOG_PROBES_STRAY,
    FOG_PROBES_BARE,
    FOG_PROBES_FAMILIAR,
    FOG_PROBES_IN_ORDER,
    FOG_PROBES_SAME_SIZE,
    FOG_PROBE_PACKETS,
    FOG_PROBE_PAYLOAD,
    FOG_OTHER_FLOWS,
    FOG_N_PROBE_SUMS,
};

struct fog_probe_memory {
    uint32_t place; /* The port or address of the last probe. */
    uint32_t size;
};

enum fog_concern fog_probes_concern(const struct fog_event *event);
/* 'place' is the port or address that the flow went to. */
enum fog_standing fog_probes_add(const struct fog_window *window, const struct fog_event *event, uint32_t place);
void fog_probes_describe(const struct fog_window *window, struct fog_features *row);
/* Says how the probes fared. */
void fog_probes_explain(const struct fog_window *window, struct fog_buffer *lines);

/* The distinct ports or hosts that were probed, which the scope keeps in 'sketch'. */
static inline float fog_probes_count(const struct fog_window *window, size_t sketch)
{
    return fog_sketch_count(&window->sketch[sketch], window->sum[FOG_PROBES]);
}

/* Most windows have too few probes to be worth counting. */
static inline bool fog_probes_reach(const struct fog_window *window, size_t sketch, float least)
{
    return window->sum[FOG_PROBES] >= least && fog_probes_count(window, sketch) >= least;
}

static inline bool fog_event_is_new_probe(const struct fog_event *event)
{
    return event->is_new && event->flow->facts & FOG_FLOW_WASTED;
}
