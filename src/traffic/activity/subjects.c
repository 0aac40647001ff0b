#include "traffic/activity/subjects.h"

#include "base/hash.h"

#define SHORT_WINDOW (10 * FOG_SECOND)

enum queue {
    ACTIVE, /* Its short window is open. */
    SLIGHT, /* Resting, with next to nothing in its long window. */
    RESTING,
    N_QUEUES,
};

enum { BATCH = FOG_ACTIVITY_BATCH, SLIGHT_FLOWS = 2, FIRST_LOOK = 200, LAST_LOOK = 5000 };

void fog_subjects_init(struct fog_subjects *table, const struct fog_scope *scope, size_t budget,
                       struct fog_subjects_shared *shared)
{
    *table = (struct fog_subjects){.scope = scope, .shared = shared};
    fog_pool_init(&table->pool, fog_subject_size(scope), budget);
    table->pool.hot_size = fog_subject_size_without_long(scope);
}

/* The time that the subject's events have reached. */
static int64_t time_of(const struct fog_subjects *table, const struct fog_subject *subject)
{
    return table->shared->now - subject->lag;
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
    /* The victim's usual traffic may have opened the window earlier, and may go on after. */
    if (!subject->flagged[FOG_LONG]) {
        subject->story_first = row->tally.first;
        subject->story_packets = 0;
    }
    row->story_packets = subject->story_packets + (float)row->tally.packets;
    row->story.span = (float)fog_seconds(row->tally.last - subject->story_first);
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

static void judge_windows(struct fog_subjects *table, struct review *reviews, size_t count, enum fog_length length)
{
    const struct fog_scope *scope = table->scope;
    struct review *asked[BATCH];
    size_t n_rows = 0;
    for (struct review *review = reviews; review < reviews + count; review++) {
        bool adds_something = length == FOG_SHORT || (review->long_is_longer && !review->flagged[FOG_SHORT]);
        if (adds_something && make_row(&table->shared->rows[n_rows], scope, review->subject, length)) {
            asked[n_rows++] = review;
        }
    }
    if (n_rows) {
        table->shared->judge(table->shared->context, table->shared->rows, n_rows);
    }
    for (size_t i = 0; i < n_rows; i++) {
        const struct fog_activity_row *row = &table->shared->rows[i];
        asked[i]->flagged[length] = row->flagged;
        asked[i]->subject->story_packets += row->flagged ? (float)row->tally.packets : 0;
    }
}

static void open_window(struct fog_subjects *table, struct fog_subject *subject)
{
    /* Rounded to a second, so that many windows close together and are scored in one batch. */
    subject->due = (table->shared->now + SHORT_WINDOW) / FOG_SECOND * FOG_SECOND;
    table->shared->next_due = FOG_MIN(table->shared->next_due, subject->due);
    subject->next_look = subject->flagged[FOG_LONG] ? UINT32_MAX : FIRST_LOOK;
}

static void conclude(struct fog_subjects *table, const struct review *review)
{
    const struct fog_scope *scope = table->scope;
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
    if (is_over || time_of(table, subject) - subject->long_first >= scope->long_window) {
        fog_subject_clear(subject, scope, FOG_LONG);
    }

    const struct fog_tally *tally = subject->tally[FOG_LONG];
    /* A tunnel can be one flow, so there each question and its answer count as one. */
    uint32_t flows = scope->of_flows ? tally[FOG_SUSPECT].flows : (tally[FOG_SUSPECT].packets + 1) / 2;
    bool is_slight = flows < SLIGHT_FLOWS && !subject->flagged[FOG_LONG];
    fog_pool_move(&table->pool, &subject->slot, review->goes_on ? ACTIVE : is_slight ? SLIGHT : RESTING);
    if (review->goes_on) {
        open_window(table, subject);
    }
}

static struct review begin_review(const struct fog_subjects *table, struct fog_subject *subject)
{
    const struct fog_scope *scope = table->scope;
    int64_t now = time_of(table, subject);
    struct fog_window window = fog_subject_window(subject, scope, FOG_SHORT);
    bool goes_on = scope->goes_on && scope->goes_on(&window, now);
    if (goes_on) {
        fog_tally_add(&subject->tally[FOG_SHORT][FOG_SUSPECT], &(struct fog_tally){.first = now, .last = now});
    }
    return (struct review){subject, goes_on, .long_is_longer = fog_subject_merge(subject, scope)};
}

static void finish_reviews(struct fog_subjects *table, struct review *reviews, size_t count)
{
    judge_windows(table, reviews, count, FOG_SHORT);
    judge_windows(table, reviews, count, FOG_LONG);
    for (size_t i = 0; i < count; i++) {
        conclude(table, &reviews[i]);
    }
}

/* Closes the short windows of up to 'most' subjects that are due by 'until'.  Returns how many. */
static size_t review_some(struct fog_subjects *table, size_t most, int64_t until)
{
    struct fog_pool *pool = &table->pool;
    struct review reviews[BATCH];
    size_t count = 0;
    for (uint32_t number = pool->queues[ACTIVE].head; number && count < FOG_MIN(most, BATCH);) {
        struct fog_subject *subject = fog_pool_slot(pool, number);
        if (subject->due > until) {
            break;
        }
        number = subject->slot.next;
        fog_prefetch(fog_pool_slot(pool, number), pool->slot_size);
        reviews[count++] = begin_review(table, subject);
    }
    finish_reviews(table, reviews, count);
    return count;
}

/* The subject that a full scope can best do without. */
static struct fog_subject *least_needed(struct fog_subjects *table)
{
    struct fog_pool *pool = &table->pool;
    if (!pool->queues[SLIGHT].count && pool->queues[RESTING].count <= pool->capacity / 2) {
        review_some(table, BATCH, INT64_MAX);
    }
    bool slight_goes = pool->queues[SLIGHT].count && pool->queues[RESTING].count <= pool->capacity / 2;
    enum queue queue = slight_goes ? SLIGHT : pool->queues[RESTING].count ? RESTING : ACTIVE;
    return fog_pool_oldest(pool, queue);
}

static uint64_t sighting_of(const struct fog_subjects *table, const struct fog_subject_key *key)
{
    return fog_hash(key, sizeof *key, fog_scope_number(table->scope));
}

static struct fog_subject *admit(struct fog_subjects *table, const struct fog_subject_key *key, uint32_t hash)
{
    struct fog_pool *pool = &table->pool;
    if (fog_pool_is_full(pool)) {
        const struct fog_subject *oldest = fog_pool_oldest(pool, SLIGHT);
        bool is_pressed = !oldest || table->shared->now - oldest->due < FOG_MINUTE;
        if (is_pressed && !fog_sightings_repeat(&table->shared->sightings, sighting_of(table, key))) {
            return NULL;
        }
        struct fog_subject *spare = least_needed(table);
        fog_pool_prefetch_after(pool, &spare->slot);
        fog_pool_remove(pool, &spare->slot);
    }
    struct fog_subject *subject = fog_pool_add(pool, hash, ACTIVE);
    subject->key = *key;
    open_window(table, subject);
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
static void look_early(struct fog_subjects *table, struct fog_subject *subject)
{
    const struct fog_scope *scope = table->scope;
    uint32_t packets = subject->tally[FOG_SHORT][FOG_SUSPECT].packets + subject->tally[FOG_SHORT][FOG_ORDINARY].packets;
    if (packets < subject->next_look) {
        return;
    }
    subject->next_look = packets < LAST_LOOK ? 2 * packets : UINT32_MAX;
    struct fog_activity_row *row = table->shared->rows;
    if (!make_row(row, scope, subject, FOG_SHORT)) {
        return;
    }
    row->is_early = true;
    table->shared->judge(table->shared->context, row, 1);
    if (row->flagged) {
        subject->story_packets = row->story_packets;
        struct review review = {subject, .goes_on = true, .flagged[FOG_SHORT] = true};
        review.long_is_longer = fog_subject_merge(subject, scope);
        conclude(table, &review);
    }
}

/* Minutes of records can arrive in one moment, so their windows go by the records' own times. */
static void follow_records(struct fog_subjects *table, struct fog_subject *subject, const struct fog_flow *flow)
{
    int64_t time = flow->lacks && flow->news.first ? FOG_MIN(flow->news.first, table->shared->now) : table->shared->now;
    struct fog_tally recent = fog_subject_recent(subject);
    if (recent.last && llabs(time - recent.first) >= SHORT_WINDOW && time_of(table, subject) != time) {
        struct review review = begin_review(table, subject);
        finish_reviews(table, &review, 1);
    }
    subject->lag = table->shared->now - time;
}

void fog_subjects_prefetch(const struct fog_subjects *table, const struct fog_visit *visit)
{
    uint32_t number = fog_pool_likely_slot(&table->pool, visit->hash);
    if (number) {
        fog_pool_prefetch_slot(&table->pool, number);
    } else if (visit->creates && fog_pool_is_full(&table->pool)) {
        fog_sightings_prefetch(&table->shared->sightings, sighting_of(table, &visit->key));
    }
}

void fog_subjects_add(struct fog_subjects *table, const struct fog_event *event, const struct fog_visit *visit)
{
    const struct fog_scope *scope = table->scope;
    struct fog_pool *pool = &table->pool;
    struct fog_subject *subject = fog_pool_find(pool, visit->hash, has_key, &visit->key);
    if (!subject && !(visit->creates && (subject = admit(table, &visit->key, visit->hash)))) {
        return;
    }
    if (event->flow->lacks || subject->lag) {
        follow_records(table, subject, event->flow);
    }
    int64_t now = time_of(table, subject);
    if (subject->slot.queue != ACTIVE) {
        if (llabs(now - subject->long_last) >= (subject->flagged[FOG_SHORT] ? FOG_MINUTE : scope->long_window)) {
            subject->flagged[FOG_SHORT] = false;
            fog_subject_clear(subject, scope, FOG_LONG);
        }
        fog_pool_move(pool, &subject->slot, ACTIVE);
        open_window(table, subject);
    }
    fog_subject_add(subject, scope, event, now);
    look_early(table, subject);
}

void fog_subjects_review(struct fog_subjects *table)
{
    struct fog_subjects_shared *shared = table->shared;
    while (review_some(table, BATCH, shared->now)) {
    }
    const struct fog_subject *next = fog_pool_oldest(&table->pool, ACTIVE);
    shared->next_due = FOG_MIN(shared->next_due, next ? next->due : INT64_MAX);
}

void fog_subjects_finish(struct fog_subjects *table)
{
    for (size_t left = table->pool.queues[ACTIVE].count; left;) {
        left -= review_some(table, left, INT64_MAX);
    }
    fog_pool_clear(&table->pool);
}
