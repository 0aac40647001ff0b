/* The daemon.  One thread runs the sources, the detector and the blocker, and waits for nothing but poll():
 *
 *   sources -> detector -> responder -+-> blocker -> enforcer
 *                                     `-> reporter -> store and outputs, on threads of their own
 */
#pragma once

#include "respond/printer.h"
#include "sensor/config/config.h"

/* Runs until SIGTERM or SIGINT, and reloads on SIGHUP.  It takes over 'config', which was loaded from 'origin' and has
 * passed fog_config_check_for_sensor(). */
bool fog_sensor_run(const struct fog_config_origin *origin, struct fog_config *config, struct fog_printing *printing,
                    struct fog_error *err);
