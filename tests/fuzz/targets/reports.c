/* What a sensor that was taken over may tell the console: each piece is a list of messages.  The database must take
 * whatever the link lets through, since a report that it refuses comes again for ever. */
#include "console/data/incidents.h"
#include "console/data/intake.h"
#include "console/link/way.h"
#include "fuzz.h"

static bool take(void *db, const json_t *messages)
{
    struct fog_error err;
    REQUIRE(fog_intake(db, messages, &err));
    return true;
}

static void check_and_forget(struct fog_db *db)
{
    const json_t *rows = fog_db_run(db, "SELECT number FROM incidents", "");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *incident = fog_incident_get(db, fog_member_integer(json_array_get(rows, i), "number"));
        REQUIRE(strcmp(fog_member_text(incident, "sensor"), "north") == 0);
    }
    fog_db_run(db, "DELETE FROM incidents", "");
    fog_db_run(db, "DELETE FROM sensors", "");
    REQUIRE(!fog_db_row(db, "SELECT 1 FROM tallies UNION SELECT 1 FROM attackers", ""));
    REQUIRE(fog_db_end(db, &(struct fog_error){0}));
}

void fuzz(struct fog_cursor input)
{
    static struct fog_hub hub = {.setup.take = take, .taking = PTHREAD_MUTEX_INITIALIZER};
    struct fog_error err;
    if (!hub.outbox) {
        REQUIRE((hub.setup.context = fog_db_open(in_scratch("console.db"), &err)));
        REQUIRE((hub.outbox = fog_outbox_open(in_scratch("commands.json"), &hub.signer, &err)));
    }
    for (struct fog_cursor piece; next_piece(&input, &piece);) {
        json_t *messages = json_loadb((const char *)piece.next, piece.left, 0, NULL);
        fog_way_deliver(&(struct fog_way){.hub = &hub}, "north", messages);
        json_decref(messages);
    }
    check_and_forget(hub.setup.context);
}
