#include "detect/devices/held.h"

#include <stdio.h>

#include "base/simd.h"

#define WAIT FOG_MINUTE

enum { MOST_HELD = 256 };

struct waiting {
    const char *kind;
    struct fog_flow flow;
    struct fog_tally tally;
    float evidence;
    char reasons[4 * FOG_REASON_TEXT];
};

struct fog_held {
    struct fog_incidents *incidents;
    size_t first, count;
    struct waiting ring[MOST_HELD];
};

struct fog_held *fog_held_new(struct fog_incidents *incidents)
{
    struct fog_held *held = fog_alloc(1, sizeof *held);
    held->incidents = incidents;
    return held;
}

void fog_held_free(struct fog_held *held)
{
    free(held);
}

static const struct waiting *take_first(struct fog_held *held)
{
    const struct waiting *first = &held->ring[held->first];
    held->first = (held->first + 1) % MOST_HELD;
    held->count--;
    return first;
}

static void give_verdict(struct fog_held *held, const struct waiting *waiting)
{
    const struct fog_flow *flow = &waiting->flow;
    struct fog_flow_sample sample = fog_flow_sample_of(flow);
    struct fog_verdict verdict = {
        .kind = waiting->kind,
        .probability = 1 / (1 + fog_exp(-waiting->evidence)),
        .witness = FOG_WITNESS_DEVICE,
        .is_late = flow->lacks & FOG_LACKS_PACKETS,
        .overlaps = true,
        .destination = fog_destination_of(flow, FOG_CLIENT),
        .network = fog_tuple_network(&flow->tuple),
        .proof = {.flows = 1, .verified = !!(flow->facts & FOG_FLOW_VERIFIED), .mac = flow->mac},
        .tally = waiting->tally,
        .reasons = waiting->reasons,
        .samples = &sample,
        .n_samples = 1,
        .told_rank = waiting->evidence,
    };
    uint32_t weight = FOG_MAX(waiting->tally.packets, 1);
    fog_party_add(&verdict.attackers, &flow->tuple.address[FOG_CLIENT], weight);
    fog_party_add(&verdict.victims, &flow->tuple.address[FOG_SERVER], weight);
    fog_incidents_add(held->incidents, &verdict);
}

void fog_held_add(struct fog_held *held, const char *kind, const struct fog_flow *flow, struct fog_suspicion *suspicion)
{
    if (held->count == MOST_HELD) {
        give_verdict(held, take_first(held));
    }
    struct waiting *waiting = &held->ring[(held->first + held->count++) % MOST_HELD];
    *waiting = (struct waiting){kind, *flow, suspicion->tally, suspicion->evidence, ""};
    snprintf(waiting->reasons, sizeof waiting->reasons, "%s", fog_buffer_text(&suspicion->reasons));
}

void fog_held_release(struct fog_held *held, const struct fog_inventory *inventory, int64_t now)
{
    while (held->count && held->ring[held->first].flow.last + WAIT <= now) {
        const struct waiting *waiting = take_first(held);
        const struct fog_device *client = fog_inventory_at(inventory, &waiting->flow.tuple.address[FOG_CLIENT]);
        bool is_explained = client && client->profile && fog_kind_named(waiting->kind).is_vague &&
                            fog_profile_is_suspect(client->profile, FOG_CLIENT, fog_minute_of(waiting->flow.last));
        if (!is_explained) {
            give_verdict(held, waiting);
        }
    }
    held->first = held->count ? held->first : 0; /* Most of the ring is then never touched. */
}
