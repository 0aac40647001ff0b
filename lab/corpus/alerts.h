/* What a sensor would report of a trial's packets. */
#pragma once

#include <jansson.h>

#include "corpus/trial.h"

/* Returns {"open": [EVE alerts], "closed": [...]} by the *.model files in 'folder', or for NULL the built-in models.
 * The caller owns it. */
json_t *trial_alerts(const struct trial *trial, const char *folder, struct fog_error *err);
