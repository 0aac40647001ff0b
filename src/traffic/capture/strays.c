#include "traffic/capture/strays.h"

#include "base/branches.h"
#include "base/clock.h"

#define JUMP (10 * FOG_MINUTE)
#define YEAR (365 * FOG_DAY)

/* Unset clocks start in 1970, and fields of all ones read as 2038 or 2106. */
static bool is_plausible(int64_t time)
{
    return time > 20 * YEAR && time < INT32_MAX * FOG_SECOND;
}

static bool is_suspect(const struct fog_strays *strays, int64_t time)
{
    return strays->started ? llabs(time - strays->last_time) > JUMP : !is_plausible(time);
}

static struct fog_link_frame *queued(struct fog_strays *strays, size_t index)
{
    return &strays->queue[(strays->first + index) % FOG_COUNT(strays->queue)];
}

FOG_RARE static void enqueue(struct fog_strays *strays, const struct fog_link_frame *frame)
{
    struct fog_link_frame *slot = queued(strays, strays->count++);
    struct fog_buffer *copy = &strays->copies[slot - strays->queue];
    copy->size = 0;
    fog_buffer_add(copy, frame->bytes, frame->captured);
    *slot = *frame;
    slot->bytes = (const uint8_t *)copy->bytes;
}

/* The time that the first queued frame should have, judged by the 'ahead' frames after it. */
static int64_t true_time(struct fog_strays *strays, size_t ahead)
{
    int64_t time = queued(strays, 0)->time, before = strays->last_time;
    size_t seen = FOG_MIN(ahead, strays->count - 1);
    if (!strays->started) {
        size_t plausible = 0;
        int64_t after = time;
        for (size_t i = seen; i > 0; i--) {
            if (is_plausible(queued(strays, i)->time)) {
                plausible++;
                after = queued(strays, i)->time;
            }
        }
        return 2 * plausible > seen && llabs(after - time) > YEAR ? after : time;
    }
    for (size_t i = 1; i <= seen; i++) {
        if (llabs(queued(strays, i)->time - before) < llabs(time - before) / 2) {
            return before; /* The clock comes back. */
        }
    }
    bool at_end = seen < ahead;
    return at_end && !is_plausible(time) && is_plausible(before) && llabs(time - before) > YEAR ? before : time;
}

FOG_RARE static enum fog_read next_queued(struct fog_strays *strays, int patience, struct fog_link_frame *frame)
{
    struct fog_link_frame *head = queued(strays, 0);
    if (is_suspect(strays, head->time)) {
        size_t ahead = is_plausible(head->time) ? 1 : FOG_STRAY_LOOKAHEAD;
        while (strays->count <= ahead && strays->ending == FOG_READ_FRAME) {
            enum fog_read read = fog_capture_next(strays->file, patience, frame, &strays->fault);
            if (read == FOG_READ_LATER) {
                return read;
            }
            if (read == FOG_READ_FRAME) {
                enqueue(strays, frame);
            }
            strays->ending = read;
        }
        int64_t time = true_time(strays, ahead);
        strays->restamped += time != head->time;
        head->time = time;
    }
    *frame = *head;
    strays->first++;
    strays->count--;
    return FOG_READ_FRAME;
}

enum fog_read fog_strays_next(struct fog_strays *strays, int patience, struct fog_link_frame *frame,
                              struct fog_error *err)
{
    enum fog_read read = strays->ending;
    if (read == FOG_READ_FAILED) {
        *err = strays->fault;
    } else if (read == FOG_READ_FRAME && !strays->count) {
        read = fog_capture_next(strays->file, patience, frame, err);
        if (read == FOG_READ_FRAME && is_suspect(strays, frame->time)) {
            enqueue(strays, frame);
        }
    }
    if (strays->count) {
        read = next_queued(strays, patience, frame);
    }
    if (read == FOG_READ_FRAME) {
        strays->started = true;
        strays->last_time = frame->time;
    }
    return read;
}

void fog_strays_close(struct fog_strays *strays)
{
    fog_capture_close(strays->file);
    for (size_t i = 0; i < FOG_COUNT(strays->copies); i++) {
        fog_buffer_free(&strays->copies[i]);
    }
    *strays = (struct fog_strays){0};
}
