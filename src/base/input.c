#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "base/file.h"

/* Small enough to stay in the processor's cache between the read and the parse. */
enum { WINDOW_SIZE = 256 << 10 };

/* gzip cannot pack more than 1,032 to 1.  Only a zstd file made to waste memory and time goes far past that. */
enum { MOST_RATIO = 2000, ANY_RATIO_UP_TO = 64 << 20 };

struct window {
    uint8_t *bytes;
    size_t start, end, capacity;
};

struct fog_input {
    char *name;
    int fd;
    bool is_file, ended;
    int patience;
    bool out_of_patience;
    struct window plain;
    struct window held; /* What 'plain' was at the last fog_input_hold(). */

    /* NULL for a plain file.  Moves some bytes from 'packed' to 'plain' and updates 'mid_stream'. */
    bool (*unpack)(struct fog_input *input, struct fog_error *err);
    struct window packed;
    bool mid_stream;
    uint64_t n_packed, n_unpacked; /* Bytes so far, of zstd. */
    z_stream gzip;
    ZSTD_DStream *zstd;
};

static struct window window_new(void)
{
    return (struct window){.bytes = fog_resize(NULL, WINDOW_SIZE, 1), .capacity = WINDOW_SIZE};
}

static size_t unread(const struct window *window)
{
    return window->end - window->start;
}

/* Sets '*at_end' when the file has no more. */
static bool read_into(struct fog_input *input, struct window *window, bool *at_end, struct fog_error *err)
{
    struct pollfd source = {.fd = input->fd, .events = POLLIN};
    if (!input->is_file && input->patience != FOG_FOREVER && poll(&source, 1, input->patience) == 0) {
        input->out_of_patience = true;
        return true;
    }
    ssize_t got;
    do {
        got = read(input->fd, window->bytes + window->end, window->capacity - window->end);
    } while (got < 0 && errno == EINTR);
    if (got < 0) {
        return fog_fail_at(err, input->name, 0, "%s", strerror(errno));
    }
    window->end += (size_t)got;
    *at_end = got == 0;
    return true;
}

static bool unpack_gzip(struct fog_input *input, struct fog_error *err)
{
    z_stream *stream = &input->gzip;
    stream->next_in = input->packed.bytes + input->packed.start;
    stream->avail_in = (uInt)unread(&input->packed);
    stream->next_out = input->plain.bytes + input->plain.end;
    stream->avail_out = (uInt)FOG_MIN(input->plain.capacity - input->plain.end, UINT32_MAX);

    int status = inflate(stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        return fog_fail_at(err, input->name, 0, "damaged gzip data: %s", stream->msg ? stream->msg : zError(status));
    }
    input->packed.start = (size_t)(stream->next_in - input->packed.bytes);
    input->plain.end = (size_t)(stream->next_out - input->plain.bytes);
    input->mid_stream = status != Z_STREAM_END;
    if (status == Z_STREAM_END) {
        inflateReset(stream); /* Concatenated files are one gzip file. */
    }
    return true;
}

static bool unpack_zstd(struct fog_input *input, struct fog_error *err)
{
    ZSTD_inBuffer from = {input->packed.bytes, input->packed.end, input->packed.start};
    ZSTD_outBuffer to = {input->plain.bytes, input->plain.capacity, input->plain.end};
    size_t status = ZSTD_decompressStream(input->zstd, &to, &from);
    if (ZSTD_isError(status)) {
        return fog_fail_at(err, input->name, 0, "cannot unpack zstd data: %s", ZSTD_getErrorName(status));
    }
    input->n_packed += from.pos - input->packed.start;
    input->n_unpacked += to.pos - input->plain.end;
    if (input->n_unpacked > ANY_RATIO_UP_TO && input->n_unpacked / MOST_RATIO > input->n_packed) {
        return fog_fail_at(err, input->name, 0,
                           "it unpacks to more than the limit of %d times its size; if that is "
                           "meant, pipe it through zstdcat",
                           MOST_RATIO);
    }
    input->packed.start = from.pos;
    input->plain.end = to.pos;
    input->mid_stream = status != 0;
    return true;
}

static bool fill_unpacked(struct fog_input *input, struct fog_error *err)
{
    size_t had = input->plain.end;
    if ((unread(&input->packed) || input->mid_stream) && !input->unpack(input, err)) {
        return false;
    }
    if (input->plain.end > had || unread(&input->packed)) {
        return true;
    }
    input->packed.start = input->packed.end = 0;
    return read_into(input, &input->packed, &input->ended, err);
}

