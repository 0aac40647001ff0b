/* Capture files and pipes as one sequence of frames, merged by time whatever their order.  A file is open only while
 * the timeline passes through it, so any number of rotated files costs what one does.  Within a file, frames keep their
 * order. */
#pragma once

#include <stddef.h>

#include "base/input.h"
#include "traffic/capture/read.h"
#include "traffic/packet.h"

enum {
    FOG_MOST_OVERLAPPING = 900 /* Files that cover the same moment; under the usual limit of 1,024 descriptors. */
};

struct fog_timeline;

/* For inputs of another sort, which are read whole as the timeline opens. */
struct fog_other_reader {
    void *context;
    size_t head_size;
    bool (*matches)(struct fog_cursor head);
    bool (*read)(void *context, struct fog_input *input, struct fog_error *err);
};

/* Checks the start of every input.  'other' may be NULL.  'paths' must outlive the timeline. */
struct fog_timeline *fog_timeline_open(const char *const *paths, size_t count, const struct fog_other_reader *other,
                                       struct fog_error *err);
void fog_timeline_close(struct fog_timeline *timeline);

/* Of all the inputs, the other reader's too. */
struct fog_timeline_traits {
    bool has_pipe, has_packed;
};

struct fog_timeline_traits fog_timeline_traits(const struct fog_timeline *timeline);

/* The frame's bytes are valid until the next call.  The first waits for a pipe as long as it takes, and so never yields
 * FOG_READ_LATER; the second, for 'patience' milliseconds of silence. */
enum fog_read fog_timeline_next(struct fog_timeline *timeline, struct fog_link_frame *frame, struct fog_error *err);
enum fog_read fog_timeline_next_within(struct fog_timeline *timeline, int patience, struct fog_link_frame *frame,
                                       struct fog_error *err);

/* How many frames so far had a stray time, and were given their neighbour's. */
uint64_t fog_timeline_restamped(const struct fog_timeline *timeline);
