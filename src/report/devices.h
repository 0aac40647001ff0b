/* The result of fog_describe_baseline(), for the terminal. */
#pragma once

#include <jansson.h>

/* A line for each device. */
void fog_print_devices(const json_t *baseline);
/* Each device with what is normal for it. */
void fog_print_profiles(const json_t *baseline);
