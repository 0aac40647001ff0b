#include "detect/lead.h"

#include <stdio.h>

#include "base/hash.h"

/* Evidence is log-odds.  One verdict of 90% is enough; weaker ones add what they have above even odds. */
#define LEAST_EVIDENCE 0.1F
#define ENOUGH_EVIDENCE 2.19F
/* Among thousands of flows a model is wrong about some, so it takes three small ones. */
#define SMALL_FLOW_EVIDENCE 0.75F
#define MOST_CONFIDENCE 0.99F /* A model is never as sure as it says on a network that it has not seen. */

enum { SMALL_FLOW_PACKETS = 100 };

void fog_lead_begin(struct fog_lead *lead, const struct fog_verdict *verdict)
{
    *lead = (struct fog_lead){.topic = verdict->topic, .reasons_witness = verdict->witness};
    uint64_t id = fog_hash(verdict->kind, strlen(verdict->kind), verdict->tally.first);
    id = fog_hash(verdict->attackers.busiest.address, sizeof(struct fog_address), id);
    lead->incident = (struct fog_incident){
        .id = fog_hash(verdict->victims.busiest.address, sizeof(struct fog_address), id),
        .kind = fog_kind_named(verdict->kind),
        .attacker_mac = verdict->attacker_mac,
        .destination = verdict->destination,
        .first = verdict->tally.first,
        .network = verdict->network,
    };
    snprintf(lead->incident.domain, sizeof lead->incident.domain, "%s", verdict->domain ? verdict->domain : "");
}

bool fog_lead_is_confirmed(const struct fog_lead *lead)
{
    return lead->is_large_enough && FOG_MAX(lead->evidence, lead->long_evidence) >= ENOUGH_EVIDENCE;
}

struct fog_lead_size fog_lead_size(const struct fog_lead *lead)
{
    struct fog_lead_size size = {0};
    for (size_t i = 0; i < FOG_N_WITNESSES; i++) {
        size = lead->seen[i].packets > size.packets ? lead->seen[i] : size;
    }
    return size;
}

void fog_lead_explain(struct fog_lead *lead)
{
    struct fog_strongest *strongest = &lead->strongest;
    if (strongest->classifier) {
        lead->incident.evidence = fog_classifier_explain(strongest->classifier, &strongest->row, strongest->class);
        strongest->classifier = NULL;
    }
}

struct fog_incident fog_lead_incident(const struct fog_lead *lead)
{
    struct fog_incident incident = lead->incident;
    struct fog_lead_size size = fog_lead_size(lead);
    incident.flows = size.flows;
    incident.packets = size.packets;
    incident.bytes = size.bytes;
    if (!incident.attackers.busiest.count || 2 * lead->named_packets < incident.packets) {
        fog_party_merge(&incident.attackers, &lead->crowd);
    }
    return incident;
}

/* The reasons are those that tell of most.  Failing that they come from the witness that has seen most, and from its
 * verdict of the highest rank. */
static void update_reasons(struct fog_lead *lead, const struct fog_verdict *verdict)
{
    float *highest = &lead->told_rank[verdict->witness];
    bool tells_more = verdict->told_rank >= *highest &&
                      lead->seen[verdict->witness].packets >= lead->seen[lead->reasons_witness].packets;
    *highest = FOG_MAX(*highest, verdict->told_rank);
    if (verdict->told_size == lead->told_size ? !tells_more : verdict->told_size < lead->told_size) {
        return;
    }
    lead->reasons_witness = verdict->witness;
    lead->told_size = verdict->told_size;
    const char *line = verdict->reasons;
    for (size_t i = 0; i < FOG_MOST_REASONS; i++) {
        size_t length = strcspn(line, "\n");
        *(char *)mempcpy(lead->incident.reasons[i], line, FOG_MIN(length, FOG_REASON_TEXT - 1)) = '\0';
        line += length + (line[length] != '\0');
    }
}

/* Of verdicts that are as sure as a model can be, the strongest is the one on most packets. */
static void keep_strongest(struct fog_strongest *kept, const struct fog_verdict *verdict)
{
    float confidence = FOG_MIN(verdict->probability, MOST_CONFIDENCE);
    if (verdict->classifier &&
        (confidence == kept->confidence ? verdict->tally.packets >= kept->packets : confidence > kept->confidence)) {
        *kept = (struct fog_strongest){confidence, verdict->tally.packets, verdict->classifier, verdict->class,
                                       .row = {.witness = verdict->witness, .count = verdict->n_features}};
        memcpy(kept->row.values, verdict->features, verdict->n_features * sizeof *verdict->features);
    }
}

