#include "traffic/activity/activity.h"

#include "base/hash.h"
#include "traffic/activity/history.h"

#define SHORT_WINDOW (10 * FOG_SECOND)

enum queue {
    ACTIVE, /* Its short window is open. */
    SLIGHT, /* Resting, with next to nothing in its long window. */
    RESTING,
    N_QUEUES,
};

enum {
    BATCH = FOG_ACTIVITY_BATCH,
    SLIGHT_FLOWS = 2,
    PENDING = 8,
    FIRST_LOOK = 200,
    LAST_LOOK = 5000
};

/* An event on its way to its subjects, with copies of what it points to. */
struct pending {
    struct fog_flow flow;
    struct fog_packet packet;
    struct fog_event event;
    uint64_t pair; /* A hash of the client and the service, if the event shows how they get on. */
    size_t n_visits;
    struct visit {
        struct fog_subject_key key;
        uint32_t hash;
        uint8_t scope;
        bool creates;
    } visits[FOG_N_SCOPES];
};

struct fog_activity {
    struct pending pending[PENDING];
    size_t begun, finished;
    struct fog_pool subjects[FOG_N_SCOPES];
    const struct fog_home *home;
    fog_judge *judge;
    void *context;
    int64_t now, next_due;
    struct fog_history served;
    struct fog_sightings actor_sightings, subject_sightings;
    struct fog_activity_row rows[BATCH];
};

struct fog_activity *fog_activity_new(size_t budget, fog_judge *judge, void *context)
{
    struct fog_activity *activity = fog_alloc(1, sizeof *activity);
    static const struct fog_home of_a_file;
    activity->home = &of_a_file;
    activity->judge = judge;
    activity->context = context;
    size_t shares = 0;
    for (size_t i = 0; i < FOG_N_SCOPES; i++) {
        shares += fog_scopes[i]->budget_share;
    }
    for (size_t i = 0; i < FOG_N_SCOPES; i++) {
        const struct fog_scope *scope = fog_scopes[i];
        fog_pool_init(&activity->subjects[i], fog_subject_size(scope), budget / shares * scope->budget_share);
        activity->subjects[i].hot_size = fog_subject_size_without_long(scope);
    }
    return activity;
}

void fog_activity_free(struct fog_activity *activity)
{
    for (size_t i = 0; activity && i < FOG_N_SCOPES; i++) {
        fog_pool_free(&activity->subjects[i]);
    }
    free(activity);
}

void fog_activity_set_home(struct fog_activity *activity, const struct fog_home *home)
{
    activity->home = home;
}

/* The time that the subject's events have reached. */
static int64_t time_of(const struct fog_activity *activity, const struct fog_subject *subject)
{
    return activity->now - subject->lag;
}

static bool make_row(struct fog_activity_row *row, const struct fog_scope *scope, struct fog_subject *subject,
                     enum fog_length length)
{
    row->window = fog_subject_window(subject, scope, length);
    if (!scope->has_evidence(&row->window)) {
        return false;
    }
    row->scope = scope;
    row->subject = subject;
    row->length = length;
    row->flagged = row->is_early = false;
    row->features.count = 0;
    scope->describe(&row->window, &row->features);

    /* Once an attack is under way, what came between its windows belongs to it too. */
    enum fog_length told = subject->flagged[FOG_LONG] ? FOG_LONG : length;
    const struct fog_tally *tally = subject->tally[told];
    row->story = fog_subject_window(subject, scope, told);
    row->tally = tally[FOG_SUSPECT];
    if (scope->ordinary_counts && scope->ordinary_counts(&row->window)) {
        fog_tally_add(&row->tally, &tally[FOG_ORDINARY]);
    }
    const struct fog_tally *latest = subject->tally[FOG_SHORT];
    row->last = FOG_MAX(latest[FOG_SUSPECT].last, latest[FOG_ORDINARY].last);
    row->last = row->last ? row->last : subject->long_last;
    row->first = row->last - (int64_t)((double)row->window.span * FOG_SECOND);
    return row->tally.last;
}

/* A subject whose short window is closing. */
struct review {
    struct fog_subject *subject;
    bool goes_on, long_is_longer;
    bool flagged[2];
};

