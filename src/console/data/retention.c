#include "console/data/retention.h"

#include "base/clock.h"
#include "base/memory.h"

enum { AT_ONCE = 500 };

static void drop_old_incidents(struct fog_db *db, json_int_t oldest)
{
    const json_t *old = fog_db_run(db,
                                   "SELECT number FROM unmarked CROSS JOIN incidents USING (sensor)"
                                   " WHERE mark IS NULL AND stored < ? LIMIT ?",
                                   "Ii", oldest, AT_ONCE);
    if (json_array_size(old)) {
        fog_db_run(db, "DELETE FROM incidents WHERE number IN (SELECT value ->> 'number' FROM json_each(?))", "O", old);
    }
}

/* The sensor that has most gives way, so no sensor can push out another's that are fewer than its own. */
static void drop_excess_incidents(struct fog_db *db, json_int_t most)
{
    json_int_t total = fog_db_number(db, "SELECT sum(incidents) FROM tallies WHERE step = 86400", "");
    for (json_int_t excess = FOG_MIN(total - most, AT_ONCE); excess > 0;) {
        const json_t *largest = fog_db_run(db, "SELECT * FROM unmarked ORDER BY incidents DESC, sensor LIMIT 2", "");
        const json_t *first = json_array_get(largest, 0), *second = json_array_get(largest, 1);
        if (!first) {
            return;
        }
        json_int_t lead = fog_member_integer(first, "incidents") - fog_member_integer(second, "incidents");
        json_int_t count = FOG_MIN(FOG_MAX(lead, 1), excess);
        fog_db_run(db,
                   "DELETE FROM incidents WHERE number IN"
                   " (SELECT number FROM incidents WHERE sensor = ? AND mark IS NULL ORDER BY stored LIMIT ?)",
                   "sI", fog_member_text(first, "sensor"), count);
        excess -= count;
    }
}

/* Each step looks first, so that an idle console writes nothing. */
void fog_retention_apply(struct fog_db *db, const struct fog_retention *limits)
{
    json_int_t oldest = (fog_clock_wall() - limits->most_age) / FOG_SECOND;
    drop_old_incidents(db, oldest);
    drop_excess_incidents(db, (json_int_t)limits->most_records);
    if (fog_db_row(db, "SELECT 1 FROM actions WHERE time < ? LIMIT 1", "I", oldest)) {
        fog_db_run(db, "DELETE FROM actions WHERE number IN (SELECT number FROM actions WHERE time < ? LIMIT ?)", "Ii",
                   oldest, AT_ONCE);
    }
    if (fog_db_row(db, "SELECT 1 FROM secrets WHERE expires < unixepoch() LIMIT 1", "")) {
        fog_db_run(db, "DELETE FROM secrets WHERE expires < unixepoch()", "");
    }
}
