/* How well one false mark teaches:  fogbell-marks SCRATCH_FOLDER.  For each scene of an attack that raises one
 * incident, it marks that false, retrains, and scans the scene again: as it was, and twice over with the second run
 * slower. */
#include <stdio.h>

#include "console/retrain/retrain.h"
#include "corpus/alerts.h"

enum { SEED = 31337 };

struct tally {
    const char *record; /* The one that is marked. */
    int scenes, quiet, quiet_twice;
    double loss, worst_loss, seconds;
};

static json_t *checked(json_t *result, const struct fog_error *err)
{
    if (!result) {
        fprintf(stderr, "fogbell-marks: %s\n", err->message);
        exit(1);
    }
    return result;
}

static bool is_quiet(const struct trial *trial, const char *folder)
{
    struct fog_error err;
    json_t *alerts = checked(trial_alerts(trial, folder, &err), &err);
    size_t count = json_array_size(json_object_get(alerts, "closed"));
    json_decref(alerts);
    return count == 0;
}

static void play_twice(struct trial *twice, const struct trial *once)
{
    trial_copy(twice, once);
    int64_t start = once->packets[0].packet.time, end = once->packets[once->count - 1].packet.time;
    for (size_t i = 0; i < once->count; i++) {
        struct fog_packet packet = once->packets[i].packet;
        packet.time = end + 30 * FOG_SECOND + (packet.time - start) * 13 / 10;
        trial_add(twice, &packet, once->packets[i].part);
    }
}

/* Of the kind that loses most. */
static double loss_in(const json_t *report)
{
    double loss = 0;
    size_t i;
    json_t *kind;
    json_array_foreach (json_object_get(json_object_get(report, "reference"), "kinds"), i, kind) {
        loss = fmax(loss, json_number_value(json_object_get(kind, "current")) -
                              json_number_value(json_object_get(kind, "candidate")));
    }
    return loss;
}

static void mark(struct tally *tally, json_t *alert, const struct trial *trial, const char *folder)
{
    struct fog_error err;
    json_t *marks = json_pack("[{sO ss}]", "alert", alert, "label", "benign");
    json_t *report = checked(fog_retrain(&(struct fog_retraining){marks, .folder = folder}, &err), &err);
    struct trial twice = {0};
    play_twice(&twice, trial);
    tally->scenes++;
    tally->quiet += is_quiet(trial, folder);
    tally->quiet_twice += is_quiet(&twice, folder);
    tally->loss += loss_in(report);
    tally->worst_loss = fmax(tally->worst_loss, loss_in(report));
    tally->seconds += json_number_value(json_object_get(report, "seconds"));
    trial_free(&twice);
    json_decref(report);
    json_decref(marks);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: fogbell-marks SCRATCH_FOLDER\n", stderr);
        return 2;
    }
    struct tally tallies[] = {{.record = "closed"}, {.record = "open"}};
    for (size_t number = 0; number < scenario_round(); number++) {
        struct fog_error err;
        struct trial trial = {0};
        trial_from_scene(&trial, SEED, number);
        json_t *alerts = trial_is(&trial, "benign") ? NULL : checked(trial_alerts(&trial, NULL, &err), &err);
        for (struct tally *tally = tallies; tally < tallies + FOG_COUNT(tallies); tally++) {
            json_t *records = json_object_get(alerts, tally->record), *alert = json_array_get(records, 0);
            if (json_array_size(records) == 1 && json_object_get(json_object_get(alert, "fogbell"), "evidence")) {
                mark(tally, alert, &trial, argv[1]);
            }
        }
        json_decref(alerts);
        trial_free(&trial);
    }
    puts("record  scenes  quiet  quiet twice  mean loss  worst loss  seconds");
    for (const struct tally *tally = tallies; tally < tallies + FOG_COUNT(tallies); tally++) {
        printf("%-6s  %6d  %5d  %11d  %8.1f%%  %9.1f%%  %7.2f\n", tally->record, tally->scenes, tally->quiet,
               tally->quiet_twice, 100 * tally->loss / tally->scenes, 100 * tally->worst_loss,
               tally->seconds / tally->scenes);
    }
    return 0;
}