static void judge_windows(struct fog_activity *activity, const struct fog_scope *scope, struct review *reviews,
                          size_t count, enum fog_length length)
{
    struct review *asked[BATCH];
    size_t n_rows = 0;
    for (struct review *review = reviews; review < reviews + count; review++) {
        bool adds_something = length == FOG_SHORT || (review->long_is_longer && !review->flagged[FOG_SHORT]);
        if (adds_something && make_row(&activity->rows[n_rows], scope, review->subject, length)) {
            asked[n_rows++] = review;
        }
    }
    if (n_rows) {
        activity->judge(activity->context, activity->rows, n_rows);
    }
    for (size_t i = 0; i < n_rows; i++) {
        asked[i]->flagged[length] = activity->rows[i].flagged;
    }
}

static void open_window(struct fog_activity *activity, struct fog_subject *subject)
{
    /* Rounded to a second, so that many windows close together and are scored in one batch. */
    subject->due = (activity->now + SHORT_WINDOW) / FOG_SECOND * FOG_SECOND;
    activity->next_due = FOG_MIN(activity->next_due, subject->due);
    subject->next_look = subject->flagged[FOG_LONG] ? UINT32_MAX : FIRST_LOOK;
}

static void conclude(struct fog_activity *activity, size_t which, const struct review *review)
{
    const struct fog_scope *scope = fog_scopes[which];
    struct fog_subject *subject = review->subject;
    if (review->flagged[FOG_SHORT] && !subject->flagged[FOG_LONG] && review->long_is_longer) {
        /* The long window now tells the story of this attack, so it forgets what came before. */
        fog_subject_clear(subject, scope, FOG_LONG);
        fog_subject_merge(subject, scope);
    }
    if (review->flagged[FOG_SHORT] || review->flagged[FOG_LONG]) {
        memset(subject->tally[FOG_LONG], 0, sizeof subject->tally[FOG_LONG]);
        subject->flagged[FOG_LONG] = true;
    }
    /* An attack that short windows saw is over when they stop seeing it.  The long one must not carry it on. */
    bool is_over = subject->flagged[FOG_SHORT] && !review->flagged[FOG_SHORT];
    subject->flagged[FOG_SHORT] = review->flagged[FOG_SHORT];
    fog_subject_clear(subject, scope, FOG_SHORT);
    if (is_over || time_of(activity, subject) - subject->long_first >= scope->long_window) {
        fog_subject_clear(subject, scope, FOG_LONG);
    }

    const struct fog_tally *tally = subject->tally[FOG_LONG];
    bool is_slight = tally[FOG_SUSPECT].flows < SLIGHT_FLOWS && !subject->flagged[FOG_LONG];
    fog_pool_move(&activity->subjects[which], &subject->slot, review->goes_on ? ACTIVE : is_slight ? SLIGHT : RESTING);
    if (review->goes_on) {
        open_window(activity, subject);
    }
}

static struct review begin_review(const struct fog_activity *activity, const struct fog_scope *scope,
                                  struct fog_subject *subject)
{
    int64_t now = time_of(activity, subject);
    struct fog_window window = fog_subject_window(subject, scope, FOG_SHORT);
    bool goes_on = scope->goes_on && scope->goes_on(&window, now);
    if (goes_on) {
        fog_tally_add(&subject->tally[FOG_SHORT][FOG_SUSPECT], &(struct fog_tally){.first = now, .last = now});
    }
    return (struct review){subject, goes_on, .long_is_longer = fog_subject_merge(subject, scope)};
}

static void finish_reviews(struct fog_activity *activity, size_t which, struct review *reviews, size_t count)
{
    judge_windows(activity, fog_scopes[which], reviews, count, FOG_SHORT);
    judge_windows(activity, fog_scopes[which], reviews, count, FOG_LONG);
    for (size_t i = 0; i < count; i++) {
        conclude(activity, which, &reviews[i]);
    }
}

/* Closes the short windows of up to 'most' subjects that are due by 'until'.  Returns how many. */
static size_t review_some(struct fog_activity *activity, size_t which, size_t most, int64_t until)
{
    const struct fog_scope *scope = fog_scopes[which];
    struct fog_pool *pool = &activity->subjects[which];
    struct review reviews[BATCH];
    size_t count = 0;
    for (uint32_t number = pool->queues[ACTIVE].head; number && count < FOG_MIN(most, BATCH);) {
        struct fog_subject *subject = fog_pool_slot(pool, number);
        if (subject->due > until) {
            break;
        }
        number = subject->slot.next;
        fog_prefetch(fog_pool_slot(pool, number), pool->slot_size);
        reviews[count++] = begin_review(activity, scope, subject);
    }
    finish_reviews(activity, which, reviews, count);
    return count;
}

