/* Frames and flow exports, all the way to alerts, in tables so small that they fill.  The pieces are played in turn for
 * some rounds, with a counter added to a byte of each, so that a few of them make a scan or a flood.
 *
 *   input   rounds, piece, piece, ...
 *   piece   what to do, pause, place of the counter, frame or datagram */
#include "detect/detector.h"
#include "fuzz.h"
#include "respond/eve_alert.h"
#include "traffic/anonymize/anonymizer.h"
#include "traffic/collect/decoder.h"
#include "traffic/decode/decoder.h"

enum { MOST_PIECES = 600, IS_EXPORT = 1, GOES_BACK = 2 };

static void write_alert(void *anonymizer, const struct fog_incident *incident)
{
    json_t *alert = fog_anonymize_record(anonymizer, fog_eve_alert(incident, "fuzz"));
    REQUIRE(alert && incident->first <= incident->last);
    json_decref(alert);
}

static void take_offence(void *context, const struct fog_offence *offence)
{
    (void)context;
    REQUIRE(offence->incident->first <= offence->incident->last);
}

static void add_records(void *detector, const struct fog_record *records, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct fog_record brief = records[i];
        brief.first = FOG_MAX(brief.first, brief.last - FOG_MINUTE); /* A year of slices would slow the search. */
        fog_detector_add_records(detector, &brief, 1);
    }
}

struct player {
    struct fog_detector *detector;
    struct fog_decoder *frames;
    struct fog_export_decoder *exports;
    int64_t time;
    size_t n_pieces;
};

static void play(struct player *player, struct fog_cursor piece, uint8_t round)
{
    uint8_t what = fog_cursor_u8(&piece), pause = fog_cursor_u8(&piece), place = fog_cursor_u8(&piece);
    int64_t step = FOG_MICROSECOND << pause % 32;
    player->time += what & GOES_BACK ? -step : step;
    if (place < piece.left) {
        ((uint8_t *)piece.next)[place] += round;
    }
    if (what & IS_EXPORT) {
        fog_export_decode(player->exports, &(struct fog_datagram){piece, .arrival = player->time},
                          &(struct fog_traffic_sink){player->detector, .records = add_records});
        fog_detector_advance(player->detector, player->time);
    } else {
        struct fog_packet packets[FOG_DECODER_BURST];
        struct fog_link_frame frame = frame_of(piece, player->time);
        fog_detector_add(player->detector, packets, fog_decoder_push(player->frames, &frame, packets));
    }
}

void fuzz(struct fog_cursor input)
{
    static struct fog_models models;
    struct fog_error err;
    REQUIRE(models.count || fog_models_open(&models, NULL, 0, &err));
    static struct fog_anonymizer *anonymizer;
    REQUIRE(anonymizer || (anonymizer = fog_anonymizer_open(NULL, &err)));
    struct fog_listener listener = {anonymizer, .opened = write_alert, .closed = write_alert, .offence = take_offence};
    struct fog_source_totals totals = {0};
    struct player player = {fog_detector_new(&models, SMALL_BUDGET, &listener), fog_decoder_new(),
                            fog_export_decoder_new(&totals), .time = START};
    REQUIRE(fog_detector_learn(player.detector, &(struct fog_learning){.time = 10 * FOG_MINUTE}, &err));
    for (unsigned round = 0, last = fog_cursor_u8(&input); round <= last; round++) {
        for (struct fog_cursor rest = input, piece; player.n_pieces++ < MOST_PIECES && next_piece(&rest, &piece);) {
            play(&player, piece, round);
        }
    }
    fog_detector_finish(player.detector);
    check_devices(player.detector);
    fog_export_decoder_free(player.exports);
    fog_decoder_free(player.frames);
    fog_detector_free(player.detector);
}
