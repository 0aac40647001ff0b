/* Scans trials with the whole detector.  Each line is: source, trial, kind, outcome, view, and the first reason given.
 * The outcomes are "quiet" and "false" for benign trials, and "caught", "split" (into several incidents), "misnamed"
 * and "missed" for attacks.  An attack that a variation has left no clear row of is "faint", unless it is caught. */
#include "corpus/corpus.h"
#include "corpus/label.h"
#include "detect/detector.h"

struct score {
    const struct trial *trial;
    size_t right, wrong;
    char reason[2 * FOG_REASON_TEXT];
};

static bool names_a_party(const struct trial *trial, const struct fog_incident *incident)
{
    const struct fog_party *party = trial->distributed ? &incident->victims : &incident->attackers;
    for (size_t i = 0; i < trial->count; i++) {
        const struct trial_packet *item = &trial->packets[i];
        int side = (item->part == BY_VICTIM) != trial->distributed;
        if (item->part != BYSTANDER && fog_peers_find(&party->busiest, &item->packet.tuple.address[side]) >= 0) {
            return true;
        }
    }
    return trial_is(trial, "arp-spoof"); /* Its packets are not marked. */
}

static void score_incident(void *context, const struct fog_incident *incident)
{
    struct score *score = context;
    bool is_right = trial_is(score->trial, incident->kind.name) && names_a_party(score->trial, incident);
    if (!score->wrong) {
        snprintf(score->reason, sizeof score->reason, "%s %.2f: %s", incident->kind.name, incident->confidence,
                 incident->reasons[0]);
    }
    score->right += is_right;
    score->wrong += !is_right;
}

static void add_packets(void *detector, const struct fog_packet *packets, size_t count)
{
    fog_detector_add(detector, packets, count);
}

static void add_records(void *detector, const struct fog_record *records, size_t count)
{
    fog_detector_add_records(detector, records, count);
}

static void add_slices(void *detector, const struct fog_record *slices, size_t count)
{
    fog_detector_add_slices(detector, slices, count);
}

static void advance(void *detector, int64_t now)
{
    fog_detector_advance(detector, now);
}

static void note_clear_rows(void *context, struct fog_activity_row *rows, size_t count)
{
    struct score *clear = context;
    for (size_t i = 0; i < count && !clear->right; i++) {
        const char *label = label_of(clear->trial, &rows[i]);
        clear->right += label && trial_is(clear->trial, label);
    }
}

static const char *outcome_of(const struct score *score)
{
    if (trial_is(score->trial, "benign")) {
        return score->wrong ? "false" : "quiet";
    }
    if (score->right || score->wrong) {
        return !score->right ? "misnamed" : score->right + score->wrong > 1 ? "split" : "caught";
    }
    struct score clear = {.trial = score->trial};
    trial_make_rows(score->trial, note_clear_rows, &clear);
    return clear.right || (!score->trial->variant && score->trial->view == AS_PACKETS) ? "missed" : "faint";
}

static void check_trial(void *models, const struct trial *trial, struct fog_buffer *out)
{
    static const char *const views[] = {"packets", "export", "log", "samples"};
    struct score score = {.trial = trial};
    struct fog_detector *detector =
        fog_detector_new(models, FOG_DETECTOR_BUDGET, &(struct fog_listener){&score, .closed = score_incident});
    trial_play(trial, &(struct player){detector, add_packets, add_records, add_slices, advance});
    fog_detector_finish(detector);
    fog_detector_free(detector);
    fog_buffer_printf(out, "%s\t%s#%zu\t%s\t%s\t%s\t%s\n", trial->source, basename(trial->name), trial->variant,
                      trial->kind, outcome_of(&score), views[trial->view], score.reason);
}

bool corpus_check(const struct plan *plan, const char *const *paths, size_t n_paths, struct fog_error *err)
{
    struct fog_models models;
    bool ok =
        fog_models_open(&models, paths, n_paths, err) && corpus_visit(plan, check_trial, &models, &stdout, 1, err);
    fog_models_free(&models);
    return ok;
}
