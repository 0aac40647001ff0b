/* The extremes of each feature over all the rows that an incident was judged by.  With them, one mark on an incident
 * teaches a model about every window of its traffic.  Start from {0}. */
#pragma once

#include "detect/evidence/evidence.h"

enum { FOG_MOST_RANGES = 3 }; /* Guessed passwords, say, and the load on the client and the service. */

struct fog_ranges {
    size_t count;
    struct fog_range {
        unsigned witness, dialect;
        uint64_t missing;                                      /* A bit for each feature that was missing in a row. */
        float low[FOG_MOST_FEATURES], high[FOG_MOST_FEATURES]; /* NaN for one that always was. */
    } items[FOG_MOST_RANGES];
};

void fog_ranges_add(struct fog_ranges *ranges, unsigned witness, unsigned dialect, const float *values, size_t count);
void fog_ranges_merge(struct fog_ranges *into, const struct fog_ranges *from);
/* {rows: {feature: [its least value, its greatest if that differs, null if it was ever missing]}}.  A category is there
 * only if it had one value. */
json_t *fog_ranges_json(const struct fog_ranges *ranges);
