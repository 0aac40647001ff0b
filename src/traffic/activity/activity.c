#include "traffic/activity/activity.h"

#include "base/hash.h"
#include "traffic/activity/subjects.h"
#include "traffic/keyed_hash.h"

enum { PENDING = 8 };

/* An event on its way to its subjects, with copies of what it points to. */
struct pending {
    struct fog_flow flow;
    struct fog_packet packet;
    struct fog_event event;
    uint64_t pair; /* A hash of the client and the service, if the event shows how they get on. */
    size_t n_visits;
    struct fog_visit visits[FOG_N_SCOPES];
};

struct fog_activity {
    struct pending pending[PENDING];
    size_t begun, finished;
    struct fog_subjects subjects[FOG_N_SCOPES];
    struct fog_subjects_shared shared;
    const struct fog_home *home;
    struct fog_history served;
    struct fog_sightings actor_sightings;
};

struct fog_activity *fog_activity_new(size_t budget, fog_judge *judge, void *context)
{
    struct fog_activity *activity = fog_alloc(1, sizeof *activity);
    static const struct fog_home of_a_file;
    activity->home = &of_a_file;
    activity->shared.judge = judge;
    activity->shared.context = context;
    fog_history_init(&activity->served, budget / 8);
    size_t shares = 0;
    for (size_t i = 0; i < FOG_N_SCOPES; i++) {
        shares += fog_scopes[i]->budget_share;
    }
    for (size_t i = 0; i < FOG_N_SCOPES; i++) {
        const struct fog_scope *scope = fog_scopes[i];
        fog_subjects_init(&activity->subjects[i], scope, budget / shares * scope->budget_share, &activity->shared);
    }
    return activity;
}

void fog_activity_free(struct fog_activity *activity)
{
    for (size_t i = 0; activity && i < FOG_N_SCOPES; i++) {
        fog_pool_free(&activity->subjects[i].pool);
    }
    free(activity);
}

void fog_activity_set_home(struct fog_activity *activity, const struct fog_home *home)
{
    activity->home = home;
}

static void finish_event(struct fog_activity *activity)
{
    struct pending *pending = &activity->pending[activity->finished++ % PENDING];
    struct fog_event *event = &pending->event;
    const struct fog_flow *flow = &pending->flow;
    if (pending->pair && flow->facts & FOG_FLOW_WASTED) {
        event->familiar = fog_history_has(&activity->served, pending->pair);
    } else if (pending->pair) {
        fog_history_add(&activity->served, pending->pair);
    }
    for (size_t i = 0; i < pending->n_visits; i++) {
        fog_subjects_add(&activity->subjects[pending->visits[i].scope], event, &pending->visits[i]);
    }
}

static void finish_events(struct fog_activity *activity)
{
    while (activity->finished < activity->begun) {
        finish_event(activity);
    }
}

static uint64_t hash_client_and_service(const struct fog_tuple *tuple)
{
    uint64_t service = (uint64_t)tuple->protocol << 16 | tuple->port[FOG_SERVER];
    return fog_hash(tuple->address, sizeof tuple->address, fog_hash_number(service));
}

/* An actor in a crowd gets subjects of its own only when it comes again. */
static bool is_stranger(struct fog_activity *activity, const struct fog_event *event)
{
    const struct fog_address *actor = &event->flow->tuple.address[event->actor];
    return event->is_new && !fog_sightings_repeat(&activity->actor_sightings, fog_hash(actor, sizeof *actor, 0)) &&
           (event->flow->signs & (FOG_SIGN_CROWDED | FOG_SIGN_CROWD_OF_ONE)) == FOG_SIGN_CROWDED;
}

static void plan_visits(struct fog_activity *activity, const struct fog_event *event, struct pending *pending)
{
    const struct fog_tuple *tuple = &event->flow->tuple;
    static const struct fog_address anyone;
    bool only_as_one_of_many = is_stranger(activity, event);
    pending->n_visits = 0;
    for (size_t which = 0; which < FOG_N_SCOPES; which++) {
        const struct fog_scope *scope = fog_scopes[which];
        if (!(event->packet ? scope->of_packets : scope->of_flows) || (only_as_one_of_many && !scope->any_actor)) {
            continue;
        }
        struct fog_visit *visit = &pending->visits[pending->n_visits];
        visit->key = (struct fog_subject_key){
            .address = {scope->any_actor ? anyone : tuple->address[event->actor],
                        scope->any_target ? anyone : tuple->address[!event->actor]},
            .network = fog_tuple_network(tuple),
        };
        enum fog_concern concern = scope->concern(event, &visit->key);
        visit->scope = which;
        visit->creates = concern == FOG_CREATE;
        pending->n_visits += concern != FOG_IGNORE;
    }
}

