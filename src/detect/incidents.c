#include "detect/incidents.h"

#include <stdio.h>

#include "base/hash.h"

/* Evidence is log-odds.  One verdict of 90% is enough; weaker ones add what they have above even odds. */
#define LEAST_EVIDENCE 0.1F
#define ENOUGH_EVIDENCE 2.19F
/* Among thousands of flows a model is wrong about some, so it takes three small ones. */
#define SMALL_FLOW_EVIDENCE 0.75F
#define MOST_CONFIDENCE 0.99F /* A model is never as sure as it says on a network that it has not seen. */

/* Verdicts come some seconds after the packets that they are about. */
#define VERDICT_DELAY FOG_MINUTE

enum { MOST_OPEN = 1024, SMALL_FLOW_PACKETS = 100 };

struct lead {
    struct fog_incident incident;
    struct fog_party crowd; /* Attackers as seen from the victim, where its ordinary clients can slip in. */
    struct size {
        uint64_t flows, packets, bytes;
    } seen[FOG_N_WITNESSES];
    uint64_t named_packets; /* In verdicts that name one attacker. */
    float evidence;         /* The sum over verdicts on separate stretches of time... */
    float long_evidence;    /* ...and the best of those that overlap. */
    bool is_large_enough;   /* For its vertical. */
    uint32_t topic;
    unsigned reasons_witness;
    float told_seconds[FOG_N_WITNESSES]; /* The most so far. */
    float told_size;
    /* The model's strongest verdict. */
    struct strongest {
        float confidence;
        uint32_t packets;
        struct fog_classifier *classifier; /* NULL once it is explained. */
        size_t class;
        struct fog_scored_row row;
    } strongest;
    int64_t closes;
};

struct fog_incidents {
    struct fog_incident_reader reader;
    struct fog_verticals verticals;
    struct lead *leads; /* Oldest first. */
    size_t count, capacity;
    int64_t now, next_close;
};

struct fog_incidents *fog_incidents_new(const struct fog_incident_reader *reader)
{
    struct fog_incidents *incidents = fog_alloc(1, sizeof *incidents);
    *incidents = (struct fog_incidents){.reader = *reader, .next_close = INT64_MAX};
    return incidents;
}

void fog_incidents_free(struct fog_incidents *incidents)
{
    if (incidents) {
        free(incidents->leads);
        free(incidents);
    }
}

void fog_incidents_set_verticals(struct fog_incidents *incidents, struct fog_verticals verticals)
{
    incidents->verticals = verticals;
}

static bool is_confirmed(const struct lead *lead)
{
    return lead->is_large_enough && FOG_MAX(lead->evidence, lead->long_evidence) >= ENOUGH_EVIDENCE;
}

static bool includes_busiest_of(const struct fog_party *party, const struct fog_party *other)
{
    return fog_peers_find(&party->busiest, &other->busiest.address[0]) >= 0;
}

static struct size largest(const struct lead *lead)
{
    struct size size = {0};
    for (size_t i = 0; i < FOG_N_WITNESSES; i++) {
        size = lead->seen[i].packets > size.packets ? lead->seen[i] : size;
    }
    return size;
}

static const struct fog_party *attackers_of(const struct lead *lead)
{
    return lead->incident.attackers.busiest.count ? &lead->incident.attackers : &lead->crowd;
}

/* Fast password guessing and busy tunnels load their server like a flood, and a flood leaves connections hanging.  Each
 * is one attack and not two. */
static bool is_side_effect(const struct lead *lead, const struct lead *cause)
{
    const struct fog_incident *load = &lead->incident, *other = &cause->incident;
    bool outranks = other->kind.makes_load || (other->kind.is_load && largest(cause).packets > largest(lead).packets);
    return load->kind.is_load && outranks && is_confirmed(cause) &&
           includes_busiest_of(&other->victims, &load->victims) &&
           load->destination.protocol == other->destination.protocol &&
           load->destination.port == other->destination.port && other->first - VERDICT_DELAY <= load->first &&
           load->last <= other->last + VERDICT_DELAY && includes_busiest_of(attackers_of(cause), attackers_of(lead));
}

