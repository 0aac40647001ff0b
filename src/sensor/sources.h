/* The sources that the configuration names.  A new kind is one row of the table in sources.c.  Start from {0}. */
#pragma once

#include "respond/metrics.h"
#include "sensor/warden/warden.h"
#include "traffic/source.h"
#include "wire/openflow/switches.h"

enum { FOG_MOST_SOURCES = 32 };

struct fog_sources {
    struct fog_running_source {
        struct fog_source *source;
        struct fog_buffer settings; /* All that it was opened with, so that a reload can tell whether to keep it. */
    } all[FOG_MOST_SOURCES];
    size_t count;
    /* The enforcer shares these, so they last until the end and no reload can move them. */
    struct fog_switches *switches;
    struct fog_buffer switch_addresses;
};

/* Closes those that 'config' no longer has or has changed, and opens those that are missing. */
bool fog_sources_apply(struct fog_sources *sources, const struct fog_config *config, struct fog_warden *warden,
                       struct fog_error *err);
void fog_sources_close(struct fog_sources *sources);

/* 'waits' has room for FOG_SOURCE_DESCRIPTORS for each. */
size_t fog_sources_waits(const struct fog_sources *sources, struct pollfd *waits);
/* Returns the time up to which all have passed on everything. */
int64_t fog_sources_run(const struct fog_sources *sources, int64_t now, const struct fog_traffic_sink *sink);

/* Adds "eth0, eth1". */
void fog_sources_name(const struct fog_sources *sources, struct fog_buffer *out);
struct fog_source_totals fog_sources_totals(const struct fog_sources *sources);
void fog_sources_measure(const struct fog_sources *sources, struct fog_metrics *metrics);
