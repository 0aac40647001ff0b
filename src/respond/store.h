/* The incident store: a SQLite file in the state folder.  It is a journal of EVE records, numbered in order, with the
 * latest state of each incident and each output's position beside it.  Threads may share a store. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

#define FOG_STORE_FILE "incidents.db"

struct fog_retention {
    uint64_t most_records; /* 0 for 100,000. */
    int64_t most_age;      /* 0 for any. */
};

struct fog_store;

/* Fails on a file that is not a store of ours, or is a newer one.  On a full disk it warns, and each later call tries
 * again. */
struct fog_store *fog_store_open(const char *state_folder, struct fog_error *err);
/* For a reader beside the sensor: it makes no store. */
struct fog_store *fog_store_join(const char *state_folder, struct fog_error *err);
void fog_store_close(struct fog_store *store);

/* Stores an array of alert records, all or none.  On success they are on the disk. */
bool fog_store_add(struct fog_store *store, const json_t *records, struct fog_error *err);
/* Drops the oldest records past the limits, but no open incident's.  Writes nothing if there are none. */
bool fog_store_prune(struct fog_store *store, const struct fog_retention *retention, struct fog_error *err);
/* Appends the latest record of each open incident to the array 'records'. */
bool fog_store_list_open(struct fog_store *store, json_t *records, struct fog_error *err);

struct fog_stored {
    int64_t number;
    bool is_first; /* Of its incident. */
    json_t *record;
};

/* Reads up to '*count' records that follow 'position', and sets '*count'.  The caller owns each 'record'. */
bool fog_store_read(struct fog_store *store, int64_t position, struct fog_stored *out, size_t *count,
                    struct fog_error *err);
/* The number of the newest record that it has seen.  Never waits. */
int64_t fog_store_newest(const struct fog_store *store);

/* A position is the number of the last record that a reader is done with.  A new reader starts at 'first_position'. */
bool fog_store_load_position(struct fog_store *store, const char *reader, int64_t first_position, int64_t *position,
                             struct fog_error *err);
bool fog_store_save_position(struct fog_store *store, const char *reader, int64_t position, struct fog_error *err);
