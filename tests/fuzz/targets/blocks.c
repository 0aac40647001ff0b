/* The saved list of blocks, and then the requests that reach the sensor's control socket.  Nothing enforces them. */
#include "fuzz.h"
#include "respond/blocking/requests.h"
#include "sensor/config/schema.h"

void fuzz(struct fog_cursor input)
{
    static struct fog_blocker *blocker;
    struct fog_error err;
    blocker = blocker ? blocker : fog_blocker_open(&fog_config_defaults.blocking, &err);
    blocker->ledger.count = 0;
    struct fog_cursor piece;
    if (next_piece(&input, &piece)) {
        fog_ledger_load(&blocker->ledger, as_file(piece, 0), &err);
    }
    while (next_piece(&input, &piece)) {
        json_t *request = json_loadb((const char *)piece.next, piece.left, 0, NULL);
        json_t *answer = fog_blocker_answer(blocker, request);
        REQUIRE(answer);
        json_decref(answer);
        json_decref(request);
    }
    struct fog_buffer saved = {0};
    fog_ledger_write(&blocker->ledger, &saved);
    blocker->ledger.count = 0;
    REQUIRE(fog_ledger_load(&blocker->ledger, as_file(fog_cursor_over(saved.bytes, saved.size), 0), &err));
    fog_buffer_free(&saved);
}
