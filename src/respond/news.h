/* What a state folder holds for a console, as the messages of console/link/link.h.  The sensor reads it for a console
 * behind a broker, and a console on the same machine reads it by itself.  Each reader keeps its place in the store. */
#pragma once

#include "respond/store.h"

/* Start from {.folder, .reader}, both of which must outlast it. */
struct fog_news {
    const char *folder;
    const char *reader;

    struct fog_store *store;
    uint64_t store_inode;
    struct fog_news_place {
        int64_t record;       /* The number of the last. */
        int64_t devices_time; /* When their file was written. */
    } delivered, gathered;
    int64_t n_missing; /* Among the gathered records: those that the store had dropped. */
};

/* Each appends to the array 'messages' what has not been delivered: some alerts, oldest first, or the devices. */
bool fog_news_gather_alerts(struct fog_news *news, json_t *messages, struct fog_error *err);
void fog_news_gather_devices(struct fog_news *news, json_t *messages);
/* Call it once the console has stored what was gathered, or has failed to. */
void fog_news_settle(struct fog_news *news, bool is_delivered);
void fog_news_close(struct fog_news *news);