/* An event passes three stages, a few events apart, so that what each stage needs from memory is already on its way:
 * its subjects are named, then found, then updated. */
static void add_event(struct fog_activity *activity, const struct fog_event *event)
{
    if (activity->begun - activity->finished == PENDING) {
        finish_event(activity);
    }
    const struct pending *halfway = &activity->pending[(activity->begun + PENDING / 2) % PENDING];
    for (const struct fog_visit *visit = halfway->visits; visit < halfway->visits + halfway->n_visits; visit++) {
        fog_subjects_prefetch(&activity->subjects[visit->scope], visit);
    }

    const struct fog_flow *flow = event->flow;
    struct pending *pending = &activity->pending[activity->begun % PENDING];
    plan_visits(activity, event, pending);
    if (!pending->n_visits && event->packet) {
        return;
    }
    activity->begun++;
    pending->flow = *flow;
    pending->event = *event;
    pending->event.flow = &pending->flow;
    pending->event.home = activity->home;
    if (event->packet) {
        pending->packet = *event->packet;
        pending->event.packet = &pending->packet;
    }
    bool is_news = event->is_new || (!event->packet && fog_flow_change(flow, FOG_FLOW_WASTED) < 0);
    pending->pair = is_news ? hash_client_and_service(&flow->tuple) : 0;
    fog_history_prefetch(&activity->served, pending->pair);
    for (struct fog_visit *visit = pending->visits; visit < pending->visits + pending->n_visits; visit++) {
        const struct fog_subject_key *key = &visit->key;
        visit->hash =
            (uint32_t)fog_pair_hash(key->address, ((uint64_t)key->network << 32 | key->detail) * 511 + key->protocol);
        fog_pool_prefetch_index(&activity->subjects[visit->scope].pool, visit->hash);
    }
}

static void add_packet(void *context, const struct fog_flow *flow, const struct fog_packet *packet, unsigned side)
{
    if (fog_packet_is_notable(packet) && packet->kind != FOG_PACKET_ARP && !(flow->signs & FOG_SIGN_TO_GROUP)) {
        add_event(context, &(struct fog_event){.flow = flow, .packet = packet, .side = side});
    }
}

static unsigned actor_of(const struct fog_flow *flow)
{
    return flow->facts & FOG_FLOW_UNSOLICITED ? FOG_SERVER : FOG_CLIENT;
}

static void add_report(void *context, const struct fog_flow *flow)
{
    /* Only packets show whether a solicitation was answered. */
    if (!(flow->signs & (FOG_SIGN_TO_GROUP | FOG_SIGN_REACTION)) ||
        (fog_tuple_is_solicitation(&flow->tuple) && !flow->lacks)) {
        add_event(context, &(struct fog_event){.flow = flow, .actor = actor_of(flow), .is_new = !flow->previous});
    }
}

static void expect(void *context, const struct fog_flow *flow, const struct fog_packet *packet, enum fog_notice notice)
{
    const struct fog_activity *activity = context;
    if (notice == FOG_SECOND_NOTICE && !packet && !flow->previous) {
        const struct fog_address *actor = &flow->tuple.address[actor_of(flow)];
        fog_sightings_prefetch(&activity->actor_sightings, fog_hash(actor, sizeof *actor, 0));
    }
}

static void advance(void *context, int64_t now)
{
    struct fog_activity *activity = context;
    if (now / FOG_SECOND == activity->shared.now / FOG_SECOND) {
        return; /* Windows close on whole seconds. */
    }
    finish_events(activity);
    while (activity->shared.next_due <= now) {
        activity->shared.now = FOG_MAX(activity->shared.now, activity->shared.next_due);
        activity->shared.next_due = INT64_MAX;
        for (size_t which = 0; which < FOG_N_SCOPES; which++) {
            fog_subjects_review(&activity->subjects[which]);
        }
    }
    activity->shared.now = now;
}

static void restart(void *context)
{
    struct fog_activity *activity = context;
    finish_events(activity);
    for (size_t which = 0; which < FOG_N_SCOPES; which++) {
        fog_subjects_finish(&activity->subjects[which]);
    }
    activity->shared.now = activity->shared.next_due = 0;
}

struct fog_flow_reader fog_activity_reader(struct fog_activity *activity)
{
    return (struct fog_flow_reader){activity, advance, restart, add_packet, add_report, NULL, expect};
}
