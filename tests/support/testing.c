#include "support/testing.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_FILES = 1024
};

const char *scratch_file(const void *bytes, size_t size)
{
    static char paths[MOST_FILES][32];
    int fd = memfd_create("scratch", 0);
    assert_in_range(fd, 0, MOST_FILES - 1);
    assert_int_equal(write(fd, bytes, size), size);
    snprintf(paths[fd], sizeof paths[fd], "/proc/self/fd/%d", fd);
    return paths[fd];
}
