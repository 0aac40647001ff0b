#include "base/embedded.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void fog_embedded_put_away(const struct fog_embedded_file *file)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    const char *start = file->start + -(uintptr_t)file->start % page, *end = file->end - (uintptr_t)file->end % page;
    if (start < end) {
        madvise((void *)start, (size_t)(end - start), MADV_DONTNEED);
    }
}
