/* Appends records to an EVE file, one a line, and follows its name when it is rotated. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/file.h"
#include "respond/outputs/output.h"

static const char *path_of(const struct fog_output_settings *settings)
{
    return settings->to + strlen("file:");
}

static bool check(const struct fog_output_settings *settings, struct fog_error *err)
{
    return *path_of(settings) || fog_fail(err, "a path must follow 'file:'");
}

/* Records are few, so the file is opened for each.  Rotation then needs no signal. */
static void *open_file(const struct fog_output *output, struct fog_error *err)
{
    (void)err;
    return (void *)output;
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
    return is_whole && (fdatasync(descriptor) == 0 || errno == EINVAL /* A pipe or a terminal. */);
}

static enum fog_delivery send_line(void *connection, const json_t *record, const char *text, struct fog_error *err)
{
    (void)record;
    const struct fog_output *output = connection;
    const char *path = path_of(&output->settings);
    int descriptor = fog_file_open(path, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK);
    bool ok =
        (descriptor >= 0 && append(descriptor, text)) || fog_fail_at(err, path, 0, "cannot write: %s", strerror(errno));
    if (descriptor >= 0) {
        close(descriptor);
    }
    return ok ? FOG_DELIVERED : FOG_UNDELIVERED;
}

static void close_file(void *connection)
{
    (void)connection;
}

const struct fog_output_kind fog_file_output = {
    .schemes = "file:",
    .health_every = FOG_HOUR,
    .check = check,
    .open = open_file,
    .send = send_line,
    .close = close_file,
};
