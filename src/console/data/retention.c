#include "console/data/retention.h"

#include "base/clock.h"
#include "base/memory.h"

enum { AT_ONCE = 500 };

/* Each step looks first, so that an idle console writes nothing. */
void fog_retention_apply(struct fog_db *db, const struct fog_retention *limits)
{
    json_int_t oldest = (fog_clock_wall() - limits->most_age) / FOG_SECOND;
    json_int_t excess = fog_db_number(db, "SELECT sum(incidents) FROM tallies WHERE step = 86400", "") -
                        (json_int_t)limits->most_records;
    json_int_t too_old =
        fog_db_number(db, "SELECT count(*) FROM (SELECT 1 FROM incidents WHERE mark IS NULL AND stored < ? LIMIT ?)",
                      "Ii", oldest, AT_ONCE);
    if (too_old || excess > 0) {
        fog_db_run(db,
                   "DELETE FROM incidents WHERE number IN"
                   " (SELECT number FROM incidents WHERE mark IS NULL ORDER BY stored LIMIT ?)",
                   "I", FOG_MIN(FOG_MAX(too_old, excess), AT_ONCE));
    }
    if (fog_db_row(db, "SELECT 1 FROM actions WHERE time < ? LIMIT 1", "I", oldest)) {
        fog_db_run(db, "DELETE FROM actions WHERE number IN (SELECT number FROM actions WHERE time < ? LIMIT ?)", "Ii",
                   oldest, AT_ONCE);
    }
    if (fog_db_row(db, "SELECT 1 FROM secrets WHERE expires < unixepoch() LIMIT 1", "")) {
        fog_db_run(db, "DELETE FROM secrets WHERE expires < unixepoch()", "");
    }
}