/* What was announced stands, whatever came later. */
static bool stands(const struct fog_incidents *incidents, const struct lead *lead)
{
    bool stands = is_confirmed(lead);
    for (size_t i = 0; stands && !lead->incident.is_open && i < incidents->count; i++) {
        stands = !is_side_effect(lead, &incidents->leads[i]);
    }
    return stands;
}

static void explain(struct lead *lead)
{
    struct strongest *strongest = &lead->strongest;
    if (strongest->classifier) {
        lead->incident.evidence = fog_classifier_explain(strongest->classifier, &strongest->row, strongest->class);
        strongest->classifier = NULL;
    }
}

void fog_incidents_explain(struct fog_incidents *incidents)
{
    for (size_t i = 0; i < incidents->count; i++) {
        explain(&incidents->leads[i]);
    }
}

static struct fog_incident incident_of(const struct lead *lead)
{
    struct fog_incident incident = lead->incident;
    struct size size = largest(lead);
    incident.flows = size.flows;
    incident.packets = size.packets;
    incident.bytes = size.bytes;
    if (!incident.attackers.busiest.count || 2 * lead->named_packets < incident.packets) {
        fog_party_merge(&incident.attackers, &lead->crowd);
    }
    return incident;
}

static void announce(const struct fog_incidents *incidents, struct lead *lead, const struct fog_verdict *verdict)
{
    const struct fog_incident_reader *reader = &incidents->reader;
    if (!(reader->opened || reader->joined) || !stands(incidents, lead)) {
        return;
    }
    bool is_new = !lead->incident.is_open;
    lead->incident.is_open = true;
    if (is_new) {
        explain(lead);
    }
    struct fog_incident incident = incident_of(lead);
    if (is_new && reader->opened) {
        reader->opened(reader->context, &incident);
    }
    if (reader->joined) {
        reader->joined(reader->context, &incident, verdict);
    }
}

/* If the cause is marked false, its side effects must not come out in its place. */
static void gather_side_effects(const struct fog_incidents *incidents, struct lead *closing)
{
    for (struct lead *other = incidents->leads; other < incidents->leads + incidents->count; other++) {
        if (!other->incident.is_open && is_side_effect(other, closing)) {
            fog_ranges_merge(&closing->incident.ranges, &other->incident.ranges);
        } else if (!closing->incident.is_open && is_side_effect(closing, other)) {
            fog_ranges_merge(&other->incident.ranges, &closing->incident.ranges);
        }
    }
}

static void close_lead(const struct fog_incidents *incidents, struct lead *lead)
{
    gather_side_effects(incidents, lead);
    if (stands(incidents, lead)) {
        explain(lead);
        struct fog_incident incident = incident_of(lead);
        incident.is_open = false;
        if (lead->incident.is_open || !incidents->reader.opened) {
            incidents->reader.closed(incidents->reader.context, &incident);
        }
    }
}

