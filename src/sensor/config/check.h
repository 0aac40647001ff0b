/* The faults in a configuration that only a sensor minds, as far as they show without starting one. */
#pragma once

#include "sensor/config/config.h"

bool fog_config_check_for_sensor(const struct fog_config *config, struct fog_error *err);
