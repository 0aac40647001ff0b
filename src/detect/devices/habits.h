/* A device's routine calls, known by their service, sizes and period.  So they are still known when their server moves,
 * even where no DNS is in view. */
#pragma once

#include "detect/devices/calls.h"
#include "detect/devices/profile.h"

/* Learns one call.  'period' is 0 where it is not known. */
void fog_habits_learn(const struct fog_contact *contact, const uint32_t payload[2], float period);

/* Whether calls that began at 'first' are an old habit, or have taken the place of one. */
bool fog_habits_explain(const struct fog_contact *contact, const struct fog_rhythm *rhythm, int64_t first);
/* Whether it has long sent bulk on that service. */
bool fog_habits_have_bulk(const struct fog_contact *contact);
