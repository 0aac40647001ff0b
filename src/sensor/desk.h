/* Takes an operator's request about blocks to the running sensor, or carries it out in its place if none runs. */
#pragma once

#include <jansson.h>

#include "sensor/config/config.h"

/* Returns the list of blocks once the enforcer has answered; see respond/blocking/requests.h.  The caller owns it.
 * The process may have given up root afterwards. */
json_t *fog_desk_ask(const struct fog_config_origin *origin, struct fog_config *config, json_t *request,
                     struct fog_error *err);
