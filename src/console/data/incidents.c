#include "console/data/incidents.h"

#include "base/clock.h"
#include "base/memory.h"
#include "console/data/search.h"
#include "console/data/shape.h"
#include "traffic/address.h"

static bool is_same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* Sites reuse private addresses, and the sources of a crowd are mostly forged, so neither makes a group. */
static const char *outsider_of(const json_t *details)
{
    const char *attacker = json_string_value(json_array_get(json_object_get(details, "attackers"), 0));
    struct fog_address address;
    bool is_outsider = attacker && fog_member_integer(details, "attacker_count") == 1 &&
                       fog_address_parse(attacker, &address) && !fog_address_is_private(&address) &&
                       !is_same(attacker, fog_member_text(json_object_get(details, "device"), "ip"));
    return is_outsider ? attacker : NULL;
}

/* A sensor whose clock is ahead must not keep its incidents at the top of every list. */
static json_int_t new_number(struct fog_db *db, const json_t *details)
{
    json_int_t now = fog_clock_wall() / FOG_SECOND, first = fog_member_seconds(details, "first");
    for (json_int_t start = (first ? FOG_MIN(first, now) : now) * FOG_NUMBERS_A_SECOND;;
         start += FOG_NUMBERS_A_SECOND) {
        json_int_t end = start + FOG_NUMBERS_A_SECOND;
        json_int_t last =
            fog_db_number(db, "SELECT max(number) FROM incidents WHERE number >= ? AND number < ?", "II", start, end);
        if (last + 1 < end) {
            return FOG_MAX(last + 1, start);
        }
    }
}

/* Returns its number, or 0 if the record is out of date. */
static json_int_t store(struct fog_db *db, const char *sensor, const json_t *record)
{
    const char *id = fog_member_text(json_object_get(record, "fogbell"), "id");
    const json_t *alert = fog_db_hold(db, fog_shape(record, "alert")), *details = json_object_get(alert, "fogbell");
    bool is_open = is_same(fog_member_text(details, "state"), "open");
    const json_t *known =
        fog_db_row(db, "SELECT number, is_open FROM incidents WHERE sensor = ? AND id = ?", "ss", sensor, id);
    if (known && is_open && !fog_member_integer(known, "is_open")) {
        return 0;
    }
    json_int_t number = known ? fog_member_integer(known, "number") : new_number(db, details);
    fog_db_run(db,
               "INSERT INTO incidents(number, sensor, id, stored, kind, vertical, severity, is_open, outsider)"
               " VALUES (?1, ?2, ?3, unixepoch(), ifnull(?4, 'unknown'), ifnull(?5, ''), max(1, min(?6, 3)), ?7, ?8)"
               " ON CONFLICT (number) DO UPDATE SET kind = excluded.kind, vertical = excluded.vertical,"
               "  severity = excluded.severity, is_open = ?7, outsider = ?8",
               "Isss?s?Ibs?", number, sensor, id, fog_member_text(details, "kind"),
               fog_member_text(details, "vertical"), fog_member_integer(json_object_get(alert, "alert"), "severity"),
               is_open, outsider_of(details));
    fog_db_run(db, "REPLACE INTO records VALUES (?, ?)", "IO", number, record);
    return number;
}

static void index_anew(struct fog_db *db, json_int_t number)
{
    const json_t *incident = fog_incident_get(db, number);
    if (incident) {
        fog_search_index(db, incident);
    }
}

void fog_incidents_store(struct fog_db *db, const json_t *alerts)
{
    fog_db_lock(db);
    json_int_t *numbers = fog_alloc(json_array_size(alerts), sizeof *numbers);
    for (size_t i = 0; i < json_array_size(alerts); i++) {
        const json_t *alert = json_array_get(alerts, i);
        numbers[i] = store(db, fog_member_text(alert, "sensor"), json_object_get(alert, "record"));
    }
    /* Afterwards, since each statement with a trigger would make the index write out what it has gathered. */
    for (size_t i = 0; i < json_array_size(alerts); i++) {
        index_anew(db, numbers[i]);
    }
    free(numbers);
}

json_t *fog_incident_get(struct fog_db *db, json_int_t number)
{
    json_t *incident = fog_db_row(
        db,
        "SELECT number, sensor, id, kind, nullif(vertical, '') AS vertical, severity,"
        " iif(is_open, 'open', 'closed') AS state, is_waiting AS 'waiting:bool', acknowledged_by,"
        " acknowledged_at AS 'acknowledged_at:time', mark, marked_kind, marked_by, marked_at AS 'marked_at:time',"
        " (SELECT json_object('attacker', address, 'sensors', sensors, 'incidents', incidents) FROM attackers"
        "  WHERE address = outsider AND sensors > 1) AS 'group:json', json AS 'record:json'"
        " FROM incidents JOIN records USING (number) WHERE number = ?",
        "I", number);
    if (incident) {
        json_t *alert = fog_db_hold(db, fog_shape(json_object_get(incident, "record"), "alert"));
        json_object_update_missing(incident, json_object_get(alert, "fogbell"));
        json_object_del(alert, "fogbell");
        json_object_del(alert, "alert");
        json_object_update_missing(incident, alert);
    }
    return incident;
}

json_t *fog_incident_summary(struct fog_db *db, json_int_t number)
{
    json_t *incident = fog_incident_get(db, number);
    json_object_del(incident, "record");
    json_object_del(incident, "evidence");
    json_object_del(incident, "samples");
    return incident;
}

bool fog_incident_acknowledge(struct fog_db *db, json_int_t number, const char *user)
{
    bool has_changed =
        fog_db_row(db,
                   "UPDATE incidents SET acknowledged_by = ?2, acknowledged_at = iif(?2 NOTNULL, unixepoch(), NULL)"
                   " WHERE number = ?1 AND (acknowledged_by ISNULL) != (?2 ISNULL) RETURNING number",
                   "Is?", number, user);
    if (has_changed) {
        index_anew(db, number);
    }
    return has_changed;
}

void fog_incident_mark(struct fog_db *db, json_int_t number, const char *mark, const char *kind, const char *user)
{
    fog_db_run(db,
               "UPDATE incidents SET mark = ?2, marked_kind = ?3, marked_by = ?4,"
               " marked_at = iif(?2 NOTNULL, unixepoch(), NULL) WHERE number = ?1",
               "Is?s?s?", number, mark, kind, mark ? user : NULL);
    index_anew(db, number);
}
