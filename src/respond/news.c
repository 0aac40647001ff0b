#include "respond/news.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"

enum { BATCH = 32, LARGEST_DEVICES = 8 << 20 };

static int open_in_folder(const struct fog_news *news, const char *name, int flags, struct stat *status)
{
    struct fog_buffer path = {0};
    fog_buffer_printf(&path, "%s/%s", news->folder, name);
    /* The folder is the sensor's, and the reader may be root. */
    int file = open(path.bytes, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    fog_buffer_free(&path);
    if (file >= 0 && (fstat(file, status) != 0 || !S_ISREG(status->st_mode))) {
        close(file);
        errno = EINVAL;
        return -1;
    }
    return file;
}

/* A store that is moved away and made anew is followed. */
static bool open_store(struct fog_news *news, struct fog_error *err)
{
    struct stat status;
    int file = open_in_folder(news, FOG_STORE_FILE, O_PATH, &status); /* Closing any other would drop SQLite's locks. */
    if (file < 0) {
        return fog_fail_at(err, news->folder, 0, "%s",
                           errno == ENOENT   ? "no sensor has kept its state here yet"
                           : errno == EACCES ? "only root and the sensor's user can read it"
                                             : strerror(errno));
    }
    close(file);
    if (news->store && status.st_ino == news->store_inode) {
        return true;
    }
    fog_news_close(news);
    news->store_inode = status.st_ino;
    if (!(news->store = fog_store_join(news->folder, err)) ||
        !fog_store_load_position(news->store, news->reader, 0, &news->delivered.record, err)) {
        fog_news_close(news);
    }
    news->gathered = news->delivered;
    return news->store;
}

bool fog_news_gather_alerts(struct fog_news *news, json_t *messages, struct fog_error *err)
{
    struct fog_stored batch[BATCH];
    size_t count = BATCH;
    if (!open_store(news, err)) {
        return false;
    }
    bool ok = fog_store_read(news->store, news->delivered.record, batch, &count, err);
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(messages, json_pack("{ss so}", "type", "alert", "record", batch[i].record));
        int64_t before = i ? batch[i - 1].number : news->delivered.record;
        news->n_missing += before ? batch[i].number - before - 1 : 0;
        news->gathered.record = batch[i].number;
    }
    return ok;
}

void fog_news_gather_devices(struct fog_news *news, json_t *messages)
{
    struct stat status;
    int descriptor = open_in_folder(news, "devices.json", O_RDONLY, &status);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!file) {
        return;
    }
    news->gathered.devices_time = status.st_mtim.tv_sec * FOG_SECOND + status.st_mtim.tv_nsec;
    if (news->gathered.devices_time != news->delivered.devices_time && status.st_size <= LARGEST_DEVICES) {
        json_t *all = json_loadf(file, 0, NULL);
        json_array_append_new(messages,
                              json_pack("{ss sO}", "type", "devices", "devices", json_object_get(all, "devices")));
        json_decref(all);
    }
    fclose(file);
}

void fog_news_settle(struct fog_news *news, bool is_delivered)
{
    if (is_delivered && news->gathered.record != news->delivered.record) {
        /* On a full disk this fails, which at worst repeats records after a restart. */
        fog_store_save_position(news->store, news->reader, news->gathered.record, &(struct fog_error){0});
    }
    if (is_delivered && news->n_missing) {
        fog_warn("%lld records left the store before the console could get them", (long long)news->n_missing);
    }
    news->delivered = news->gathered = is_delivered ? news->gathered : news->delivered;
    news->n_missing = 0;
}

void fog_news_close(struct fog_news *news)
{
    fog_store_close(news->store);
    news->store = NULL;
}
