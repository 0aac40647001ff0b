#include "traffic/activity/subject.h"

/* A suspect flow outweighs many ordinary ones, so that a flood's victim's usual clients are not listed as attackers. */
static const uint32_t peer_weight[] = {[FOG_SUSPECT] = 16, [FOG_ORDINARY] = 1};

static size_t aligned(size_t size)
{
    return (size + 7) / 8 * 8;
}

static size_t window_size(const struct fog_scope *scope)
{
    return aligned((scope->n_sums + scope->n_peaks) * sizeof(float) + scope->n_sketches * sizeof(struct fog_sketch));
}

size_t fog_subject_size_without_long(const struct fog_scope *scope)
{
    return sizeof(struct fog_subject) + aligned(scope->memory_size) + window_size(scope);
}

static size_t samples_offset(const struct fog_scope *scope)
{
    return fog_subject_size_without_long(scope) + window_size(scope);
}

size_t fog_subject_size(const struct fog_scope *scope)
{
    return samples_offset(scope) + FOG_SUBJECT_SAMPLES * sizeof(struct fog_flow_sample);
}

const struct fog_flow_sample *fog_subject_samples(const struct fog_subject *subject, const struct fog_scope *scope)
{
    return (const struct fog_flow_sample *)((const char *)subject + samples_offset(scope));
}

static struct fog_window window_of(struct fog_subject *subject, const struct fog_scope *scope, enum fog_length length)
{
    float *sum = (float *)((char *)subject->data + aligned(scope->memory_size) + length * window_size(scope));
    return (struct fog_window){
        .sum = sum,
        .peak = sum + scope->n_sums,
        .sketch = (struct fog_sketch *)(sum + scope->n_sums + scope->n_peaks),
        .memory = subject->data,
        .key = &subject->key,
        .sight = subject->sight[length],
    };
}

void fog_tally_add(struct fog_tally *into, const struct fog_tally *from)
{
    if (from->last) {
        into->first = into->last ? FOG_MIN(into->first, from->first) : from->first;
        into->last = FOG_MAX(into->last, from->last);
        into->flows += from->flows;
        into->packets += from->packets;
        into->bytes += from->bytes;
    }
}

struct fog_tally fog_subject_recent(const struct fog_subject *subject)
{
    struct fog_tally all = subject->tally[FOG_SHORT][FOG_SUSPECT];
    fog_tally_add(&all, &subject->tally[FOG_SHORT][FOG_ORDINARY]);
    return all;
}

struct fog_window fog_subject_window(struct fog_subject *subject, const struct fog_scope *scope, enum fog_length length)
{
    struct fog_window window = window_of(subject, scope, length);
    struct fog_tally times = length == FOG_SHORT
                                 ? fog_subject_recent(subject)
                                 : (struct fog_tally){.first = subject->long_first, .last = subject->long_last};
    window.span = (float)fog_seconds(times.last - times.first);
    return window;
}

static struct fog_tally tally_of(const struct fog_event *event)
{
    const struct fog_flow *flow = event->flow;
    const struct fog_flow_news *news = &flow->news;
    uint32_t packets = news->packets[FOG_CLIENT] + news->packets[FOG_SERVER];
    if (event->packet) {
        bool is_first = packets == 1 && !flow->facts;
        int64_t time = FOG_MAX(event->packet->time, 1);
        return (struct fog_tally){time, time, is_first, 1, event->packet->on_wire};
    }
    return (struct fog_tally){news->first, packets ? FOG_MAX(flow->last, 1) : 0, event->is_new, packets,
                              (uint64_t)news->bytes[FOG_CLIENT] + news->bytes[FOG_SERVER]};
}

struct fog_destination fog_destination_of(const struct fog_flow *flow, unsigned actor)
{
    return (struct fog_destination){.protocol = flow->tuple.protocol, .port = flow->tuple.port[!actor]};
}

void fog_destination_merge(struct fog_destination *into, const struct fog_destination *from)
{
    into->many_protocols |= from->many_protocols || from->protocol != into->protocol;
    into->many_ports |= from->many_ports || from->port != into->port;
}

/* With the first event after both windows were cleared, what is known of the parties starts anew too. */
static void note_destination(struct fog_subject *subject, const struct fog_event *event)
{
    struct fog_destination destination = fog_destination_of(event->flow, event->actor);
    const struct fog_tally *tally = subject->tally[FOG_SHORT];
    if (subject->long_last || tally[FOG_SUSPECT].last || tally[FOG_ORDINARY].last) {
        fog_destination_merge(&subject->destination, &destination);
    } else {
        subject->destination = destination;
        subject->peers = (struct fog_peers){0};
        subject->proof = (struct fog_proof){0};
        subject->n_samples = 0;
    }
}

static void note_proof(struct fog_proof *proof, const struct fog_event *event)
{
    const struct fog_flow *flow = event->flow;
    if (event->is_new || event->packet) {
        proof->many_macs |= flow->opener != event->actor || flow->signs & FOG_SIGN_FORGEABLE ||
                            (proof->flows && !fog_mac_equal(&proof->mac, &flow->mac));
        proof->mac = flow->mac;
        proof->flows++;
    }
    proof->verified += !event->packet && fog_flow_change(flow, FOG_FLOW_VERIFIED) > 0;
}

