/* What a sensor that has been taken over could say to the process that stays root.  Each piece is a call, and also a
 * change of a block.  The firewall is left alone: a change goes only as far as the script for nft. */
#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/message.h"
#include "fuzz.h"
#include "respond/blocking/nft_script.h"
#include "sensor/warden/protocol.h"

enum { MOST_CALLS = 8 };

/* The one file that may be opened, and only to read. */
static const char followed[] = "/dev/null";

static void write_script(struct fog_cursor piece)
{
    struct fog_warden_change change = {0};
    struct fog_error err;
    fog_cursor_copy(&piece, &change, FOG_MIN(piece.left, sizeof change));
    if (!fog_rule_check(&change.rule, &err)) {
        return;
    }
    fog_rule_phrase(&change.rule);
    struct fog_nft_shape shape = fog_nft_shape_of(&change.rule), named;
    REQUIRE(fog_nft_shape_named(shape.name, &named));
    struct fog_buffer script = {0};
    fog_nft_write_table(&script, &(struct fog_nft_table){&shape, 1, .rate = 10});
    fog_nft_write_element(&script, &change.rule, FOG_MIN(change.ends, FOG_YEAR));
    fog_buffer_free(&script);
}

static void check_answer(int socket, const struct fog_warden_call *call)
{
    struct fog_warden_answer answer;
    int descriptor;
    REQUIRE(fog_message_receive(socket, &answer, sizeof answer, &descriptor, MSG_DONTWAIT) == sizeof answer);
    if (descriptor >= 0) {
        REQUIRE(strcmp(call->name, followed) == 0 && (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY);
        close(descriptor);
    }
}

void fuzz(struct fog_cursor input)
{
    static struct fog_warden_call calls[MOST_CALLS];
    int ends[2];
    size_t count = 0;
    REQUIRE(fog_message_pair(ends, 1 << 20));
    for (struct fog_cursor piece; count < MOST_CALLS && next_piece(&input, &piece); count++) {
        write_script(piece);
        memset(&calls[count], 0, sizeof *calls);
        fog_cursor_copy(&piece, &calls[count], FOG_MIN(piece.left, sizeof *calls));
        if (calls[count].verb == FOG_WARDEN_CLEAR) {
            calls[count].verb = FOG_WARDEN_LIST;
        }
        REQUIRE(fog_message_send(ends[0], &calls[count], sizeof *calls, -1, MSG_DONTWAIT));
    }
    shutdown(ends[0], SHUT_WR);
    struct fog_error err;
    struct fog_config_origin origin = {NULL, "/", &(struct fog_override){"--follow", "sources", "follow", followed}, 1};
    fog_warden_serve(&origin, fog_config_load(&origin, false, &err), &(struct fog_account){0}, ends[1], -1);
    for (size_t i = 0; i < count; i++) {
        check_answer(ends[0], &calls[i]);
    }
    close(ends[0]);
    close(ends[1]);
}
