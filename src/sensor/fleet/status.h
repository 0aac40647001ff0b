/* What a running sensor tells a console of itself: the "health" and "state" messages of console/link/link.h.  Health
 * also has "last", from the book, by which a console learns its commands' results. */
#pragma once

#include "sensor/parts.h"

/* On the sensor's thread.  Returns {"sensor", "stamp", "health", "state"}, which the caller owns.  The stamp changes
 * with the state, and "state" is left out while it is 'known_stamp'. */
json_t *fog_sensor_status(struct fog_sensor *sensor, json_int_t known_stamp);
