/* The sensor's end of the way to a console behind a broker, on a thread of its own.  It sends one report at a time, and
 * moves on only when the console's receipt comes.  While none does, it sends nothing but its health. */
#pragma once

#include "sensor/parts.h"

/* The store and 'sensor->orders' are open. */
struct fog_uplink *fog_uplink_start(struct fog_sensor *sensor, struct fog_error *err);
/* Close the errands first.  A console that answers gets a moment to take the last records. */
void fog_uplink_stop(struct fog_uplink *uplink);
