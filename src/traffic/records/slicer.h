/* Cuts long records into slices, and yields those in order of time among the other records.  So a long flow counts as a
 * rate over its duration, as its packets would have, and not as a burst.
 *
 *   in    A: 0 s to 15 s, 300 packets     B: at 7 s
 *   out   A: 0-5 s, 100     A: 5-10 s, 100     B     A: 10-15 s, 100
 */
#pragma once

#include "traffic/record.h"

#define FOG_SLICE (5 * FOG_SECOND)

/* Start from {0}. */
struct fog_slicer {
    struct fog_record *rests; /* What is left of long records: a heap, with the earliest on top. */
    size_t count, capacity;
    int64_t long_steps;
};

/* Gives the next slice and returns whether that was the start of 'coming', which is the earliest complete record that
 * is not yet taken.  'coming' may be NULL while the slicer holds any. */
bool fog_slicer_next(struct fog_slicer *slicer, const struct fog_record *coming, struct fog_record *slice);
void fog_slicer_free(struct fog_slicer *slicer);
