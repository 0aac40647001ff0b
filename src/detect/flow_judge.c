#include "detect/flow_judge.h"

#include "detect/classifier.h"
#include "detect/dialect/dialect.h"
#include "traffic/flow/table.h"

struct fog_flow_judge {
    const struct fog_model *model;
    unsigned dialect;
    size_t n_features;
    uint64_t lacks_met;                    /* A bit for each set of enum fog_lack. */
    const char *doubts[FOG_MOST_FEATURES]; /* The latest given, by the model's input. */
    struct fog_classifier *classifier;
    struct fog_incidents *incidents;
    struct waiting_flow {
        struct fog_address address[2];
        struct fog_destination destination;
        struct fog_tally tally;
        bool is_verified, is_late;
        uint32_t network;
        struct fog_flow_sample sample;
    } flows[FOG_CLASSIFIER_BATCH];
    float rows[FOG_CLASSIFIER_BATCH][FOG_MOST_FEATURES];
    size_t count;
};

struct fog_flow_judge *fog_flow_judge_new(const struct fog_model *model, struct fog_incidents *incidents)
{
    struct fog_flow_judge *judge = fog_alloc(1, sizeof *judge);
    judge->model = model;
    judge->dialect = fog_dialect_of_model(model);
    judge->classifier = fog_classifier_new(model, FOG_WITNESS_FLOW);
    judge->incidents = incidents;
    return judge;
}

void fog_flow_judge_free(struct fog_flow_judge *judge)
{
    if (judge) {
        fog_classifier_free(judge->classifier);
        free(judge);
    }
}

/* It goes by the flows and not by their source, so it also knows of an exporter that samples or omits a field. */
static void name_doubts(struct fog_flow_judge *judge, unsigned lacks)
{
    judge->lacks_met |= UINT64_C(1) << lacks;
    for (size_t i = 0; i < FOG_MIN(judge->model->n_inputs, FOG_MOST_FEATURES); i++) {
        const char *name = judge->model->inputs[i].name, *doubt = fog_dialect_doubt(judge->dialect, name, lacks);
        if (doubt && doubt != judge->doubts[i]) {
            fog_warn("the model's column '%s' %s", name, doubt);
            judge->doubts[i] = doubt;
        }
    }
}

void fog_flow_judge_add(struct fog_flow_judge *judge, const struct fog_flow *flow, const struct fog_flow_detail *detail,
                        float lean)
{
    float *values = judge->rows[judge->count];
    size_t n_features = fog_dialect_values(judge->dialect, flow, detail, values);
    if (!n_features) {
        return;
    }
    judge->n_features = n_features;
    if (!(judge->lacks_met >> flow->lacks & 1)) {
        name_doubts(judge, flow->lacks);
    }
    fog_classifier_set(judge->classifier, judge->count, values, lean);

    unsigned actor = fog_flow_actor(flow);
    judge->flows[judge->count++] = (struct waiting_flow){
        {flow->tuple.address[actor], flow->tuple.address[!actor]},
        fog_destination_of(flow, actor),
        {flow->first, FOG_MAX(flow->last, 1), 1, FOG_MIN(flow->packets[0] + flow->packets[1], UINT32_MAX),
         flow->bytes[0] + flow->bytes[1]},
        flow->signs & FOG_SIGN_VERIFIED,
        flow->lacks,
        fog_tuple_network(&flow->tuple),
        fog_flow_sample_of(flow),
    };
    if (judge->count == FOG_CLASSIFIER_BATCH) {
        fog_flow_judge_flush(judge);
    }
}

void fog_flow_judge_flush(struct fog_flow_judge *judge)
{
    struct fog_opinion opinions[FOG_CLASSIFIER_BATCH];
    if (judge->count) {
        fog_classifier_run(judge->classifier, judge->count, opinions);
    }
    for (size_t i = 0; i < judge->count; i++) {
        if (!opinions[i].kind) {
            continue;
        }
        const struct waiting_flow *flow = &judge->flows[i];
        struct fog_verdict verdict = {
            .kind = opinions[i].kind,
            .probability = opinions[i].probability,
            .witness = FOG_WITNESS_FLOW,
            .is_late = flow->is_late,
            .reach = FOG_LONGEST_IDLE,
            .destination = flow->destination,
            .network = flow->network,
            .proof = {.flows = 1, .verified = flow->is_verified},
            .tally = flow->tally,
            .reasons = "the model put each of these flows in this class",
            .samples = &flow->sample,
            .n_samples = 1,
            .classifier = judge->classifier,
            .features = judge->rows[i],
            .n_features = judge->n_features,
            .class = opinions[i].class,
        };
        fog_party_add(&verdict.attackers, &flow->address[FOG_ACTOR], 1);
        fog_party_add(&verdict.victims, &flow->address[FOG_TARGET], 1);
        fog_incidents_add(judge->incidents, &verdict);
    }
    judge->count = 0;
}

const struct fog_classifier *fog_flow_judge_classifier(const struct fog_flow_judge *judge)
{
    return judge->classifier;
}
