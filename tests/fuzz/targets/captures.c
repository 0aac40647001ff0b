/* One or two files as `scan` reads them: pcap, pcapng or a log, perhaps compressed. */
#include "fuzz.h"
#include "traffic/inputs.h"

/* One line of a log can stand for a year of slices. */
enum { MOST_BATCHES = 4 };

void fuzz(struct fog_cursor input)
{
    const char *paths[2];
    size_t count = 0;
    for (struct fog_cursor piece; count < FOG_COUNT(paths) && next_piece(&input, &piece); count++) {
        paths[count] = as_file(piece, count);
    }
    struct fog_error err;
    struct fog_inputs *inputs = fog_inputs_open(paths, count, 1, &err);
    bool has_more = inputs;
    for (int i = 0; i < MOST_BATCHES && has_more && fog_inputs_pass(inputs, &checking_sink, &has_more, &err); i++) {
        fog_inputs_totals(inputs);
    }
    fog_inputs_close(inputs);
}
