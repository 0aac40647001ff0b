/* What the sensor tells of its own work: metrics, warnings of dropped packets and of drift, and the totals at the end.
 */
#pragma once

#include "sensor/parts.h"

/* Call these two about once a second. */
void fog_sensor_publish_metrics(struct fog_sensor *sensor);
void fog_sensor_warn_of_drops(struct fog_sensor *sensor, int64_t now);

void fog_sensor_tell_totals(const struct fog_sensor *sensor, const struct fog_source_totals *totals);
