/* Stores sensors' messages, one a line, in a console's database, as if a link had brought them. */
#include <stdio.h>
#include <stdlib.h>

#include "console/data/intake.h"

enum { BATCH = 5000 };

static bool feed(struct fog_db *db, struct fog_error *err)
{
    json_t *messages = json_array();
    char *line = NULL;
    bool ok = true;
    for (size_t room = 0; ok && getline(&line, &room, stdin) > 0;) {
        json_error_t mistake;
        ok = json_array_append_new(messages, json_loads(line, 0, &mistake)) == 0 || fog_fail(err, "%s", mistake.text);
        if (ok && json_array_size(messages) == BATCH) {
            ok = fog_intake(db, messages, err);
            json_array_clear(messages);
        }
    }
    ok = ok && fog_intake(db, messages, err);
    json_decref(messages);
    free(line);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: fogbell-feed DATABASE <MESSAGES\n", stderr);
        return 2;
    }
    struct fog_error err;
    struct fog_db *db = fog_db_open(argv[1], &err);
    bool ok = db && feed(db, &err);
    fog_db_close(db);
    if (!ok) {
        fprintf(stderr, "fogbell-feed: %s\n", err.message);
    }
    return !ok;
}
