/* Puts the configuration and the models to work, at the start and at each reload. */
#pragma once

#include "sensor/parts.h"

struct fog_models *fog_sensor_load_models(struct fog_config *config, struct fog_error *err);
void fog_sensor_free_models(struct fog_models *models);

struct fog_reporter_settings fog_sensor_reporter_settings(const struct fog_config *config);
void fog_sensor_update_home(struct fog_sensor *sensor);
/* Logs what it watches and how it blocks, after the words of 'lead'. */
void fog_sensor_announce(struct fog_sensor *sensor, const char *lead);

/* After any failure it warns, and all stays as it was. */
void fog_sensor_reload(struct fog_sensor *sensor);
