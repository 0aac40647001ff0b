/* The [fleet] section of a configuration: the broker at which sensors and their console meet. */
#pragma once

#include <stdint.h>

#include "wire/credentials.h"

/* A text that is not set is NULL. */
struct fog_fleet_settings {
    const char *broker;                 /* mqtts://HOST[:PORT][/TOPIC], or mqtt://...  NULL for no fleet. */
    struct fog_credentials credentials; /* The user is by default the sensor's name, or "console". */

    /* For a sensor. */
    const char *console_key; /* The public key whose commands it obeys. */
    int64_t health_every;
};
