/* Reads one capture file and repairs its stray times, which would otherwise drag the flow table's clock with them.
 *
 *     12:00:01  12:00:02  1970  12:00:03     a stray: it takes the time before it
 *     12:00:01  12:00:02  1970  1970  ...    the clock stepped: left alone
 *     Monday    Monday    Friday  Friday     a quiet week: left alone
 *
 * Only a jump makes it look ahead, so other frames are neither copied nor delayed. */
#pragma once

#include "base/buffer.h"
#include "traffic/capture/file.h"

enum { FOG_STRAY_LOOKAHEAD = 3 };

/* Start from zeros, with 'file' set. */
struct fog_strays {
    struct fog_capture_file *file;
    uint64_t restamped;

    bool started;
    enum fog_read ending;   /* FOG_READ_FRAME, until reading ahead meets the end or a fault. */
    struct fog_error fault; /* Kept until the frames before it are out. */
    int64_t last_time;
    /* A ring of frames that were read ahead, with copies of their bytes. */
    size_t first, count;
    struct fog_link_frame queue[FOG_STRAY_LOOKAHEAD + 1];
    struct fog_buffer copies[FOG_STRAY_LOOKAHEAD + 1];
};

/* As fog_capture_next(). */
enum fog_read fog_strays_next(struct fog_strays *strays, int patience, struct fog_link_frame *frame,
                              struct fog_error *err);
/* Closes the file too. */
void fog_strays_close(struct fog_strays *strays);
