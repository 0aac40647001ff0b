#include "traffic/records/sorter.h"

#include <errno.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/heap.h"

enum {
    RUN = 1 << 15, /* Records sorted in memory: 4 MB.  The runs share that room while they are merged. */
    LEAST_READ = 8
};

struct run {
    struct fog_record *room, *next, *end; /* What has been read of it. */
    size_t unread, stop;                  /* Places in the file, in records. */
};

struct fog_sorter {
    struct fog_record *records;
    size_t count, capacity;
    int file; /* -1 until it is needed. */
    size_t stored;
    int failure;      /* An errno. */
    struct run *runs; /* A heap. */
    size_t n_runs, share;
};

static const char *folder(void)
{
    const char *named = getenv("TMPDIR");
    return named && *named ? named : "/tmp";
}

struct fog_sorter *fog_sorter_new(void)
{
    struct fog_sorter *sorter = fog_alloc(1, sizeof *sorter);
    sorter->file = -1;
    return sorter;
}

void fog_sorter_free(struct fog_sorter *sorter)
{
    if (sorter) {
        if (sorter->file >= 0) {
            close(sorter->file);
        }
        free(sorter->records);
        free(sorter->runs);
        free(sorter);
    }
}

static int open_temporary(void)
{
    struct fog_buffer path = {0};
    fog_buffer_printf(&path, "%s/fogbell-XXXXXX", folder());
    int file = mkstemp(path.bytes);
    if (file >= 0) {
        unlink(path.bytes);
    }
    fog_buffer_free(&path);
    return file;
}

static void store_run(struct fog_sorter *sorter)
{
    qsort(sorter->records, sorter->count, sizeof *sorter->records, fog_record_compare);
    size_t size = sorter->count * sizeof *sorter->records;
    errno = ENOSPC; /* The cause of a short write. */
    if (!sorter->failure && ((sorter->file < 0 && (sorter->file = open_temporary()) < 0) ||
                             write(sorter->file, sorter->records, size) != (ssize_t)size)) {
        sorter->failure = errno;
    }
    sorter->stored += sorter->count;
    sorter->count = 0;
}

void fog_sorter_add(struct fog_sorter *sorter, const struct fog_record *record)
{
    if (sorter->count == RUN) {
        store_run(sorter);
    }
    sorter->records = fog_grow(sorter->records, &sorter->capacity, sorter->count + 1, sizeof *record);
    sorter->records[sorter->count++] = *record;
}

/* Returns false at the end of the run. */
static bool refill(struct fog_sorter *sorter, struct run *run)
{
    size_t count = FOG_MIN(sorter->share, run->stop - run->unread), size = count * sizeof *run->room;
    if (count && pread(sorter->file, run->room, size, (off_t)(run->unread * sizeof *run->room)) != (ssize_t)size) {
        sorter->failure = EIO;
        return false;
    }
    run->next = run->room;
    run->end = run->room + count;
    run->unread += count;
    return count;
}

static int by_next(const struct run *a, const struct run *b)
{
    return fog_record_compare(a->next, b->next);
}

void fog_sorter_start(struct fog_sorter *sorter)
{
    if (sorter->stored) {
        store_run(sorter);
    }
    size_t n_stored = sorter->failure ? 0 : (sorter->stored + RUN - 1) / RUN;
    sorter->runs = fog_alloc(n_stored + 1, sizeof *sorter->runs);
    if (sorter->count) {
        qsort(sorter->records, sorter->count, sizeof *sorter->records, fog_record_compare);
        sorter->runs[sorter->n_runs++] = (struct run){.next = sorter->records, .end = sorter->records + sorter->count};
    } else if (n_stored) {
        sorter->share = FOG_MAX(RUN / 4 / n_stored, LEAST_READ);
        sorter->records = fog_resize(sorter->records, sorter->share * n_stored, sizeof *sorter->records);
    }
    for (size_t i = 0; i < n_stored; i++) {
        struct run *run = &sorter->runs[sorter->n_runs];
        *run = (struct run){sorter->records + i * sorter->share, .unread = i * RUN,
                            .stop = FOG_MIN((i + 1) * RUN, sorter->stored)};
        if (refill(sorter, run)) {
            sorter->n_runs++;
            FOG_HEAP_RAISE(sorter->runs, sorter->n_runs, by_next);
        }
    }
}

const struct fog_record *fog_sorter_peek(const struct fog_sorter *sorter)
{
    return sorter->n_runs ? sorter->runs->next : NULL;
}

void fog_sorter_skip(struct fog_sorter *sorter)
{
    struct run *top = sorter->runs;
    if (++top->next == top->end && !refill(sorter, top)) {
        *top = sorter->runs[--sorter->n_runs];
    }
    FOG_HEAP_SINK(sorter->runs, sorter->n_runs, by_next);
}

bool fog_sorter_check(const struct fog_sorter *sorter, struct fog_error *err)
{
    return !sorter->failure || fog_fail(err, "cannot sort the logs in %s: %s; set TMPDIR to another folder", folder(),
                                        strerror(sorter->failure));
}