void fog_incidents_advance(struct fog_incidents *incidents, int64_t now)
{
    incidents->now = now == INT64_MIN ? incidents->now : now;
    if (now < incidents->next_close) {
        return;
    }
    incidents->next_close = INT64_MAX;
    for (size_t i = 0; i < incidents->count; i++) {
        if (incidents->leads[i].closes <= now) {
            close_lead(incidents, &incidents->leads[i]);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < incidents->count; i++) {
        const struct lead *lead = &incidents->leads[i];
        if (lead->closes > now) {
            incidents->next_close = FOG_MIN(incidents->next_close, lead->closes);
            memmove(&incidents->leads[kept++], lead, sizeof *lead);
        }
    }
    incidents->count = kept;
}

void fog_incidents_close(struct fog_incidents *incidents, fog_incident_test *test, void *context)
{
    for (size_t i = 0; i < incidents->count; i++) {
        struct fog_incident incident = incident_of(&incidents->leads[i]);
        if (incident.is_open && test(context, &incident)) {
            incidents->leads[i].closes = incidents->next_close = INT64_MIN;
        }
    }
    fog_incidents_advance(incidents, INT64_MIN);
}

static bool are_same_one(const struct fog_party *a, const struct fog_party *b)
{
    return a->busiest.count == 1 && b->busiest.count == 1 && includes_busiest_of(a, b);
}

enum tie { UNRELATED, SAME_VICTIM, SAME_ATTACKER, RELAY };

static enum tie tie_between(const struct lead *lead, const struct fog_verdict *verdict)
{
    const struct fog_incident *incident = &lead->incident;
    if (FOG_MAX(verdict->tally.first - incident->last, incident->first - verdict->tally.last) >
            incident->kind.quiet_gap ||
        strncmp(incident->kind.name, verdict->kind, sizeof incident->kind.name - 4) != 0) {
        return UNRELATED;
    }
    if (fog_mac_is_known(&verdict->attacker_mac)) {
        return fog_mac_equal(&incident->attacker_mac, &verdict->attacker_mac) ? SAME_ATTACKER : UNRELATED;
    }
    if (are_same_one(&incident->attackers, &verdict->attackers) ||
        (includes_busiest_of(&incident->attackers, &verdict->attackers) &&
         includes_busiest_of(&incident->victims, &verdict->victims))) {
        return SAME_ATTACKER;
    }
    if (incident->kind.one_per_attacker) {
        /* A resolver that passes a tunnel's queries on is not a second attacker, nor is the tunnel's far end. */
        bool passes_on = lead->topic == verdict->topic && includes_busiest_of(&incident->victims, &verdict->attackers);
        return passes_on ? RELAY : UNRELATED;
    }
    return are_same_one(&incident->victims, &verdict->victims) ? SAME_VICTIM : UNRELATED;
}

static int least_needed_first(const void *a, const void *b)
{
    const struct lead *x = *(struct lead *const *)a, *y = *(struct lead *const *)b;
    int64_t longer = (x->incident.last - x->incident.first) - (y->incident.last - y->incident.first);
    if (is_confirmed(x) != is_confirmed(y)) {
        return is_confirmed(x) - is_confirmed(y);
    }
    return longer ? (longer > 0) - (longer < 0) : (x > y) - (x < y);
}

/* A full list drops its doubtful leads and closes its briefest incidents early, so that a hail of small attacks does
 * not cut a lasting one to pieces.  It frees many places at once, since that moves all the others. */
static void make_room(struct fog_incidents *incidents)
{
    struct lead *order[MOST_OPEN];
    for (size_t i = 0; i < MOST_OPEN; i++) {
        order[i] = &incidents->leads[i];
    }
    qsort(order, MOST_OPEN, sizeof(struct lead *), least_needed_first);
    for (size_t i = 0; i < MOST_OPEN / 4; i++) {
        order[i]->closes = incidents->next_close = INT64_MIN;
    }
    fog_incidents_advance(incidents, INT64_MIN);
}

static struct lead *open_lead(struct fog_incidents *incidents, const struct fog_verdict *verdict)
{
    if (incidents->count == MOST_OPEN) {
        make_room(incidents);
    }
    incidents->leads = fog_grow(incidents->leads, &incidents->capacity, incidents->count + 1, sizeof(struct lead));
    struct lead *lead = &incidents->leads[incidents->count++];
    *lead = (struct lead){.topic = verdict->topic, .reasons_witness = verdict->witness};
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
    return lead;
}

/* The reasons are those that tell of most.  Failing that they come from the witness that has seen most, and from its
 * verdict that covers the longest time. */
static void update_reasons(struct lead *lead, const struct fog_verdict *verdict)
{
    float *longest = &lead->told_seconds[verdict->witness];
    bool tells_more = verdict->told_seconds >= *longest &&
                      lead->seen[verdict->witness].packets >= lead->seen[lead->reasons_witness].packets;
    *longest = FOG_MAX(*longest, verdict->told_seconds);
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
static void keep_strongest(struct strongest *kept, const struct fog_verdict *verdict)
{
    float confidence = FOG_MIN(verdict->probability, MOST_CONFIDENCE);
    if (verdict->classifier &&
        (confidence == kept->confidence ? verdict->tally.packets >= kept->packets : confidence > kept->confidence)) {
        *kept = (struct strongest){confidence, verdict->tally.packets, verdict->classifier, verdict->class,
                                   .row = {verdict->witness, verdict->n_features}};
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

static void keep_particulars(struct lead *lead, const struct fog_verdict *verdict)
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

static void add_evidence(struct lead *lead, const struct fog_verdict *verdict, float lean)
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

static void join(struct lead *lead, const struct fog_verdict *verdict, struct fog_verticals verticals)
{
    struct fog_incident *incident = &lead->incident;
    const struct fog_tally *tally = &verdict->tally;
    bool names_attacker = verdict->witness >= FOG_N_SCOPES || !fog_scopes[verdict->witness]->any_actor;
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

    struct size *seen = &lead->seen[verdict->witness];
    seen->flows += tally->flows;
    seen->packets += tally->packets;
    seen->bytes += tally->bytes;
    lead->named_packets += names_attacker ? tally->packets : 0;
    lead->closes = FOG_MAX(lead->closes, tally->last + incident->kind.quiet_gap + verdict->reach + VERDICT_DELAY);
    /* The ARP rule states facts. */
    struct fog_bar bar = fog_vertical_bar(verdict->witness == FOG_WITNESS_ARP ? NULL : vertical);
    lead->is_large_enough |= seen->packets >= bar.least_packets;
    add_evidence(lead, verdict, bar.lean);
    update_reasons(lead, verdict);
    keep_particulars(lead, verdict);
}

/* A device that scans or calls home is also out of its habits, but that is one attack and not two. */
static bool is_explained_by(const struct lead *lead, const struct fog_incident *cause)
{
    const struct fog_incident *vague = &lead->incident;
    return vague->kind.is_vague && !vague->is_open && !cause->kind.is_vague &&
           are_same_one(&vague->attackers, &cause->attackers) && cause->first - VERDICT_DELAY <= vague->first &&
           (!cause->kind.is_of_habit || are_same_one(&vague->victims, &cause->victims));
}

static void confirm(struct fog_incidents *incidents, struct lead *lead)
{
    struct fog_incident incident = incident_of(lead);
    for (size_t i = 0; i < incidents->count; i++) {
        if (is_explained_by(&incidents->leads[i], &incident)) {
            incidents->leads[i].long_evidence = 0;
        }
    }
    if (incidents->reader.confirmed) {
        struct fog_device_label device = incidents->reader.confirmed(incidents->reader.context, &incident);
        lead->incident.device = device.is_known ? device : lead->incident.device;
    }
}

void fog_incidents_add(struct fog_incidents *incidents, const struct fog_verdict *verdict)
{
    struct lead *closest = NULL;
    enum tie closest_tie = UNRELATED;
    for (size_t i = incidents->count; i-- > 0 && closest_tie < SAME_ATTACKER;) {
        enum tie tie = tie_between(&incidents->leads[i], verdict);
        if (tie > closest_tie) {
            closest = &incidents->leads[i];
            closest_tie = tie;
        }
    }
    if (closest_tie != RELAY) {
        struct lead *lead = closest ? closest : open_lead(incidents, verdict);
        join(lead, verdict, incidents->verticals);
        if (verdict->is_late) {
            lead->closes = FOG_MAX(lead->closes, incidents->now + lead->incident.kind.quiet_gap + VERDICT_DELAY);
        }
        if (is_confirmed(lead)) {
            confirm(incidents, lead);
        }
        announce(incidents, lead, verdict);
        incidents->next_close = FOG_MIN(incidents->next_close, lead->closes);
    }
}
