/* A live source of traffic, as the sensor's event loop sees it: an interface, a collector, a followed log or a switch.
 * No member blocks.  Times are on the sensor's clock, which never steps, so a source translates the times of its input
 * to it. */
#pragma once

#include <poll.h>

#include "traffic/record.h"

enum { FOG_SOURCE_DESCRIPTORS = 64 };

struct fog_traffic_sink {
    void *context;
    void (*packets)(void *context, const struct fog_packet *packets, size_t count);
    void (*records)(void *context, const struct fog_record *records, size_t count);
};

struct fog_source_totals {
    uint64_t packets, records;
    uint64_t dropped; /* Lost before they could be read. */
    uint64_t skipped; /* Read, but malformed, unsupported or from a stranger. */
};

static inline void fog_source_totals_add(struct fog_source_totals *into, const struct fog_source_totals *from)
{
    into->packets += from->packets;
    into->records += from->records;
    into->dropped += from->dropped;
    into->skipped += from->skipped;
}

struct fog_source_part {
    const char *name;
    struct fog_source_totals totals;
};

/* What run() returns for a source of records.  They come late anyway, so it only has to keep the sensor from stopping
 * before it has caught up. */
static inline int64_t fog_record_source_time(int64_t now, bool is_behind)
{
    return is_behind ? now - FOG_SECOND : now;
}

/* The first member of each kind of source. */
struct fog_source {
    const char *name; /* For messages and metrics: "eth0", "127.0.0.1:2055". */
    struct fog_source_totals totals;
    const struct fog_source_part *parts; /* Optional: messages and metrics then name these. */
    size_t n_parts;

    /* Fills in what to wait for, and returns how many. */
    size_t (*waits)(struct fog_source *source, struct pollfd waits[FOG_SOURCE_DESCRIPTORS]);
    /* Passes on a bounded amount of what is ready.  It is called after every wait, and at least ten times a second.
     * Returns the time up to which it has passed on everything: 'now', unless it is behind. */
    int64_t (*run)(struct fog_source *source, int64_t now, const struct fog_traffic_sink *sink);
    void (*close)(struct fog_source *source);
};
