/* Proves the way to each output. */
#pragma once

#include "sensor/config/config.h"

/* Sends 'record' to each with the rights that the sensor has, and logs how that went.  It can run beside a sensor.  The
 * process has given up root afterwards. */
bool fog_try_outputs(const struct fog_config_origin *origin, struct fog_config *config, const json_t *record,
                     struct fog_error *err);
