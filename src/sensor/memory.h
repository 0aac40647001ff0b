/* How the configured memory is shared out. */
#pragma once

#include "sensor/config/config.h"

enum {
    FOG_LEAST_TABLES = 2 << 20,
    FOG_PROGRAMS = 10 << 20, /* The code, libraries, models, store and the tables of fixed size. */
    FOG_TAP = 2 << 20,       /* A capturing process, without its ring. */
};

/* For each interface.  Between them they get 8 of 64 MB, and 1 of 16. */
static inline size_t fog_memory_for_ring(const struct fog_config *config)
{
    size_t share = (config->megabytes - 8) / 7 * (1 << 20) / FOG_MAX(config->interfaces.count, 1);
    return FOG_MIN(FOG_MAX(share, 1 << 20), 256 << 20);
}

/* All but the detector's tables. */
static inline size_t fog_memory_fixed(const struct fog_config *config)
{
    size_t libraries = config->fleet.broker ? 8 << 20 : 0;
    for (size_t i = 0; i < config->n_outputs; i++) {
        libraries = FOG_MAX(libraries, fog_output_kind_of(config->outputs[i].to)->megabytes << 20);
    }
    size_t switches = config->openflow.count ? 4 << 20 : 0;
    return FOG_PROGRAMS + libraries + switches + config->interfaces.count * (fog_memory_for_ring(config) + FOG_TAP);
}

/* The tables get half of the rest.  What grows with them takes the other half, up to 24 MB: the ARP rule's hosts, open
 * incidents, and the baseline and list of devices while they are saved. */
static inline size_t fog_memory_for_detector(const struct fog_config *config)
{
    size_t all = config->megabytes << 20, rest = all - FOG_MIN(all, fog_memory_fixed(config));
    return FOG_MAX(rest - FOG_MIN(rest / 2, 24 << 20), FOG_LEAST_TABLES);
}

/* The megabytes that the least tables need. */
static inline size_t fog_memory_needed(const struct fog_config *config)
{
    return (fog_memory_fixed(config) + FOG_LEAST_TABLES * 3 / 2) >> 20;
}
