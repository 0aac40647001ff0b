/* How many packets came when, in a fixed number of steps that grow with the input's length.  Start from {0}. */
#pragma once

#include <jansson.h>
#include <stdint.h>

enum { FOG_VOLUME_STEPS = 256 };

struct fog_volume {
    int64_t first, last, step; /* 'step' is 0 until there is a packet. */
    uint64_t packets[FOG_VOLUME_STEPS];
};

/* What is dated before the first counts with it. */
void fog_volume_add(struct fog_volume *volume, int64_t time, uint64_t packets);
/* {"first", "last", "step_seconds", "packets": [...]}, or NULL if there were none. */
json_t *fog_volume_json(const struct fog_volume *volume);