/* The subject that a full scope can best do without. */
static struct fog_subject *least_needed(struct fog_activity *activity, size_t which)
{
    struct fog_pool *pool = &activity->subjects[which];
    if (!pool->queues[SLIGHT].count && pool->queues[RESTING].count <= pool->capacity / 2) {
        review_some(activity, which, BATCH, INT64_MAX);
    }
    bool slight_goes = pool->queues[SLIGHT].count && pool->queues[RESTING].count <= pool->capacity / 2;
    enum queue queue = slight_goes ? SLIGHT : pool->queues[RESTING].count ? RESTING : ACTIVE;
    return fog_pool_oldest(pool, queue);
}

static struct fog_subject *admit(struct fog_activity *activity, size_t which, const struct fog_subject_key *key,
                                 uint32_t hash)
{
    struct fog_pool *pool = &activity->subjects[which];
    if (fog_pool_is_full(pool)) {
        const struct fog_subject *oldest = fog_pool_oldest(pool, SLIGHT);
        bool is_pressed = !oldest || activity->now - oldest->due < FOG_MINUTE;
        if (is_pressed && !fog_sightings_repeat(&activity->subject_sightings, fog_hash(key, sizeof *key, which))) {
            return NULL;
        }
        struct fog_subject *spare = least_needed(activity, which);
        fog_pool_prefetch_after(pool, &spare->slot);
        fog_pool_remove(pool, &spare->slot);
    }
    struct fog_subject *subject = fog_pool_add(pool, hash, ACTIVE);
    subject->key = *key;
    open_window(activity, subject);
    return subject;
}

static bool has_key(const void *slot, const void *key)
{
    const struct fog_subject_key *a = &((const struct fog_subject *)slot)->key, *b = key;
    return fog_address_equal(&a->address[FOG_ACTOR], &b->address[FOG_ACTOR]) &&
           fog_address_equal(&a->address[FOG_TARGET], &b->address[FOG_TARGET]) && a->network == b->network &&
           a->protocol == b->protocol && a->detail == b->detail;
}

/* A fast attack cannot wait for its window to close, so the window is also judged each time that it doubles. */
static void look_early(struct fog_activity *activity, size_t which, struct fog_subject *subject)
{
    const struct fog_scope *scope = fog_scopes[which];
    uint32_t packets = subject->tally[FOG_SHORT][FOG_SUSPECT].packets + subject->tally[FOG_SHORT][FOG_ORDINARY].packets;
    if (packets < subject->next_look) {
        return;
    }
    subject->next_look = packets < LAST_LOOK ? 2 * packets : UINT32_MAX;
    struct fog_activity_row *row = activity->rows;
    if (!make_row(row, scope, subject, FOG_SHORT)) {
        return;
    }
    row->is_early = true;
    activity->judge(activity->context, row, 1);
    if (row->flagged) {
        struct review review = {subject, .goes_on = true, .flagged[FOG_SHORT] = true};
        review.long_is_longer = fog_subject_merge(subject, scope);
        conclude(activity, which, &review);
    }
}

/* Minutes of records can arrive in one moment, so their windows go by the records' own times. */
static void follow_records(struct fog_activity *activity, size_t which, struct fog_subject *subject,
                           const struct fog_flow *flow)
{
    int64_t time = flow->lacks && flow->news.first ? FOG_MIN(flow->news.first, activity->now) : activity->now;
    struct fog_tally recent = fog_subject_recent(subject);
    if (recent.last && llabs(time - recent.first) >= SHORT_WINDOW && time_of(activity, subject) != time) {
        struct review review = begin_review(activity, fog_scopes[which], subject);
        finish_reviews(activity, which, &review, 1);
    }
    subject->lag = activity->now - time;
}

