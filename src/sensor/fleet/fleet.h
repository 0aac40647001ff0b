/* The sensor's side of its link to consoles:
 *
 *   broker <-> uplink -----+-> orders -> book (on disk)
 *   control socket --------'      `----> effects, as errands on the sensor's thread
 */
#pragma once

#include "sensor/parts.h"

/* Call it once the detector runs.  It puts earlier orders back into effect. */
bool fog_fleet_start(struct fog_sensor *sensor, struct fog_error *err);
/* In each turn of the loop. */
void fog_fleet_run(struct fog_sensor *sensor, bool has_request);
/* Call it once the last records are stored. */
void fog_fleet_stop(struct fog_sensor *sensor);
