/* Appends records to an EVE file, one a line, and follows its name when it is rotated. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "respond/outputs/output.h"

/* The file is opened for each batch of records, so rotating it needs no signal. */
struct connection {
    const char *path;
    int descriptor;
};

static const char *path_of(const struct fog_output_settings *settings)
{
    return settings->to + strlen(FOG_FILE_SCHEME);
}

static bool check(const struct fog_output_settings *settings, struct fog_error *err)
{
    return *path_of(settings) || fog_fail(err, "a path must follow 'file:'");
}

static void *open_file(const struct fog_output *output, struct fog_error *err)
{
    (void)err;
    struct connection *file = fog_alloc(1, sizeof *file);
    *file = (struct connection){path_of(&output->settings), -1};
    return file;
}

static bool fail(const struct connection *file, struct fog_error *err)
{
    return fog_fail_at(err, file->path, 0, "cannot write: %s", strerror(errno));
}

/* Leaves no part of a line behind when the disk fills. */
static bool append(int descriptor, const char *text)
{
    struct fog_buffer line = {0};
    fog_buffer_printf(&line, "%s\n", text);
    ssize_t written = write(descriptor, line.bytes, line.size);
    bool is_whole = written == (ssize_t)line.size;
    fog_buffer_free(&line);
    if (!is_whole && written > 0 && ftruncate(descriptor, lseek(descriptor, 0, SEEK_CUR) - written) == 0) {
        errno = ENOSPC;
    }
    return is_whole;
}

static enum fog_delivery send_line(void *connection, const json_t *record, const char *text, struct fog_error *err)
{
    (void)record;
    struct connection *file = connection;
    if (file->descriptor < 0) {
        file->descriptor = fog_file_open(file->path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK);
    }
    bool ok = (file->descriptor >= 0 && append(file->descriptor, text)) || fail(file, err);
    return ok ? FOG_DELIVERED : FOG_UNDELIVERED;
}

static bool sync_file(void *connection, struct fog_error *err)
{
    struct connection *file = connection;
    bool ok = fdatasync(file->descriptor) == 0 || errno == EINVAL /* A pipe or a terminal. */ || fail(file, err);
    close(file->descriptor);
    file->descriptor = -1;
    return ok;
}

static void close_file(void *connection)
{
    close(((struct connection *)connection)->descriptor);
    free(connection);
}

const struct fog_output_kind fog_file_output = {
    .schemes = FOG_FILE_SCHEME,
    .health_every = FOG_HOUR,
    .check = check,
    .open = open_file,
    .send = send_line,
    .confirm = sync_file,
    .close = close_file,
};
