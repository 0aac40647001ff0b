#include "traffic/logs/follower.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "traffic/logs/parser.h"

#define LOOK_PAUSE (FOG_SECOND / 4)
#define LINGER FOG_MINUTE /* For which a writer may go on with a file that was renamed. */
#define BOOKMARK_PAUSE (10 * FOG_MINUTE)

enum { CHUNK = 64 << 10, MOST_CHUNKS_PER_RUN = 16, HEADER_SIZE = 4096, FINGERPRINT_SIZE = 256 };

/* A place in one log.  Inodes are reused and files are truncated, so it also holds a digest of the bytes before it. */
struct place {
    uint64_t inode, offset, fingerprint;
};

struct tail {
    int descriptor; /* -1 while there is no file. */
    struct place place;
    struct fog_buffer unparsed; /* What lies before 'place' of a line that is not yet whole. */
    struct fog_log_parser *parser;
    int64_t last_grew;
};

struct follower {
    struct fog_source source;
    char *path;
    char bookmark_path[sizeof "follow-" + 16];
    struct place bookmark;
    struct tail current, renamed;
    bool is_behind, is_lost;
    int64_t now, next_look, next_bookmark;
    int64_t offset;                      /* From the wall clock to the sensor's. */
    const struct fog_traffic_sink *sink; /* NULL while lines are read only for their header. */
};

static void pass_record(void *context, const struct fog_record *original)
{
    struct follower *follower = context;
    if (!follower->sink) {
        return;
    }
    struct fog_record record = *original;
    int64_t shift = FOG_MIN(follower->offset, follower->now - record.last);
    record.first += shift;
    record.last += shift;
    follower->source.totals.records++;
    follower->sink->records(follower->sink->context, &record, 1);
}

static uint64_t fingerprint_at(int descriptor, uint64_t offset)
{
    char bytes[FINGERPRINT_SIZE];
    size_t size = FOG_MIN(offset, sizeof bytes);
    return size && pread(descriptor, bytes, size, (off_t)(offset - size)) == (ssize_t)size ? fog_hash(bytes, size, 0)
                                                                                           : 0;
}

static void parse(struct follower *follower, struct tail *tail, bool is_last)
{
    struct fog_buffer *text = &tail->unparsed;
    uint64_t refused = fog_log_parser_totals(tail->parser).refused;
    size_t used = fog_log_parse(tail->parser, (struct fog_span){fog_buffer_text(text), text->size}, is_last);
    memmove(text->bytes, text->bytes + used, text->size -= used);
    follower->source.totals.skipped += fog_log_parser_totals(tail->parser).refused - refused;
}

static void end_tail(struct follower *follower, struct tail *tail)
{
    if (tail->descriptor >= 0) {
        if (follower->sink) {
            parse(follower, tail, true);
        }
        close(tail->descriptor);
        fog_log_parser_free(tail->parser);
        fog_buffer_free(&tail->unparsed);
    }
    *tail = (struct tail){.descriptor = -1};
}

static void begin_tail(struct follower *follower, struct tail *tail, int descriptor, uint64_t inode)
{
    *tail = (struct tail){
        descriptor, {.inode = inode}, .parser = fog_log_parser_new(follower->path, pass_record, follower)};
}

/* Returns whether there may be more. */
static bool read_chunk(struct follower *follower, struct tail *tail, size_t size)
{
    ssize_t got = pread(tail->descriptor, fog_buffer_room(&tail->unparsed, size), size, (off_t)tail->place.offset);
    if (got > 0) {
        tail->unparsed.size += got;
        tail->place.offset += got;
        tail->place.fingerprint = fingerprint_at(tail->descriptor, tail->place.offset);
        tail->last_grew = follower->now;
        parse(follower, tail, false);
    }
    return got == (ssize_t)size;
}

static bool read_some(struct follower *follower, struct tail *tail)
{
    if (tail->descriptor < 0) {
        return false;
    }
    if (fingerprint_at(tail->descriptor, tail->place.offset) != tail->place.fingerprint) {
        tail->place = (struct place){.inode = tail->place.inode};
        tail->unparsed.size = 0;
        fog_log_parser_rewind(tail->parser);
    }
    int chunks = 0;
    while (chunks < MOST_CHUNKS_PER_RUN && read_chunk(follower, tail, CHUNK)) {
        chunks++;
    }
    return chunks == MOST_CHUNKS_PER_RUN;
}

static int failure_of_kind(mode_t mode)
{
    if (S_ISREG(mode)) {
        return 0;
    }
    return S_ISDIR(mode) ? EISDIR : ESPIPE;
}

static const char *words_for(int failure)
{
    if (!failure) {
        return "it is not a plain text log; 'fogbell scan' reads captures and compressed logs";
    }
    return failure == ESPIPE ? "it is not a regular file" : strerror(failure);
}

