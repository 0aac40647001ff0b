/* How the configured memory is shared out. */
#pragma once

#include "sensor/config/config.h"

/* For each interface: an eighth of all, between them. */
static inline size_t fog_memory_for_ring(const struct fog_config *config)
{
    size_t share = (config->megabytes << 20) / 8 / FOG_MAX(config->interfaces.count, 1);
    return FOG_MIN(FOG_MAX(share, 1 << 20), 256 << 20);
}

/* What is left beside the rings, and the programs, models, store and small tables. */
static inline size_t fog_memory_for_detector(const struct fog_config *config)
{
    size_t all = config->megabytes << 20;
    size_t libraries = config->fleet.broker ? 8 << 20 : 0;
    for (size_t i = 0; i < config->n_outputs; i++) {
        libraries = FOG_MAX(libraries, fog_output_kind_of(config->outputs[i].to)->megabytes << 20);
    }
    size_t switches = config->openflow.count ? 4 << 20 : 0;
    size_t fixed =
        (25 << 20) + libraries + switches + config->interfaces.count * (fog_memory_for_ring(config) + (2 << 20));
    return FOG_MAX(all, fixed + (6 << 20)) - fixed;
}
