#include "base/saver.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/worker.h"

struct fog_saver {
    const char *path;
    struct fog_worker worker;
    struct fog_buffer waiting;
};

static void *keep_saving(void *context)
{
    struct fog_saver *saver = context;
    struct fog_buffer contents = {0};
    for (bool goes_on = true, has_failed = false; goes_on;) {
        goes_on = fog_worker_sleep(&saver->worker, has_failed ? 5 * FOG_SECOND : FOG_DAY);
        pthread_mutex_lock(&saver->worker.lock);
        if (saver->waiting.size) {
            fog_buffer_free(&contents);
            contents = saver->waiting;
            saver->waiting = (struct fog_buffer){0};
        }
        pthread_mutex_unlock(&saver->worker.lock);

        struct fog_error err;
        if (!contents.size || fog_file_write(saver->path, &contents, &err)) {
            contents.size = 0;
        } else if (!has_failed) {
            fog_warn("%s", err.message);
        }
        has_failed = contents.size > 0;
    }
    fog_buffer_free(&contents);
    return NULL;
}

struct fog_saver *fog_saver_new(const char *path)
{
    struct fog_saver *saver = fog_alloc(1, sizeof *saver);
    saver->path = path;
    fog_worker_start(&saver->worker, keep_saving, saver);
    return saver;
}

void fog_saver_free(struct fog_saver *saver)
{
    if (saver) {
        fog_worker_stop(&saver->worker);
        fog_worker_join(&saver->worker);
        free(saver);
    }
}

void fog_saver_put(struct fog_saver *saver, struct fog_buffer *contents)
{
    pthread_mutex_lock(&saver->worker.lock);
    fog_buffer_free(&saver->waiting);
    saver->waiting = *contents;
    pthread_mutex_unlock(&saver->worker.lock);
    fog_worker_wake(&saver->worker);
}
