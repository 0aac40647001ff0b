#include "traffic/capture/timeline.h"

#include <sys/stat.h>

#include "base/branches.h"
#include "base/host.h"
#include "base/memory.h"
#include "traffic/capture/file.h"
#include "traffic/capture/strays.h"

struct source {
    const char *path;
    struct fog_link_frame frame; /* Its next one.  While the source is closed, only the time is good. */
    struct fog_strays *reader;   /* NULL while it is closed. */
};

struct fog_timeline {
    struct source *sources; /* By the time of their first frames. */
    size_t count;
    size_t begun;
    struct source *heap[FOG_MOST_OVERLAPPING]; /* Those begun and not ended, with the earliest frame on top. */
    size_t heap_size;
    bool top_is_spent;  /* Its frame was handed out. */
    uint64_t restamped; /* In sources that have ended. */
    struct fog_timeline_traits traits;
};

static void close_source(struct source *source)
{
    if (source->reader) {
        fog_strays_close(source->reader);
        free(source->reader);
        source->reader = NULL;
    }
}

FOG_RARE static void end_source(struct fog_timeline *timeline, struct source *source)
{
    fog_capture_warn_if_cut(source->reader->file);
    timeline->restamped += source->reader->restamped;
    close_source(source);
}

/* FOG_READ_FRAME leaves it to the capture reader. */
static enum fog_read offer(const struct fog_other_reader *other, struct fog_input *input, struct fog_error *err)
{
    struct fog_cursor head;
    if (!fog_input_peek(input, 4, &head, err)) {
        return FOG_READ_FAILED;
    }
    if (fog_capture_recognise(head)) {
        return FOG_READ_FRAME; /* Without waiting for more of a slow pipe. */
    }
    if (!fog_input_peek(input, other->head_size, &head, err)) {
        return FOG_READ_FAILED;
    }
    return !other->matches(head)                     ? FOG_READ_FRAME
           : other->read(other->context, input, err) ? FOG_READ_END
                                                     : FOG_READ_FAILED;
}

/* Reads as far as the first frame. */
FOG_RARE static enum fog_read open_source(struct fog_timeline *timeline, struct source *source,
                                          const struct fog_other_reader *other, struct fog_error *err)
{
    struct fog_input *input = fog_input_open(source->path, err);
    if (!input) {
        return FOG_READ_FAILED;
    }
    timeline->traits.has_pipe |= !fog_input_is_file(input);
    timeline->traits.has_packed |= fog_input_is_packed(input);
    enum fog_read read = other ? offer(other, input, err) : FOG_READ_FRAME;
    if (read != FOG_READ_FRAME) {
        fog_input_close(input);
        return read;
    }
    struct fog_capture_file *file = fog_capture_open(input, err);
    if (!file) {
        return FOG_READ_FAILED;
    }
    source->reader = fog_alloc(1, sizeof *source->reader);
    source->reader->file = file;
    read = fog_strays_next(source->reader, FOG_FOREVER, &source->frame, err);
    if (read == FOG_READ_END) {
        end_source(timeline, source);
    }
    return read;
}

static bool can_reopen(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && (fog_host_has_files() || (stat(path, &status) == 0 && S_ISREG(status.st_mode)));
}

/* Ties go by name, so that the order of the arguments changes nothing. */
static int by_first_frame(const void *left, const void *right)
{
    const struct source *a = left, *b = right;
    return a->frame.time != b->frame.time ? (a->frame.time < b->frame.time ? -1 : 1) : strverscmp(a->path, b->path);
}

struct fog_timeline *fog_timeline_open(const char *const *paths, size_t count, const struct fog_other_reader *other,
                                       struct fog_error *err)
{
    struct fog_timeline *timeline = fog_alloc(1, sizeof *timeline);
    timeline->sources = fog_alloc(count, sizeof *timeline->sources);
    for (size_t i = 0; i < count; i++) {
        struct source *source = &timeline->sources[timeline->count++];
        source->path = paths[i];
        enum fog_read read = open_source(timeline, source, other, err);
        if (read == FOG_READ_FAILED) {
            fog_timeline_close(timeline);
            return NULL;
        }
        if (read == FOG_READ_END) {
            timeline->count--;
        } else if (count > 1 && can_reopen(source->path)) {
            close_source(source);
        }
    }
    qsort(timeline->sources, timeline->count, sizeof *timeline->sources, by_first_frame);
    return timeline;
}

