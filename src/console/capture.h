/* Lets a scan of files pass for a sensor. */
#pragma once

#include <jansson.h>

#include "detect/scanning.h"

/* Returns the messages that a sensor named after the file at 'path' would have sent, which the caller owns.  A fault in
 * the inputs is a failure only if no incident came before it. */
json_t *fog_capture_messages(const char *path, struct fog_inputs *inputs, const struct fog_models *models,
                             const struct fog_home *home, struct fog_error *err);
