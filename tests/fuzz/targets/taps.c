/* The messages of two capture processes.  A piece leaves out the zeros at its end. */
#include <sys/socket.h>
#include <unistd.h>

#include "base/message.h"
#include "fuzz.h"
#include "traffic/live/interfaces.h"
#include "traffic/live/tap.h"

enum { TAPS = 2, HEADER = offsetof(struct fog_tap_message, packets) };

struct taps {
    int ends[TAPS];
    size_t count;
};

static int start_tap(void *context, const char *name, struct fog_error *err)
{
    static const struct fog_tap_message greeting;
    struct taps *taps = context;
    int ends[2];
    REQUIRE(taps->count < TAPS && fog_message_pair(ends, 1 << 20));
    (void)name, (void)err;
    fog_message_send(taps->ends[taps->count++] = ends[0], &greeting, HEADER, -1, 0);
    return ends[1];
}

static void read_packets(void *context, const struct fog_packet *packets, size_t count)
{
    static struct fog_packet copies[FOG_TAP_BATCH];
    (void)context;
    memcpy(copies, packets, count * sizeof *packets);
}

void fuzz(struct fog_cursor input)
{
    static const char *const names[TAPS] = {"absent0", "absent1"};
    static struct fog_tap_message message;
    struct taps taps = {0};
    struct fog_error err;
    struct fog_source *source =
        fog_interfaces_open(&(struct fog_interface_settings){names, TAPS, false, start_tap, &taps}, &err);
    for (struct fog_cursor piece; next_piece(&input, &piece);) {
        uint8_t tap = fog_cursor_u8(&piece) % TAPS, count = fog_cursor_u8(&piece);
        memset(&message, 0, HEADER + count * sizeof *message.packets);
        fog_cursor_copy(&piece, &message, FOG_MIN(piece.left, sizeof message));
        fog_message_send(taps.ends[tap], &message, HEADER + count * sizeof *message.packets, -1, MSG_DONTWAIT);
        source->run(source, START, &(struct fog_traffic_sink){.packets = read_packets});
    }
    source->close(source);
    for (size_t i = 0; i < TAPS; i++) {
        close(taps.ends[i]);
    }
}
