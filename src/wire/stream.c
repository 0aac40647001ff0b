#include "wire/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

/* O_NONBLOCK belongs to an opening, which the shell shares, so this opens it anew. */
void fog_stream_never_wait(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !(S_ISFIFO(status.st_mode) || isatty(descriptor))) {
        return;
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    int own = open(path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (own >= 0) {
        dup2(own, descriptor);
        close(own);
    }
}

bool fog_stream_write(int descriptor, struct fog_span *text, int64_t patience)
{
    /* All but a file may have room for no more than this when poll() says that it has some. */
    size_t most = lseek(descriptor, 0, SEEK_CUR) < 0 ? PIPE_BUF : SIZE_MAX;
    while (text->size) {
        if (poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, (int)(patience / FOG_MILLISECOND)) == 0) {
            errno = EAGAIN;
            return false;
        }
        ssize_t written = write(descriptor, text->bytes, FOG_MIN(text->size, most));
        if (written < 0) {
            return false;
        }
        *text = (struct fog_span){text->bytes + written, text->size - (size_t)written};
    }
    return true;
}
