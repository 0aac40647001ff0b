/* From a command as the console gives it (link.h) to the signed one that a sensor takes (sensor/fleet/orders.h). */
#pragma once

#include "wire/fleet/signature.h"

/* Returns the form in which it waits, which the caller owns, or NULL.  '*lifetime' is 0 if it waits for ever. */
json_t *fog_command_check(const json_t *command, int64_t *lifetime, struct fog_error *err);

struct fog_command_label {
    const char *sensor;
    int64_t serial;
    int64_t deadline; /* By the wall clock; 0 for none. */
};

bool fog_command_sign(const json_t *checked, const struct fog_command_label *label, const struct fog_signer *signer,
                      struct fog_buffer *out, struct fog_error *err);
