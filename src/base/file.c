#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"
#include "base/input.h"

static int (*opener)(void *context, const char *path, int flags);
static void *opener_context;

void fog_file_set_opener(int (*new_opener)(void *context, const char *path, int flags), void *context)
{
    opener = new_opener;
    opener_context = context;
}

int fog_file_open(const char *path, int flags)
{
    if (fog_host_has_files()) {
        return fog_host->open(fog_host, path);
    }
    return opener ? opener(opener_context, path, flags) : open(path, flags | O_CLOEXEC, 0640);
}

bool fog_file_read(const char *path, size_t most, struct fog_buffer *out, struct fog_error *err)
{
    return fog_file_read_marked(path, "", most, out, err);
}

bool fog_file_read_marked(const char *path, const char *magic, size_t most, struct fog_buffer *out,
                          struct fog_error *err)
{
    struct stat status;
    size_t start = out->size, size = stat(path, &status) == 0 ? (size_t)status.st_size : 0;
    struct fog_input *input = fog_input_open(path, err);
    struct fog_cursor bytes = {.left = 1};
    bool ok = input != NULL;
    while (ok && bytes.left && (ok = fog_input_peek(input, 1, &bytes, err))) {
        fog_buffer_add(out, bytes.next, bytes.left);
        fog_input_skip(input, bytes.left);
        if (memcmp(out->bytes + start, magic, FOG_MIN(out->size - start, strlen(magic))) != 0) {
            break;
        }
        ok = FOG_MAX(out->size, size) <= most || fog_fail_at(err, path, 0, "larger than the limit of %zu bytes", most);
    }
    ok = ok && (!fog_input_cut_short(input) || fog_fail_at(err, path, 0, "the compressed file is cut short"));
    fog_input_close(input);
    return ok;
}

static bool write_and_close(FILE *file, const struct fog_buffer *contents, bool durable)
{
    if (!file) {
        return false;
    }
    bool written = fwrite(contents->bytes, 1, contents->size, file) == contents->size && fflush(file) == 0 &&
                   (!durable || fsync(fileno(file)) == 0);
    return fclose(file) == 0 && written;
}

/* A file that was private stays so, and stays its owner's. */
static FILE *open_draft(const char *draft, const char *original)
{
    unlink(draft); /* Left by a killed process of the same number. */
    FILE *file = fopen(draft, "wxe");
    struct stat status;
    if (file && stat(original, &status) == 0) {
        fchmod(fileno(file), status.st_mode & ACCESSPERMS);
        (void)!fchown(fileno(file), status.st_uid, status.st_gid);
    }
    return file;
}

/* Or a power cut could undo the renaming. */
static void sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static bool replace(const char *path, const struct fog_buffer *contents)
{
    char *linked = realpath(path, NULL);
    struct fog_buffer draft = {0};
    fog_buffer_printf(&draft, "%s.%d.part", linked ? linked : path, getpid());
    bool ok = write_and_close(open_draft(draft.bytes, path), contents, true) &&
              rename(draft.bytes, linked ? linked : path) == 0;
    int cause = errno;
    if (ok) {
        sync_folder(dirname(draft.bytes));
    } else {
        unlink(draft.bytes);
    }
    fog_buffer_free(&draft);
    free(linked);
    errno = cause;
    return ok;
}

static bool is_stream(const char *path)
{
    struct stat status;
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool fog_file_write(const char *path, const struct fog_buffer *contents, struct fog_error *err)
{
    if (fog_host_has_files() && strcmp(path, "-") != 0) {
        return fog_host->write(fog_host, path, contents, err);
    }
    bool ok = strcmp(path, "-") == 0 ? fwrite(contents->bytes, 1, contents->size, fog_stdout()) == contents->size
              : is_stream(path)      ? write_and_close(fopen(path, "we"), contents, false)
                                     : replace(path, contents);
    return ok || fog_fail_at(err, path, 0, "cannot write: %s", strerror(errno));
}

bool fog_file_check_writable(const char *path, struct fog_error *err)
{
    if (!path || is_stream(path)) {
        return true;
    }
    if (fog_host_has_files()) {
        return fog_host->write(fog_host, path, NULL, err);
    }
    struct stat status;
    char *copy = fog_strdup(path);
    int cause = stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? EISDIR : access(dirname(copy), W_OK) ? errno : 0;
    free(copy);
    return !cause || fog_fail_at(err, path, 0, "cannot write: %s", strerror(cause));
}

void fog_file_make_parents(const char *whole_path)
{
    char *path = fog_strdup(whole_path);
    for (char *slash = path; (slash = strchr(slash + 1, '/')) && slash[1];) {
        *slash = '\0';
        mkdir(path, 0755);
        *slash = '/';
    }
    free(path);
}