void fog_timeline_close(struct fog_timeline *timeline)
{
    if (!timeline) {
        return;
    }
    for (size_t i = 0; i < timeline->count; i++) {
        close_source(&timeline->sources[i]);
    }
    free(timeline->sources);
    free(timeline);
}

struct fog_timeline_traits fog_timeline_traits(const struct fog_timeline *timeline)
{
    return timeline->traits;
}

static bool comes_before(const struct source *a, const struct source *b)
{
    return a->frame.time != b->frame.time ? a->frame.time < b->frame.time : a < b;
}

static void sink_top(struct fog_timeline *timeline)
{
    struct source **heap = timeline->heap, *sinking = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < timeline->heap_size; at = child, child = 2 * at + 1) {
        child += child + 1 < timeline->heap_size && comes_before(heap[child + 1], heap[child]);
        if (!comes_before(heap[child], sinking)) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = sinking;
}

static void add_to_heap(struct fog_timeline *timeline, struct source *source)
{
    size_t at = timeline->heap_size++;
    for (; at > 0 && comes_before(source, timeline->heap[(at - 1) / 2]); at = (at - 1) / 2) {
        timeline->heap[at] = timeline->heap[(at - 1) / 2];
    }
    timeline->heap[at] = source;
}

/* Opens the sources whose time has come. */
static bool begin_due(struct fog_timeline *timeline, struct fog_error *err)
{
    for (; timeline->begun < timeline->count; timeline->begun++) {
        struct source *source = &timeline->sources[timeline->begun];
        if (timeline->heap_size && !comes_before(source, timeline->heap[0])) {
            break;
        }
        if (timeline->heap_size == FOG_MOST_OVERLAPPING) {
            return fog_fail_at(err, source->path, 0,
                               "more than %d inputs cover the same moment; join some with mergecap",
                               FOG_MOST_OVERLAPPING);
        }
        enum fog_read read = source->reader ? FOG_READ_FRAME : open_source(timeline, source, NULL, err);
        if (read == FOG_READ_FAILED) {
            return false;
        }
        if (read == FOG_READ_FRAME) {
            add_to_heap(timeline, source);
        }
    }
    return true;
}

enum fog_read fog_timeline_next_within(struct fog_timeline *timeline, int patience, struct fog_link_frame *frame,
                                       struct fog_error *err)
{
    if (timeline->top_is_spent) {
        struct source *top = timeline->heap[0];
        bool alone = timeline->heap_size == 1 && timeline->begun == timeline->count;
        enum fog_read read = fog_strays_next(top->reader, patience, alone ? frame : &top->frame, err);
        if (read == FOG_READ_END) {
            end_source(timeline, top);
            timeline->heap[0] = timeline->heap[--timeline->heap_size];
        } else if (alone || read != FOG_READ_FRAME) {
            return read;
        }
        sink_top(timeline);
        timeline->top_is_spent = false;
    }
    if (!begin_due(timeline, err)) {
        return FOG_READ_FAILED;
    }
    if (timeline->heap_size == 0) {
        return FOG_READ_END;
    }
    *frame = timeline->heap[0]->frame;
    timeline->top_is_spent = true;
    return FOG_READ_FRAME;
}

enum fog_read fog_timeline_next(struct fog_timeline *timeline, struct fog_link_frame *frame, struct fog_error *err)
{
    return fog_timeline_next_within(timeline, FOG_FOREVER, frame, err);
}

uint64_t fog_timeline_restamped(const struct fog_timeline *timeline)
{
    uint64_t restamped = timeline->restamped;
    for (size_t i = 0; i < timeline->heap_size; i++) {
        restamped += timeline->heap[i]->reader->restamped;
    }
    return restamped;
}
