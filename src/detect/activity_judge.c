#include "detect/activity_judge.h"

#include "detect/classifier.h"

#define SURE 0.98F

_Static_assert((int)FOG_ACTIVITY_BATCH <= (int)FOG_CLASSIFIER_BATCH, "a batch of rows is scored at once");

struct fog_activity_judge {
    struct fog_classifier *classifiers[FOG_N_SCOPES];
    struct fog_incidents *incidents;
    struct fog_buffer reasons;
};

struct fog_activity_judge *fog_activity_judge_new(const struct fog_models *models, struct fog_incidents *incidents)
{
    struct fog_activity_judge *judge = fog_alloc(1, sizeof *judge);
    judge->incidents = incidents;
    for (size_t i = 0; i < FOG_N_SCOPES; i++) {
        judge->classifiers[i] = models->of_scope[i] ? fog_classifier_new(models->of_scope[i], i) : NULL;
    }
    return judge;
}

void fog_activity_judge_free(struct fog_activity_judge *judge)
{
    if (judge) {
        for (size_t i = 0; i < FOG_N_SCOPES; i++) {
            fog_classifier_free(judge->classifiers[i]);
        }
        fog_buffer_free(&judge->reasons);
        free(judge);
    }
}

/* Where a few addresses outweigh all the rest, the rest are a victim's ordinary clients. */
static struct fog_party party_of_many(const struct fog_activity_row *row)
{
    enum { OUTWEIGHS = 8 };
    const struct fog_peers *peers = &row->subject->peers;
    if (peers->worn && (row->scope->any_target || peers->weight[0] / OUTWEIGHS < peers->worn)) {
        return (struct fog_party){*peers, row->story.sketch[row->scope->n_sketches - 1]};
    }
    struct fog_party party = {0};
    for (size_t i = 0; i < peers->count && peers->weight[i] >= peers->weight[0] / OUTWEIGHS; i++) {
        fog_party_add(&party, &peers->address[i], peers->weight[i]);
    }
    return party;
}

static struct fog_party party_of(const struct fog_activity_row *row, int role)
{
    if (role == FOG_ACTOR ? row->scope->any_actor : row->scope->any_target) {
        return party_of_many(row);
    }
    struct fog_party party = {0};
    fog_party_add(&party, &row->subject->key.address[role], FOG_MAX(row->tally.packets, 1));
    return party;
}

/* A victim's ordinary clients may have been noted along with its attackers. */
static size_t pick_samples(const struct fog_activity_row *row, const struct fog_peers *attackers,
                           struct fog_flow_sample picked[FOG_SUBJECT_SAMPLES])
{
    const struct fog_flow_sample *samples = fog_subject_samples(row->subject, row->scope);
    size_t count = 0;
    for (const struct fog_flow_sample *sample = samples; sample < samples + row->subject->n_samples; sample++) {
        bool is_named = fog_peers_find(attackers, &sample->address[FOG_CLIENT]) >= 0 ||
                        fog_peers_find(attackers, &sample->address[FOG_SERVER]) >= 0;
        if ((is_named || attackers->worn) && (!sample->is_ordinary || row->scope->ordinary_counts(&row->window))) {
            picked[count++] = *sample;
        }
    }
    return count;
}

static void give_verdict(struct fog_activity_judge *judge, const struct fog_activity_row *row,
                         struct fog_opinion opinion)
{
    const struct fog_scope *scope = row->scope;
    judge->reasons.size = 0;
    scope->explain(&row->story, opinion.kind, &judge->reasons);
    float peak = scope->told_peak ? scope->told_peak(&row->story, opinion.kind) : 0;
    struct fog_flow_sample samples[FOG_SUBJECT_SAMPLES];
    struct fog_verdict verdict = {
        .kind = opinion.kind,
        .probability = opinion.probability,
        .witness = fog_scope_number(scope),
        .is_late = row->window.sight.lacks,
        .overlaps = row->length == FOG_LONG,
        .reach = row->length == FOG_LONG ? scope->long_window : 0,
        .topic = scope->topic ? row->subject->key.detail : 0,
        .attackers = party_of(row, FOG_ACTOR),
        .victims = party_of(row, FOG_TARGET),
        .destination = row->subject->destination,
        .network = row->subject->key.network,
        .proof = row->subject->proof,
        .tally = row->tally,
        .reasons = fog_buffer_text(&judge->reasons),
        .told_rank = row->story.span,
        .told_size = peak > 0 ? peak : row->story_packets,
        .domain = scope->topic ? scope->topic(&row->story) : NULL,
        .samples = samples,
        .classifier = judge->classifiers[fog_scope_number(scope)],
        .features = row->features.values,
        .n_features = row->features.count,
        .class = opinion.class,
    };
    struct fog_features longer = {0};
    if (row->length == FOG_SHORT && !row->is_early) {
        struct fog_window window = fog_subject_window((struct fog_subject *)row->subject, scope, FOG_LONG);
        scope->describe(&window, &longer);
        verdict.spared_features = longer.values;
    }
    verdict.n_samples = pick_samples(row, &verdict.attackers.busiest, samples);
    fog_incidents_add(judge->incidents, &verdict);
}

void fog_activity_judge_rows(struct fog_activity_judge *judge, struct fog_activity_row *rows, size_t count, float lean)
{
    struct fog_classifier *classifier = judge->classifiers[fog_scope_number(rows->scope)];
    if (!classifier) {
        return;
    }
    struct fog_opinion opinions[FOG_CLASSIFIER_BATCH];
    for (size_t i = 0; i < count; i++) {
        fog_classifier_set(classifier, i, rows[i].features.values, lean);
    }
    fog_classifier_run(classifier, count, opinions);
    for (size_t i = 0; i < count; i++) {
        rows[i].flagged = opinions[i].kind && (!rows[i].is_early || opinions[i].probability >= SURE);
        if (rows[i].flagged) {
            give_verdict(judge, &rows[i], opinions[i]);
        }
    }
}

const struct fog_classifier *fog_activity_judge_classifier(const struct fog_activity_judge *judge, size_t scope)
{
    return judge->classifiers[scope];
}
