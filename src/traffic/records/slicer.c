#include "traffic/records/slicer.h"

#include <math.h>

#include "base/heap.h"
#include "base/memory.h"

/* Less than the flow table waits for an open connection. */
#define LONGEST_STEP (10 * FOG_MINUTE)

enum {
    MOST_HELD = 1 << 15, /* Further long records pass whole. */
    MOST_EVEN_SLICES = 1024,
    MOST_LONG_STEPS = 1 << 22, /* 80 years of records over a week long.  Further ones pass whole. */
};

static uint64_t take(uint64_t *rest, double share)
{
    uint64_t part = FOG_MIN((uint64_t)ceil((double)*rest * share), *rest);
    *rest -= part;
    return part;
}

/* The packets are taken to be evenly spaced, and the last one of each side to be at the end. */
static void cut(struct fog_record *rest, struct fog_record *slice)
{
    int64_t duration = rest->last - rest->first;
    int64_t most_packets = (int64_t)FOG_MAX(rest->packets[FOG_SOURCE], rest->packets[FOG_DESTINATION]);
    int64_t length = FOG_MIN(FOG_MAX(FOG_SLICE, duration / MOST_EVEN_SLICES), LONGEST_STEP);
    int64_t spacing = duration / FOG_MAX(most_packets - 1, 1);
    int64_t step = FOG_MIN(FOG_MAX(length, spacing), LONGEST_STEP);

    *slice = *rest;
    slice->last = slice->first + (spacing > length ? 0 : length);
    slice->continues = rest->resumes = true;
    rest->first += step;
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        uint64_t packets = rest->packets[side];
        uint64_t due = (uint64_t)llround((double)(packets - !!packets) * (double)step / (double)duration);
        slice->packets[side] = slice->resumes ? due : FOG_MAX(due, !!packets);
        rest->packets[side] -= slice->packets[side];
        double share = packets ? (double)slice->packets[side] / (double)packets : 0;
        slice->bytes[side] = take(&rest->bytes[side], share);
        slice->payload[side] = take(&rest->payload[side], share);
    }
}

static bool is_long(const struct fog_record *record)
{
    return record->last - record->first > FOG_SLICE + FOG_SLICE / 2;
}

/* One line of a log can claim a year, which is 50,000 slices. */
static bool can_afford(struct fog_slicer *slicer, const struct fog_record *record)
{
    int64_t steps = (record->last - record->first) / LONGEST_STEP;
    return steps <= MOST_EVEN_SLICES || (slicer->long_steps += steps) <= MOST_LONG_STEPS;
}

bool fog_slicer_next(struct fog_slicer *slicer, const struct fog_record *coming, struct fog_record *slice)
{
    if (slicer->count && (!coming || slicer->rests->first <= coming->first)) {
        if (is_long(slicer->rests)) {
            cut(slicer->rests, slice);
        } else {
            *slice = slicer->rests[0];
            slicer->rests[0] = slicer->rests[--slicer->count];
        }
        FOG_HEAP_SINK(slicer->rests, slicer->count, fog_record_compare);
        return false;
    }
    if (is_long(coming) && slicer->count < MOST_HELD && can_afford(slicer, coming)) {
        slicer->rests = fog_grow(slicer->rests, &slicer->capacity, slicer->count + 1, sizeof *coming);
        slicer->rests[slicer->count] = *coming;
        cut(&slicer->rests[slicer->count++], slice);
        FOG_HEAP_RAISE(slicer->rests, slicer->count, fog_record_compare);
    } else {
        *slice = *coming;
    }
    return true;
}

void fog_slicer_free(struct fog_slicer *slicer)
{
    free(slicer->rests);
}