/* A flow is noted each time that the window's packets double.  That is seldom, and leaves flows from the thick of an
 * attack, however long before its verdict it ended.  Ordinary flows matter only where they are the load. */
static bool is_worth_noting(const struct fog_tally tallies[2], enum fog_standing standing, uint32_t added)
{
    enum { LEAST_ORDINARY = 64 };
    uint32_t after = tallies[standing].packets, before = after - added;
    return (before ^ after) > before &&
           (standing == FOG_SUSPECT || after >= FOG_MAX(tallies[FOG_SUSPECT].packets, LEAST_ORDINARY));
}

static void note_sample(struct fog_subject *subject, const struct fog_scope *scope, const struct fog_event *event,
                        enum fog_standing standing)
{
    struct fog_flow_sample *samples = (struct fog_flow_sample *)((char *)subject + samples_offset(scope));
    struct fog_flow_sample sample = fog_flow_sample_of(event->flow);
    sample.is_ordinary = standing == FOG_ORDINARY;
    for (int side = FOG_CLIENT; event->packet && side <= FOG_SERVER; side++) { /* No report has counted these yet. */
        sample.packets += event->flow->news.packets[side];
        sample.bytes += event->flow->news.bytes[side];
    }
    size_t count = subject->has_old_samples ? 0 : subject->n_samples;
    if (count && fog_flow_sample_same(&samples[count - 1], &sample)) {
        count--;
    } else if (count == FOG_SUBJECT_SAMPLES) {
        memmove(samples, samples + 1, --count * sizeof *samples);
    }
    samples[count] = sample;
    subject->n_samples = count + 1;
    subject->has_old_samples = false;
}

static void worsen(struct fog_sight *sight, struct fog_sight other)
{
    sight->lacks |= other.lacks;
    sight->sampling = FOG_MAX(sight->sampling, other.sampling);
}

/* Where every suspect comes once, as forged addresses do, the peers are just the latest.  An ordinary client must not
 * be among them. */
static bool is_bystander(const struct fog_subject *subject, enum fog_standing standing)
{
    const struct fog_tally *tally = subject->tally[FOG_SHORT];
    return standing == FOG_ORDINARY && subject->peers.worn && tally[FOG_SUSPECT].flows > tally[FOG_ORDINARY].flows;
}

void fog_subject_add(struct fog_subject *subject, const struct fog_scope *scope, const struct fog_event *event,
                     int64_t now)
{
    struct fog_window window = window_of(subject, scope, FOG_SHORT);
    enum fog_standing standing = scope->add(&window, event, now);
    if (event->flow->lacks) {
        worsen(&subject->sight[FOG_SHORT], (struct fog_sight){event->flow->lacks, event->flow->sampling});
    }
    if (standing == FOG_UNCOUNTED) {
        return;
    }
    note_destination(subject, event);
    note_proof(&subject->proof, event);
    struct fog_tally tally = tally_of(event);
    fog_tally_add(&subject->tally[FOG_SHORT][standing], &tally);
    if (is_worth_noting(subject->tally[FOG_SHORT], standing, tally.packets)) {
        note_sample(subject, scope, event, standing);
    }
    if ((scope->any_actor || scope->any_target) && tally.last && !is_bystander(subject, standing)) {
        const struct fog_address *peer = &event->flow->tuple.address[scope->any_actor ? event->actor : !event->actor];
        fog_peers_add(&subject->peers, peer, peer_weight[standing] * (1 + FOG_MIN(tally.packets / 16, 1024)));
    }
}

bool fog_subject_merge(struct fog_subject *subject, const struct fog_scope *scope)
{
    struct fog_window from = window_of(subject, scope, FOG_SHORT), into = window_of(subject, scope, FOG_LONG);
    for (size_t i = 0; i < scope->n_sums; i++) {
        into.sum[i] += from.sum[i];
    }
    for (size_t i = 0; i < scope->n_peaks; i++) {
        into.peak[i] = FOG_MAX(into.peak[i], from.peak[i]);
    }
    for (size_t i = 0; i < scope->n_sketches; i++) {
        fog_sketch_merge(&into.sketch[i], &from.sketch[i]);
    }
    worsen(&subject->sight[FOG_LONG], subject->sight[FOG_SHORT]);
    for (int standing = FOG_SUSPECT; standing <= FOG_ORDINARY; standing++) {
        fog_tally_add(&subject->tally[FOG_LONG][standing], &subject->tally[FOG_SHORT][standing]);
    }

    struct fog_tally times = {.first = subject->long_first, .last = subject->long_last},
                     added = fog_subject_recent(subject);
    bool held_some = times.last;
    fog_tally_add(&times, &added);
    subject->long_first = times.first;
    subject->long_last = times.last;
    return held_some;
}

void fog_subject_clear(struct fog_subject *subject, const struct fog_scope *scope, enum fog_length length)
{
    memset(window_of(subject, scope, length).sum, 0, window_size(scope));
    memset(subject->tally[length], 0, sizeof subject->tally[length]);
    subject->sight[length] = (struct fog_sight){0};
    subject->has_old_samples |= length == FOG_SHORT;
    if (length == FOG_LONG) {
        subject->long_first = subject->long_last = 0;
        subject->flagged[FOG_LONG] = false;
    }
}