static void add_to_subject(struct fog_activity *activity, const struct fog_event *event, const struct visit *visit)
{
    const struct fog_scope *scope = fog_scopes[visit->scope];
    struct fog_pool *pool = &activity->subjects[visit->scope];
    struct fog_subject *subject = fog_pool_find(pool, visit->hash, has_key, &visit->key);
    if (!subject && !(visit->creates && (subject = admit(activity, visit->scope, &visit->key, visit->hash)))) {
        return;
    }
    if (event->flow->lacks || subject->lag) {
        follow_records(activity, visit->scope, subject, event->flow);
    }
    int64_t now = time_of(activity, subject);
    if (subject->slot.queue != ACTIVE) {
        if (llabs(now - subject->long_last) >= (subject->flagged[FOG_SHORT] ? FOG_MINUTE : scope->long_window)) {
            subject->flagged[FOG_SHORT] = false;
            fog_subject_clear(subject, scope, FOG_LONG);
        }
        fog_pool_move(pool, &subject->slot, ACTIVE);
        open_window(activity, subject);
    }
    fog_subject_add(subject, scope, event, now);
    look_early(activity, visit->scope, subject);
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
        add_to_subject(activity, event, &pending->visits[i]);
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
        struct visit *visit = &pending->visits[pending->n_visits];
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
    for (const struct visit *visit = halfway->visits; visit < halfway->visits + halfway->n_visits; visit++) {
        fog_pool_prefetch_match(&activity->subjects[visit->scope], visit->hash);
    }

    const struct fog_flow *flow = event->flow;
    struct pending *pending = &activity->pending[activity->begun++ % PENDING];
    plan_visits(activity, event, pending);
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
    for (struct visit *visit = pending->visits; visit < pending->visits + pending->n_visits; visit++) {
        const struct fog_pool *pool = &activity->subjects[visit->scope];
        visit->hash = (uint32_t)fog_hash(&visit->key, sizeof visit->key, pool->secret);
        fog_pool_prefetch_index(pool, visit->hash);
    }
}

static void add_packet(void *context, const struct fog_flow *flow, const struct fog_packet *packet, unsigned side)
{
    if (fog_packet_is_notable(packet) && packet->kind != FOG_PACKET_ARP && !(flow->signs & FOG_SIGN_TO_GROUP)) {
        add_event(context, &(struct fog_event){.flow = flow, .packet = packet, .side = side});
    }
}

static void add_report(void *context, const struct fog_flow *flow)
{
    if (!(flow->signs & (FOG_SIGN_TO_GROUP | FOG_SIGN_REACTION))) {
        unsigned actor = flow->facts & FOG_FLOW_UNSOLICITED ? FOG_SERVER : FOG_CLIENT;
        add_event(context, &(struct fog_event){.flow = flow, .actor = actor, .is_new = !flow->previous});
    }
}

static void advance(void *context, int64_t now)
{
    struct fog_activity *activity = context;
    if (now / FOG_SECOND == activity->now / FOG_SECOND) {
        return; /* Windows close on whole seconds. */
    }
    finish_events(activity);
    while (activity->next_due <= now) {
        activity->now = FOG_MAX(activity->now, activity->next_due);
        activity->next_due = INT64_MAX;
        for (size_t which = 0; which < FOG_N_SCOPES; which++) {
            while (review_some(activity, which, BATCH, activity->now)) {
            }
            const struct fog_subject *next = fog_pool_oldest(&activity->subjects[which], ACTIVE);
            activity->next_due = FOG_MIN(activity->next_due, next ? next->due : INT64_MAX);
        }
    }
    activity->now = now;
}

static void restart(void *context)
{
    struct fog_activity *activity = context;
    finish_events(activity);
    for (size_t which = 0; which < FOG_N_SCOPES; which++) {
        struct fog_pool *pool = &activity->subjects[which];
        for (size_t left = pool->queues[ACTIVE].count; left;) {
            left -= review_some(activity, which, left, INT64_MAX);
        }
        for (unsigned queue = 0; queue < N_QUEUES; queue++) {
            for (struct fog_slot *slot; (slot = fog_pool_oldest(pool, queue));) {
                fog_pool_remove(pool, slot);
            }
        }
    }
    activity->now = activity->next_due = 0;
}

struct fog_flow_reader fog_activity_reader(struct fog_activity *activity)
{
    return (struct fog_flow_reader){activity, advance, restart, add_packet, add_report, NULL};
}
