/* Puts the configuration and the models to work, at the start and at each reload. */
#pragma once

#include "sensor/parts.h"

/* The configuration's, or in their place those that 'book' has installed.  'book' may be NULL. */
struct fog_models *fog_sensor_load_models(const struct fog_config *config, const json_t *book, struct fog_error *err);
/* Takes them over.  No traffic is lost, and open incidents stay open. */
void fog_sensor_use_models(struct fog_sensor *sensor, struct fog_models *models);
void fog_sensor_free_models(struct fog_models *models);

struct fog_reporter_settings fog_sensor_reporter_settings(const struct fog_config *config);
void fog_sensor_update_home(struct fog_sensor *sensor);
/* Logs what it watches and how it blocks, after the words of 'lead'. */
void fog_sensor_announce(struct fog_sensor *sensor, const char *lead);

/* After any failure it warns, and all stays as it was. */
void fog_sensor_reload(struct fog_sensor *sensor);
