#include "base/progress.h"

#include <omp.h>

static void (*progress_handler)(const char *what, size_t done, size_t total);

void fog_on_progress(void (*handler)(const char *what, size_t done, size_t total))
{
    progress_handler = handler;
}

void fog_progress(const char *what, size_t done, size_t total)
{
    if (progress_handler && omp_get_level() <= 1 && omp_get_thread_num() == 0) {
        progress_handler(what, done, total);
    }
}