/* The first few stay, and are brought up to date. */
static void keep_sample(struct fog_incident *incident, const struct fog_flow_sample *sample)
{
    size_t place = 0;
    while (place < incident->n_samples && !fog_flow_sample_same(&incident->samples[place], sample)) {
        place++;
    }
    if (place < FOG_MOST_SAMPLES && sample->packets >= incident->samples[place].packets) {
        incident->samples[place] = *sample;
        incident->n_samples = FOG_MAX(incident->n_samples, place + 1);
    }
}

static void keep_ranges(struct fog_ranges *ranges, const struct fog_verdict *verdict)
{
    const float *rows[] = {verdict->features, verdict->spared_features};
    for (size_t i = 0; verdict->classifier && i < FOG_COUNT(rows) && rows[i]; i++) {
        fog_ranges_add(ranges, verdict->witness, fog_classifier_dialect(verdict->classifier), rows[i],
                       verdict->n_features);
    }
}

static void keep_particulars(struct fog_lead *lead, const struct fog_verdict *verdict)
{
    struct fog_incident *incident = &lead->incident;
    keep_strongest(&lead->strongest, verdict);
    keep_ranges(&incident->ranges, verdict);
    for (size_t i = 0; i < verdict->n_samples; i++) {
        keep_sample(incident, &verdict->samples[i]);
    }
    incident->network = verdict->network == incident->network ? incident->network : 0;
    if (!verdict->domain || strcmp(verdict->domain, incident->domain) != 0) {
        incident->domain[0] = '\0';
    }
}

static void add_evidence(struct fog_lead *lead, const struct fog_verdict *verdict, float lean)
{
    /* A model tuned to a false-alarm rate can decide on an attack at less than even odds. */
    float odds = FOG_MAX(logf(verdict->probability / FOG_MAX(1 - verdict->probability, 1e-6F)) + lean, LEAST_EVIDENCE);
    if (verdict->witness == FOG_WITNESS_FLOW && verdict->tally.packets < SMALL_FLOW_PACKETS && lean <= 0) {
        odds = FOG_MIN(odds, SMALL_FLOW_EVIDENCE);
    }
    if (verdict->overlaps) {
        lead->long_evidence = FOG_MAX(lead->long_evidence, odds);
    } else {
        lead->evidence += odds;
    }
    lead->incident.confidence = FOG_MAX(lead->incident.confidence, FOG_MIN(verdict->probability, MOST_CONFIDENCE));
}

void fog_lead_join(struct fog_lead *lead, const struct fog_verdict *verdict, struct fog_verticals verticals)
{
    struct fog_incident *incident = &lead->incident;
    const struct fog_tally *tally = &verdict->tally;
    bool names_attacker = fog_verdict_names_attacker(verdict);
    const struct fog_vertical *vertical =
        fog_vertical_of(verticals, names_attacker ? verdict->attackers.busiest.address : NULL,
                        verdict->victims.busiest.address, verdict->network);
    bool is_first_named = names_attacker && !incident->attackers.busiest.count;
    if (vertical && (!incident->vertical[0] || is_first_named)) {
        snprintf(incident->vertical, sizeof incident->vertical, "%s", vertical->name);
    }
    fog_party_merge(names_attacker ? &incident->attackers : &lead->crowd, &verdict->attackers);
    fog_party_merge(&incident->victims, &verdict->victims);
    fog_destination_merge(&incident->destination, &verdict->destination);
    incident->first = FOG_MIN(incident->first, tally->first);
    incident->last = FOG_MAX(incident->last, tally->last);

    struct fog_lead_size *seen = &lead->seen[verdict->witness];
    seen->flows += tally->flows;
    seen->packets += tally->packets;
    seen->bytes += tally->bytes;
    lead->named_packets += names_attacker ? tally->packets : 0;
    lead->closes = FOG_MAX(lead->closes, tally->last + incident->kind.quiet_gap + verdict->reach + FOG_VERDICT_DELAY);
    /* The ARP rule states facts. */
    struct fog_bar bar = fog_vertical_bar(verdict->witness == FOG_WITNESS_ARP ? NULL : vertical);
    lead->is_large_enough |= seen->packets >= bar.least_packets;
    add_evidence(lead, verdict, bar.lean);
    update_reasons(lead, verdict);
    keep_particulars(lead, verdict);
}
