#include "console/silence.h"

#include <inttypes.h>

#include "base/hash.h"
#include "base/memory.h"
#include "console/data/incidents.h"
#include "respond/outputs/courier.h"
#include "respond/store.h"

/* Trouble with the broker is an outage once it has lasted so long, and over once there has been none for so long.  That
 * spares a restart, makes one incident of a broker that comes and goes, and gives sensors the time to connect again. */
#define SETTLING (20 * FOG_SECOND)

enum {
    SILENCE_SIGNATURE = 9000099,
    OUTAGE_SIGNATURE = 9000098,
    LEAST_SILENCE_THROUGH_BROKER = 35 /* s.  A broker that hangs must be found out first. */
};

struct fog_silence {
    struct fog_store *store;
    const char *host;
    int64_t started;
    int64_t trouble_began, trouble_seen; /* With the broker. */
    size_t n_couriers;
    struct fog_courier *couriers[];
};

struct fog_silence *fog_silence_open(const char *folder, const char *host, const struct fog_output_settings *outputs,
                                     size_t n_outputs, int64_t now, struct fog_error *err)
{
    struct fog_store *store = fog_store_open(folder, err);
    if (!store) {
        return NULL;
    }
    struct fog_silence *silence = fog_alloc(1, sizeof *silence + n_outputs * sizeof(struct fog_courier *));
    *silence = (struct fog_silence){store, host, now, now, now, n_outputs};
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

/* Takes over 'reasons'.  The id follows from the host and the time, so a crash makes a repeat and not a second
 * incident. */
static json_t *opening(const char *kind, int signature, const char *host, json_int_t began, json_t *reasons)
{
    char since[FOG_TIME_TEXT];
    fog_time_text(began * FOG_SECOND, since);
    /* clang-format off */
    return json_pack("{ss ss ss s{ss si si si ss+ ss si} s{so ss ss s[] si s[] si ss ss so}}",
        "timestamp", since,
        "event_type", "alert",
        "host", host,
        "alert",
            "action", "allowed",
            "gid", 1,
            "signature_id", signature,
            "rev", 1,
            "signature", "fogbell: ", kind,
            "category", "Misc activity",
            "severity", 1,
        "fogbell",
            "id", json_sprintf("%016" PRIx64 "%016llx", fog_hash(host, strlen(host), 0), began),
            "state", "open",
            "kind", kind,
            "attackers", "attacker_count", 0,
            "victims", "victim_count", 0,
            "first", since,
            "last", since,
            "reasons", reasons);
    /* clang-format on */
}

/* Turns an opening record into its closing. */
static json_t *closed(json_t *record, const char *reason)
{
    char now[FOG_TIME_TEXT];
    json_t *details = json_object_get(record, "fogbell");
    json_object_set_new(details, "state", json_string("closed"));
    json_object_set_new(details, "last", json_string(fog_time_text(fog_clock_wall(), now)));
    json_array_append_new(json_object_get(details, "reasons"), json_string(reason));
    return record;
}

static json_t *silence_of(const char *sensor, json_int_t heard)
{
    char since[FOG_TIME_TEXT];
    fog_time_text(heard * FOG_SECOND, since);
    json_t *reason = json_sprintf("%s has sent nothing since %.10s %.8s UTC", sensor, since, since + 11);
    return opening(FOG_SILENCE_KIND, SILENCE_SIGNATURE, sensor, heard, json_pack("[o]", reason));
}

static bool is_broker_settled(const struct fog_silence *silence, int64_t now)
{
    return now - silence->trouble_seen >= SETTLING;
}

static void follow_broker(struct fog_silence *silence, struct fog_db *db, int64_t now, const char *problem,
                          json_t *records)
{
    if (problem) {
        silence->trouble_began = is_broker_settled(silence, now) ? now : silence->trouble_began;
        silence->trouble_seen = now;
    }
    int64_t lasted = now - silence->trouble_began;
    json_t *outage = fog_db_row(db, "SELECT value AS ':merge' FROM facts WHERE name = 'outage'", "");
    if (!outage && problem && lasted >= SETTLING) {
        json_t *record =
            opening(FOG_OUTAGE_KIND, OUTAGE_SIGNATURE, silence->host, (fog_clock_wall() - lasted) / FOG_SECOND,
                    json_pack("[sss]", "the console cannot use the broker, so it hears none of the fleet", problem,
                              "sensors go on detecting and blocking, and their incidents wait in their stores"));
        fog_db_run(db, "INSERT INTO facts VALUES ('outage', ?)", "O", record);
        json_array_append_new(records, record);
    } else if (outage && is_broker_settled(silence, now)) {
        fog_db_run(db, "DELETE FROM facts WHERE name = 'outage'", "");
        json_array_append(records, closed(outage, "the broker works again"));
    }
}

/* No sensor could be heard before the console started, so that time does not count. */
static void find_silent(const struct fog_silence *silence, struct fog_db *db, int64_t now, json_t *records)
{
    const json_t *rows = fog_db_run(db,
                                    "SELECT name, heard FROM sensors WHERE name NOT IN (SELECT sensor FROM silences)"
                                    " AND (? OR way IS NOT 'broker')"
                                    " AND min(unixepoch() - heard, ?) > max(3 * every + 2, iif(way = 'broker', ?, 0))",
                                    "bfi", is_broker_settled(silence, now), fog_seconds(now - silence->started),
                                    LEAST_SILENCE_THROUGH_BROKER);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *sensor = fog_member_text(json_array_get(rows, i), "name");
        json_int_t heard = fog_member_integer(json_array_get(rows, i), "heard");
        fog_db_run(db, "INSERT INTO silences VALUES (?, ?)", "sI", sensor, heard);
        json_array_append_new(records, silence_of(sensor, heard));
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
        const char *reason = fog_member_text(row, "name") ? "it is heard again" : "it was then taken off the console";
        fog_db_run(db, "DELETE FROM silences WHERE sensor = ?", "s", sensor);
        json_array_append_new(records, closed(silence_of(sensor, fog_member_integer(row, "since")), reason));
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

bool fog_silence_check(struct fog_silence *silence, struct fog_db *db, int64_t now, const char *broker_problem,
                       struct fog_error *err)
{
    json_t *records = fog_db_hold(db, json_array());
    follow_broker(silence, db, now, broker_problem, records);
    find_ended(db, records);
    find_silent(silence, db, now, records);
    bool is_sent = !json_array_size(records) || send_out(silence, db, records, err);
    if (!is_sent) {
        fog_db_undo(db);
    }
    return fog_db_end(db, err) && is_sent;
}
