/* The [fleet] section of a configuration: the broker at which sensors and their console meet. */
#pragma once

#include <stdint.h>

/* A text that is not set is NULL. */
struct fog_fleet_settings {
    const char *broker; /* mqtts://HOST[:PORT][/TOPIC], or mqtt://...  NULL for no fleet. */
    const char *user;   /* By default the sensor's name, or "console". */
    const char *password, *ca_file, *certificate_file, *key_file;

    /* For a sensor. */
    const char *console_key; /* The public key whose commands it obeys. */
    int64_t health_every;
};
