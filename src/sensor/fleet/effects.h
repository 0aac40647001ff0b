/* What each of a console's commands does, in two steps. */
#pragma once

#include "sensor/parts.h"

/* On any thread: changes 'book', a copy of the sensor's, and writes the files that it then names. */
bool fog_effect_prepare(json_t *command, struct fog_span attached, json_t *book, struct fog_error *err);
/* On the sensor's thread.  After a failure nothing has changed. */
bool fog_effect_apply(struct fog_sensor *sensor, json_t *command, const json_t *book, struct fog_error *err);

/* For a sensor that starts: puts the suppressions and the models of its book into effect. */
void fog_effects_resume(struct fog_sensor *sensor);
