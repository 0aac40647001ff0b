#include "traffic/records/sorter.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/heap.h"
#include "traffic/records/order.h"

enum {
    RUN = 1 << 15,          /* Records that are sorted in memory: 4 MB. */
    READING_ROOM = 1 << 20, /* Shared by the runs while they are merged. */
    LEAST_READ = 1024,
    WORDS = sizeof(struct fog_record) / sizeof(uint32_t),
    LONGEST_PACKED = sizeof(uint32_t) + sizeof(struct fog_record),
};

/* A run is packed: each record is a mask of the words in which it differs from the one before, and those words. */
_Static_assert(WORDS <= 32, "a bit for each word");

struct run {
    struct fog_record record; /* The latest to be unpacked. */
    struct fog_buffer packed; /* What has been read of the run... */
    size_t unpacked;          /* ...and how much of that is used up. */
    off_t unread, stop;       /* Places in the file. */
};

struct fog_sorter {
    struct fog_record *records;
    size_t count, capacity;
    struct fog_buffer packed;
    int file; /* -1 until it is needed. */
    off_t stored;
    int failure;       /* An errno. */
    struct run **runs; /* A heap, once the adding has ended. */
    size_t n_runs, most_runs, read_size;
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

static void free_run(struct run *run)
{
    fog_buffer_free(&run->packed);
    free(run);
}

void fog_sorter_free(struct fog_sorter *sorter)
{
    if (sorter) {
        if (sorter->file >= 0) {
            close(sorter->file);
        }
        for (size_t i = 0; i < sorter->n_runs; i++) {
            free_run(sorter->runs[i]);
        }
        fog_buffer_free(&sorter->packed);
        free(sorter->records);
        free(sorter->runs);
        free(sorter);
    }
}

static int open_temporary(void)
{
    struct fog_buffer path = {0};
    fog_buffer_printf(&path, "%s/fogbell-XXXXXX", folder());
    int file = mkostemp(path.bytes, O_CLOEXEC);
    if (file >= 0) {
        unlink(path.bytes);
    }
    fog_buffer_free(&path);
    return file;
}

static void pack(const struct fog_record *record, uint32_t previous[WORDS], struct fog_buffer *out)
{
    uint32_t words[WORDS], mask = 0;
    memcpy(words, record, sizeof words);
    for (int i = 0; i < WORDS; i++) {
        mask |= (uint32_t)(words[i] != previous[i]) << i;
    }
    memcpy(previous, words, sizeof words);
    char *to = mempcpy(fog_buffer_room(out, LONGEST_PACKED), &mask, sizeof mask);
    for (; mask; mask &= mask - 1) {
        to = mempcpy(to, &words[__builtin_ctz(mask)], sizeof *words);
    }
    out->size = (size_t)(to - out->bytes);
}

static void unpack(struct run *run)
{
    const char *from = run->packed.bytes + run->unpacked;
    uint32_t mask;
    memcpy(&mask, from, sizeof mask);
    for (from += sizeof mask; mask; mask &= mask - 1, from += sizeof(uint32_t)) {
        memcpy((char *)&run->record + __builtin_ctz(mask) * sizeof(uint32_t), from, sizeof(uint32_t));
    }
    run->unpacked = (size_t)(from - run->packed.bytes);
}

/* Turns the records into a new run, whose bytes are left in 'sorter->packed'. */
static struct run *end_run(struct fog_sorter *sorter)
{
    fog_sort_by_start(sorter->records, sorter->count, sizeof *sorter->records);
    uint32_t previous[WORDS] = {0};
    sorter->packed.size = 0;
    for (size_t i = 0; i < sorter->count; i++) {
        pack(&sorter->records[i], previous, &sorter->packed);
    }
    sorter->count = 0;
    sorter->runs = fog_grow(sorter->runs, &sorter->most_runs, sorter->n_runs + 1, sizeof(struct run *));
    return sorter->runs[sorter->n_runs++] = fog_alloc(1, sizeof(struct run));
}

static void store_run(struct fog_sorter *sorter)
{
    struct run *run = end_run(sorter);
    ssize_t size = (ssize_t)sorter->packed.size;
    run->unread = sorter->stored;
    run->stop = sorter->stored += size;
    errno = ENOSPC; /* The cause of a short write. */
    if (!sorter->failure && ((sorter->file < 0 && (sorter->file = open_temporary()) < 0) ||
                             write(sorter->file, sorter->packed.bytes, (size_t)size) != size)) {
        sorter->failure = errno;
    }
}

void fog_sorter_add(struct fog_sorter *sorter, const struct fog_record *record)
{
    if (sorter->count == RUN) {
        store_run(sorter);
    }
    sorter->records = fog_grow(sorter->records, &sorter->capacity, sorter->count + 1, sizeof *record);
    sorter->records[sorter->count++] = *record;
}

static void read_more(struct fog_sorter *sorter, struct run *run)
{
    struct fog_buffer *packed = &run->packed;
    size_t kept = packed->size - run->unpacked,
           size = FOG_MIN(sorter->read_size - kept, (size_t)(run->stop - run->unread));
    packed->bytes = fog_resize(packed->bytes, sorter->read_size, 1);
    memmove(packed->bytes, packed->bytes + run->unpacked, kept);
    if (pread(sorter->file, packed->bytes + kept, size, run->unread) != (ssize_t)size) {
        sorter->failure = EIO;
    }
    packed->size = kept + size;
    run->unpacked = 0;
    run->unread += (off_t)size;
}

/* Moves on to the run's next record.  At its end, it frees the run and returns false. */
static bool advance(struct fog_sorter *sorter, struct run *run)
{
    if (!sorter->failure && run->unread < run->stop && run->packed.size - run->unpacked < LONGEST_PACKED) {
        read_more(sorter, run);
    }
    if (sorter->failure || run->unpacked == run->packed.size) {
        free_run(run);
        return false;
    }
    unpack(run);
    return true;
}

static int by_record(struct run *const *a, struct run *const *b)
{
    return fog_record_compare(&(*a)->record, &(*b)->record);
}

void fog_sorter_start(struct fog_sorter *sorter)
{
    struct run *last = end_run(sorter); /* This one stays in memory. */
    last->packed = sorter->packed;
    sorter->packed = (struct fog_buffer){0};
    free(sorter->records);
    sorter->records = NULL;

    size_t n_all = sorter->n_runs;
    sorter->read_size = FOG_MAX(READING_ROOM / n_all, LEAST_READ);
    sorter->n_runs = 0;
    for (size_t i = 0; i < n_all; i++) {
        if (advance(sorter, sorter->runs[i])) {
            sorter->runs[sorter->n_runs++] = sorter->runs[i];
            FOG_HEAP_RAISE(sorter->runs, sorter->n_runs, by_record);
        }
    }
}

const struct fog_record *fog_sorter_peek(const struct fog_sorter *sorter)
{
    return sorter->n_runs ? &sorter->runs[0]->record : NULL;
}

void fog_sorter_skip(struct fog_sorter *sorter)
{
    if (!advance(sorter, sorter->runs[0])) {
        sorter->runs[0] = sorter->runs[--sorter->n_runs];
    }
    FOG_HEAP_SINK(sorter->runs, sorter->n_runs, by_record);
}

bool fog_sorter_check(const struct fog_sorter *sorter, struct fog_error *err)
{
    return !sorter->failure || fog_fail(err, "cannot sort the logs in %s: %s; set TMPDIR to another folder", folder(),
                                        strerror(sorter->failure));
}
