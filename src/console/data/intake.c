#include "console/data/intake.h"

#include "base/buffer.h"
#include "console/data/incidents.h"
#include "console/data/shape.h"
#include "traffic/address.h"

/* A metric is a number, or an object with one for each label. */
static double total_of(const json_t *message, const char *name)
{
    json_t *metric = json_object_get(json_object_get(message, "metrics"), name);
    double total = json_number_value(metric);
    for (void *at = json_object_iter(metric); at; at = json_object_iter_next(metric, at)) {
        total += json_number_value(json_object_iter_value(at));
    }
    return FOG_MAX(0, FOG_MIN(total, 1e18));
}

static void take_health(struct fog_db *db, const char *sensor, const json_t *message)
{
    /* A count that has fallen began anew with the sensor. */
    fog_db_run(db,
               "UPDATE sensors SET heard = unixepoch(), version = ?2, every = max(0.1, min(?3, 86400)), packets = ?4,"
               " dropped_at = iif(?5 > 0 AND ?5 IS NOT dropped, unixepoch(), dropped_at), dropped = ?5, way = ?6"
               " WHERE name = ?1",
               "ss?fffs?", sensor, fog_member_text(message, "version"),
               json_number_value(json_object_get(message, "every")),
               total_of(message, "packets_total") + total_of(message, "records_total"),
               total_of(message, "dropped_total"), fog_member_text(message, "way"));
}

static void take_state(struct fog_db *db, const char *sensor, const json_t *message)
{
    const json_t *state = fog_db_hold(db, fog_shape(message, "state"));
    fog_db_run(db,
               "UPDATE sensors SET enforcer = ?2 ->> '$.blocking.enforcer',"
               " paused_until = unixepoch() + min(?2 ->> '$.blocking.paused_seconds', 1e9), models = ?2 -> 'models',"
               " installed = ?2 -> 'installed', refusals = ?2 -> 'refusals' WHERE name = ?1",
               "sO", sensor, state);
    fog_db_run(db, "DELETE FROM blocks WHERE sensor = ?", "s", sensor);
    fog_db_run(db,
               "INSERT INTO blocks SELECT ?1, unixepoch() + CAST(min(value ->> 'seconds_left', 1e9) AS INTEGER),"
               " value ->> 'state', value ->> 'traffic', json_remove(value, '$.seconds_left')"
               " FROM json_each(?2, '$.blocking.blocks') WHERE value ->> 'seconds_left' > 0",
               "sO", sensor, state);
    fog_db_run(db, "DELETE FROM suppressions WHERE sensor = ?", "s", sensor);
    fog_db_run(db,
               "INSERT INTO suppressions SELECT ?1, value ->> 'id', value -> 'pattern'"
               " FROM json_each(?2, '$.suppressions') WHERE value -> 'pattern' NOTNULL",
               "sO", sensor, state);
}

static void take_device(struct fog_db *db, const char *sensor, const json_t *device)
{
    const char *text = fog_member_text(device, "address");
    struct fog_address address = {0};
    struct fog_buffer place = {0};
    for (size_t i = 0, size = text && fog_address_parse(text, &address) ? sizeof address : 0; i < size; i++) {
        fog_buffer_printf(&place, "%02x", address.bytes[i]);
    }
    fog_db_run(db,
               "INSERT INTO devices VALUES (?1, ?2, ?3, ?4 ->> 'state', lower(printf('%s %s %s %s %s %s', ?3,"
               " ?4 ->> 'name', ?4 ->> 'mac', ?4 ->> 'vendor', ?4 ->> 'role',"
               " (SELECT group_concat(value, ' ') FROM json_each(?4, '$.addresses') WHERE value != ?3))), ?4)",
               "sss?O", sensor, fog_buffer_text(&place), text, device);
    fog_buffer_free(&place);
}

static void take_devices(struct fog_db *db, const char *sensor, const json_t *message)
{
    const json_t *devices = json_object_get(fog_db_hold(db, fog_shape(message, "devices")), "devices");
    fog_db_run(db, "DELETE FROM devices WHERE sensor = ?", "s", sensor);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        take_device(db, sensor, json_array_get(devices, i));
    }
}

static void take_result(struct fog_db *db, const char *sensor, const json_t *message)
{
    fog_db_run(db,
               "UPDATE commands SET state = iif(?3 ISNULL, 'done', 'failed'), error = ?3"
               " WHERE sensor = ?1 AND number = ?2 AND state = 'pending'",
               "sIs?", sensor, fog_member_integer(message, "command"), fog_member_text(message, "error"));
}

static const struct {
    const char *type;
    void (*take)(struct fog_db *db, const char *sensor, const json_t *message);
} takers[] = {{"health", take_health}, {"state", take_state}, {"devices", take_devices}, {"result", take_result}};

bool fog_intake(struct fog_db *db, const json_t *messages, struct fog_error *err)
{
    json_t *alerts = fog_db_hold(db, json_array());
    for (size_t i = 0; i < json_array_size(messages); i++) {
        json_t *message = json_array_get(messages, i);
        const char *sensor = fog_member_text(message, "sensor"), *type = fog_member_text(message, "type");
        if (strcmp(type, "result") != 0) { /* That can come for a sensor that was forgotten. */
            fog_db_run(db, "INSERT OR IGNORE INTO sensors(name) VALUES (?)", "s", sensor);
        }
        if (strcmp(type, "alert") == 0) {
            json_array_append(alerts, message);
        }
        for (size_t which = 0; which < FOG_COUNT(takers); which++) {
            if (strcmp(type, takers[which].type) == 0) {
                takers[which].take(db, sensor, message);
            }
        }
    }
    fog_incidents_store(db, alerts);
    return fog_db_end(db, err);
}
