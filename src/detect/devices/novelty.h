/* Two of the three anomalies: a new kind of service, and talking to the neighbours.  A new address alone is none,
 * because cloud services move all the time. */
#pragma once

#include "detect/devices/suspicion.h"

/* For a device whose profile is learned.  Returns whether the contact is an anomaly, and then fills 'suspicion'. */
bool fog_novelty_judge(const struct fog_baseline *baseline, const struct fog_contact *contact,
                       struct fog_suspicion *suspicion);