/* Takes up the file that is at the path now, if that is another one.  Returns an errno, or 0. */
static int look(struct follower *follower)
{
    int descriptor = fog_file_open(follower->path, O_RDONLY | O_NONBLOCK);
    struct stat status;
    if (descriptor < 0) {
        return errno;
    }
    int failure = fstat(descriptor, &status) == 0 ? failure_of_kind(status.st_mode) : errno;
    if (failure || (follower->current.descriptor >= 0 && status.st_ino == follower->current.place.inode)) {
        close(descriptor);
        return failure;
    }
    end_tail(follower, &follower->renamed);
    follower->renamed = follower->current;
    follower->renamed.last_grew = follower->now;
    begin_tail(follower, &follower->current, descriptor, status.st_ino);
    return 0;
}

static void save_bookmark(struct follower *follower)
{
    const struct tail *tail = &follower->current;
    struct place place = {tail->place.inode, tail->place.offset - tail->unparsed.size, 0};
    place.fingerprint = fingerprint_at(tail->descriptor, place.offset);
    if (!follower->now || memcmp(&place, &follower->bookmark, sizeof place) == 0) {
        return;
    }
    struct fog_buffer text = {0};
    struct fog_error err;
    fog_buffer_printf(&text, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", place.inode, place.offset, place.fingerprint);
    if (!fog_file_write(follower->bookmark_path, &text, &err)) {
        fog_warn("%s; after a restart, %s will be read again", err.message, follower->path);
    }
    follower->bookmark = place;
    fog_buffer_free(&text);
}

static void go_to_bookmark(struct follower *follower)
{
    struct tail *tail = &follower->current;
    struct place *place = &follower->bookmark;
    char text[80], *rest = text;
    FILE *file = fopen(follower->bookmark_path, "re");
    if (file && fgets(text, sizeof text, file)) {
        place->inode = strtoull(rest, &rest, 10);
        place->offset = strtoull(rest, &rest, 10);
        place->fingerprint = strtoull(rest, &rest, 10);
    }
    if (place->offset && place->inode == tail->place.inode &&
        place->fingerprint == fingerprint_at(tail->descriptor, place->offset)) {
        read_chunk(follower, tail, FOG_MIN(place->offset, HEADER_SIZE));
        fog_log_parser_rewind(tail->parser);
        tail->unparsed.size = 0;
        tail->place = *place;
    }
    if (file) {
        fclose(file);
    }
}

/* A regular file is always ready, so it is waited for only while there is more to read. */
static size_t waits(struct fog_source *source, struct pollfd descriptors[FOG_SOURCE_DESCRIPTORS])
{
    const struct follower *follower = (const struct follower *)source;
    descriptors[0] = (struct pollfd){follower->current.descriptor, .events = POLLIN};
    return follower->is_behind;
}

static int64_t run(struct fog_source *source, int64_t now, const struct fog_traffic_sink *sink)
{
    struct follower *follower = (struct follower *)source;
    if (!follower->now) {
        go_to_bookmark(follower);
    }
    follower->now = now;
    follower->offset = (now - fog_clock_wall()) / FOG_SECOND * FOG_SECOND;
    follower->sink = sink;
    if (now >= follower->next_look && !follower->is_behind) {
        int failure = look(follower);
        if (failure && failure != ENOENT && !follower->is_lost) {
            fog_warn("%s: %s; trying again", follower->path, words_for(failure));
        }
        follower->is_lost = failure && failure != ENOENT;
        follower->next_look = now + LOOK_PAUSE;
    }
    follower->is_behind = read_some(follower, &follower->renamed) || read_some(follower, &follower->current);
    if (now - follower->renamed.last_grew > LINGER) {
        end_tail(follower, &follower->renamed);
    }
    if (now >= follower->next_bookmark) {
        save_bookmark(follower);
        follower->next_bookmark = now + BOOKMARK_PAUSE;
    }
    follower->sink = NULL;
    return fog_record_source_time(now, follower->is_behind);
}

static void close_follower(struct fog_source *source)
{
    struct follower *follower = (struct follower *)source;
    save_bookmark(follower);
    end_tail(follower, &follower->current);
    end_tail(follower, &follower->renamed);
    free(follower->path);
    free(follower);
}

/* A log can start with any line, so only a file that is no text is refused. */
static bool is_text(int descriptor)
{
    char head[FOG_LOG_HEAD];
    ssize_t size = pread(descriptor, head, sizeof head, 0);
    return size <= 0 || !memchr(head, '\0', size);
}

struct fog_source *fog_follower_open(const char *path, struct fog_error *err)
{
    struct follower *follower = fog_alloc(1, sizeof *follower);
    follower->path = fog_strdup(path);
    follower->source = (struct fog_source){.name = follower->path, .waits = waits, .run = run, .close = close_follower};
    follower->current.descriptor = follower->renamed.descriptor = -1;
    int failure = look(follower);
    if (failure == ENOENT) {
        fog_warn("%s does not exist yet; waiting for it", path);
    } else if (failure || !is_text(follower->current.descriptor)) {
        fog_error_set_at(err, path, 0, "cannot follow it: %s", words_for(failure));
        close_follower(&follower->source);
        return NULL;
    }
    snprintf(follower->bookmark_path, sizeof follower->bookmark_path, "follow-%016" PRIx64,
             fog_hash(path, strlen(path), 0));
    return &follower->source;
}
