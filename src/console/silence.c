#include "console/silence.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/memory.h"
#include "console/data/incidents.h"
#include "respond/outputs/courier.h"
#include "respond/store.h"

enum { SIGNATURE = 9000099 };

struct fog_silence {
    struct fog_store *store;
    int64_t started;
    size_t n_couriers;
    struct fog_courier *couriers[];
};

struct fog_silence *fog_silence_open(const char *folder, const char *host, const struct fog_output_settings *outputs,
                                     size_t n_outputs, struct fog_error *err)
{
    struct fog_store *store = fog_store_open(folder, err);
    if (!store) {
        return NULL;
    }
    struct fog_silence *silence = fog_alloc(1, sizeof *silence + n_outputs * sizeof(struct fog_courier *));
    *silence = (struct fog_silence){store, fog_clock_steady(), n_outputs};
    for (size_t i = 0; i < n_outputs; i++) {
        silence->couriers[i] = fog_courier_new(&(struct fog_output){outputs[i], host}, store);
        fog_courier_start(silence->couriers[i]);
    }
    return silence;
}

static void tell_couriers(struct fog_silence *silence, void (*order)(struct fog_courier *courier))
{
    for (size_t i = 0; i < silence->n_couriers; i++) {
        order(silence->couriers[i]);
    }
}

void fog_silence_close(struct fog_silence *silence)
{
    if (silence) {
        tell_couriers(silence, fog_courier_stop);
        tell_couriers(silence, fog_courier_free);
        fog_store_close(silence->store);
        free(silence);
    }
}

/* The id follows from the sensor and the time, so a crash makes a repeat and not a second incident. */
static json_t *opening(const char *sensor, json_int_t heard)
{
    char since[FOG_TIME_TEXT];
    fog_time_text(heard * FOG_SECOND, since);
    /* clang-format off */
    return json_pack("{ss ss ss s{ss si si si ss ss si} s{so ss ss s[] si s[] si ss ss s[o]}}",
        "timestamp", since,
        "event_type", "alert",
        "host", sensor,
        "alert",
            "action", "allowed",
            "gid", 1,
            "signature_id", SIGNATURE,
            "rev", 1,
            "signature", "fogbell: " FOG_SILENCE_KIND,
            "category", "Misc activity",
            "severity", 1,
        "fogbell",
            "id", json_sprintf("%016" PRIx64 "%016llx", fog_hash(sensor, strlen(sensor), 0), heard),
            "state", "open",
            "kind", FOG_SILENCE_KIND,
            "attackers", "attacker_count", 0,
            "victims", "victim_count", 0,
            "first", since,
            "last", since,
            "reasons", json_sprintf("%s has sent nothing since %.10s %.8s UTC", sensor, since, since + 11));
    /* clang-format on */
}

static json_t *closing(const char *sensor, json_int_t heard, bool is_forgotten)
{
    char now[FOG_TIME_TEXT];
    json_t *record = opening(sensor, heard), *details = json_object_get(record, "fogbell");
    json_object_set_new(details, "state", json_string("closed"));
    json_object_set_new(details, "last", json_string(fog_time_text(fog_clock_wall(), now)));
    json_array_append_new(json_object_get(details, "reasons"),
                          json_string(is_forgotten ? "it was then taken off the console" : "it is heard again"));
    return record;
}

/* No sensor could be heard before the console started, so that time does not count. */
static void find_silent(const struct fog_silence *silence, struct fog_db *db, json_t *records)
{
    const json_t *rows = fog_db_run(db,
                                    "SELECT name, heard FROM sensors WHERE name NOT IN (SELECT sensor FROM silences)"
                                    " AND min(unixepoch() - heard, ?) > 3 * every + 2",
                                    "f", fog_seconds(fog_clock_steady() - silence->started));
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *sensor = fog_member_text(json_array_get(rows, i), "name");
        json_int_t heard = fog_member_integer(json_array_get(rows, i), "heard");
        fog_db_run(db, "INSERT INTO silences VALUES (?, ?)", "sI", sensor, heard);
        json_array_append_new(records, opening(sensor, heard));
    }
}

static void find_ended(struct fog_db *db, json_t *records)
{
    const json_t *rows = fog_db_run(db,
                                    "SELECT sensor, since, name FROM silences LEFT JOIN sensors ON name = sensor"
                                    " WHERE heard IS NOT since",
                                    "");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *sensor = fog_member_text(row, "sensor");
        fog_db_run(db, "DELETE FROM silences WHERE sensor = ?", "s", sensor);
        json_array_append_new(records,
                              closing(sensor, fog_member_integer(row, "since"), !fog_member_text(row, "name")));
    }
}

static bool send_out(struct fog_silence *silence, struct fog_db *db, const json_t *records, struct fog_error *err)
{
    json_t *alerts = fog_db_hold(db, json_array());
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        json_array_append_new(alerts,
                              json_pack("{sO sO}", "sensor", json_object_get(record, "host"), "record", record));
    }
    fog_incidents_store(db, alerts);
    bool ok = fog_store_add(silence->store, records, err);
    tell_couriers(silence, fog_courier_wake);
    return ok && fog_store_prune(silence->store, &(struct fog_retention){0}, err);
}

bool fog_silence_check(struct fog_silence *silence, struct fog_db *db, struct fog_error *err)
{
    json_t *records = fog_db_hold(db, json_array());
    find_ended(db, records);
    find_silent(silence, db, records);
    bool is_sent = !json_array_size(records) || send_out(silence, db, records, err);
    if (!is_sent) {
        fog_db_undo(db);
    }
    return fog_db_end(db, err) && is_sent;
}
