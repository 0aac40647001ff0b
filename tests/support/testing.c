#include "support/testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_FILES = 1024 };

const char *scratch_file(const void *bytes, size_t size)
{
    static char paths[MOST_FILES][32];
    int fd = memfd_create("scratch", 0);
    assert_in_range(fd, 0, MOST_FILES - 1);
    assert_int_equal(write(fd, bytes, size), size);
    snprintf(paths[fd], sizeof paths[fd], "/proc/self/fd/%d", fd);
    return paths[fd];
}

const char *need_data(void)
{
    const char *given = getenv("FOGBELL_DATA"), *folder = given ? given : USUAL_DATA;
    if (access(folder, R_OK) != 0) {
        print_message("no public data at %s: set FOGBELL_DATA\n", folder);
        assert_null(getenv("CI"));
        skip();
    }
    return folder;
}
