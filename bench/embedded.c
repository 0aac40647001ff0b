/* Scans a capture through the C API, one packet at a call, and prints the alerts. */
#include <stdio.h>

#include "fogbell.h"
#include "traffic/capture/timeline.h"

static void print_alert(void *context, const char *json)
{
    (void)context;
    puts(json);
}

int main(int argc, const char *const *argv)
{
    static struct fogbell_messages messages;
    struct fog_error err = {"Usage: fogbell-embedded CAPTURE"};
    struct fog_timeline *timeline = argc == 2 ? fog_timeline_open(argv + 1, 1, NULL, &err) : NULL;
    struct fogbell_detector *detector = fogbell_detector_new(NULL, 0, "bench", print_alert, NULL, &messages);
    enum fog_read read = FOG_READ_FAILED;
    struct fog_link_frame frame;
    bool ok = timeline && detector;
    while (ok && (read = fog_timeline_next(timeline, &frame, &err)) == FOG_READ_FRAME) {
        ok = fogbell_detector_add_packet(detector, frame.time, frame.link_type, frame.bytes, frame.captured,
                                         frame.on_wire, &messages);
    }
    ok = ok && read == FOG_READ_END && fogbell_detector_finish(detector, &messages);
    if (!ok) {
        fprintf(stderr, "%s\n", messages.error[0] ? messages.error : err.message);
    }
    fogbell_detector_free(detector);
    fog_timeline_close(timeline);
    return !ok;
}