static bool fill(struct fog_input *input, size_t wanted, struct fog_error *err)
{
    struct window *plain = &input->plain;
    memmove(plain->bytes, plain->bytes + plain->start, unread(plain));
    plain->end -= plain->start;
    plain->start = 0;
    plain->bytes = fog_grow(plain->bytes, &plain->capacity, wanted, 1);

    input->out_of_patience = false;
    while (plain->end < wanted && !input->ended && !input->out_of_patience) {
        if (!(input->unpack ? fill_unpacked(input, err) : read_into(input, plain, &input->ended, err))) {
            return false;
        }
    }
    return true;
}

static bool detect_compression(struct fog_input *input, struct fog_error *err)
{
    struct fog_cursor head;
    if (!fog_input_peek(input, 4, &head, err)) {
        return false;
    }
    uint32_t magic = fog_cursor_le32(&head);
    bool ready = true;
    if ((magic & 0xffffff) == 0x088b1f) {
        input->unpack = unpack_gzip;
        ready = inflateInit2(&input->gzip, 16 + MAX_WBITS) == Z_OK;
    } else if (magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START) {
        input->unpack = unpack_zstd;
        input->zstd = ZSTD_createDStream();
        ready = input->zstd != NULL;
    }
    if (input->unpack) {
        input->packed = input->plain;
        input->plain = window_new();
    }
    return ready || fog_fail_at(err, input->name, 0, "no memory to unpack it");
}

struct fog_input *fog_input_open(const char *path, struct fog_error *err)
{
    bool standard = strcmp(path, "-") == 0;
    int fd = standard ? dup(STDIN_FILENO) : fog_file_open(path, O_RDONLY);
    if (fd < 0) {
        fog_error_set_at(err, path, 0, "%s", strerror(errno));
        return NULL;
    }
    struct fog_input *input = fog_alloc(1, sizeof *input);
    input->name = fog_strdup(standard ? "standard input" : path);
    input->fd = fd;
    struct stat status;
    input->is_file = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    input->plain = window_new();
    if (!detect_compression(input, err)) {
        fog_input_close(input);
        return NULL;
    }
    return input;
}

void fog_input_close(struct fog_input *input)
{
    if (!input) {
        return;
    }
    if (input->unpack == unpack_gzip) {
        inflateEnd(&input->gzip);
    }
    ZSTD_freeDStream(input->zstd);
    close(input->fd);
    free(input->packed.bytes);
    free(input->plain.bytes);
    free(input->held.bytes);
    free(input->name);
    free(input);
}

const char *fog_input_name(const struct fog_input *input)
{
    return input->name;
}

bool fog_input_is_file(const struct fog_input *input)
{
    return input->is_file;
}

bool fog_input_peek(struct fog_input *input, size_t wanted, struct fog_cursor *out, struct fog_error *err)
{
    return fog_input_peek_within(input, wanted, FOG_FOREVER, out, err);
}

bool fog_input_peek_within(struct fog_input *input, size_t wanted, int patience, struct fog_cursor *out,
                           struct fog_error *err)
{
    input->patience = patience;
    if (unread(&input->plain) < wanted && !fill(input, wanted, err)) {
        return false;
    }
    *out = fog_cursor_over(input->plain.bytes + input->plain.start, unread(&input->plain));
    return true;
}

void fog_input_skip(struct fog_input *input, size_t size)
{
    input->plain.start += size;
}

void fog_input_hold(struct fog_input *input)
{
    struct window old = input->plain, *fresh = &input->plain;
    *fresh = (struct window){.bytes = input->held.bytes, .end = unread(&old), .capacity = input->held.capacity};
    input->held = old;
    fresh->bytes = fog_grow(fresh->bytes, &fresh->capacity, old.capacity, 1);
    memcpy(fresh->bytes, old.bytes + old.start, unread(&old));
}

bool fog_input_is_packed(const struct fog_input *input)
{
    return input->unpack;
}

bool fog_input_ended(const struct fog_input *input)
{
    return input->ended;
}

bool fog_input_cut_short(const struct fog_input *input)
{
    return input->ended && input->mid_stream;
}
