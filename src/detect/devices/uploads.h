/* The third anomaly: a bulk upload.  A profile keeps a sample of the device's hours.  An hour that sends far more than
 * any of them is placed on a self-organising map of that sample.  How far it lies above its best-matching unit is set
 * against how well the map fits the device at all, so an erratic device needs a larger departure than a steady one. */
#pragma once

#include "detect/devices/suspicion.h"

/* Counts a report of a flow with the outside, and learns the hour that it ends, if any. */
void fog_uploads_add(const struct fog_contact *contact);
/* Learns the running hour. */
void fog_uploads_end_hour(struct fog_profile *profile);

/* For a device whose profile is learned.  Returns whether the contact is an anomaly, and then fills 'suspicion'. */
bool fog_uploads_judge(const struct fog_baseline *baseline, const struct fog_contact *contact,
                       struct fog_suspicion *suspicion);

/* The most in any hour that counts as normal at 'minute'. */
float fog_uploads_peak(const struct fog_profile *profile, enum fog_amount volume, uint32_t minute);
