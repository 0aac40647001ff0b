/* Regular calls are what devices make all day.  They are a beacon only when they are new for a device whose profile is
 * learned, or suspect in themselves. */
#pragma once

#include "detect/devices/calls.h"
#include "detect/devices/suspicion.h"

/* Which clients call each server regularly, by hash.  Start from zeros. */
struct fog_callers {
    struct {
        uint32_t server, clients;
    } by_server[1 << 12];
};

/* Whether the flow goes where a beacon could: to the outside or to a proxy, and not to a service for housekeeping. */
bool fog_beacon_may_be(const struct fog_flow *flow, const struct fog_home *home);

/* Judges 'calls' when another has begun, and learns them if they are a habit.  Returns whether they are a beacon, and
 * then fills 'suspicion'. */
bool fog_beacon_judge(const struct fog_baseline *baseline, struct fog_callers *callers, struct fog_contact contact,
                      struct fog_calls *calls, const struct fog_rhythm *rhythm, struct fog_suspicion *suspicion);
