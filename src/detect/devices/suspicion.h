/* What speaks against a contact.  Evidence is log-odds, so independent signs add up. */
#pragma once

#include "detect/devices/baseline.h"
#include "traffic/activity/scope.h"

#define FOG_ENOUGH_SIGNS 2.2F /* 90% */

struct fog_suspicion {
    float evidence;
    struct fog_tally tally; /* What no earlier suspicion has counted. */
    struct fog_buffer reasons;
};

/* The flow's latest report, or else all of it. */
static inline struct fog_tally fog_tally_of(const struct fog_flow *flow, bool whole)
{
    const struct fog_flow_news *news = &flow->news;
    if (whole || !flow->previous) {
        return (struct fog_tally){.first = flow->first,
                                  .last = flow->last,
                                  .flows = 1,
                                  .packets = (uint32_t)(flow->packets[FOG_CLIENT] + flow->packets[FOG_SERVER]),
                                  .bytes = flow->bytes[FOG_CLIENT] + flow->bytes[FOG_SERVER]};
    }
    return (struct fog_tally){.first = flow->last,
                              .last = flow->last,
                              .packets = news->packets[FOG_CLIENT] + news->packets[FOG_SERVER],
                              .bytes = (uint64_t)news->bytes[FOG_CLIENT] + news->bytes[FOG_SERVER]};
}
