#include "detect/incidents.h"

#include "detect/ties.h"

#define AT_ONCE INT64_MIN /* A time to close that comes before all others. */

enum { MOST_OPEN = 1024 };

struct fog_incidents {
    struct fog_incident_reader reader;
    struct fog_verticals verticals;
    struct fog_lead *leads; /* Oldest first. */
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

/* What was announced stands, whatever came later. */
static bool stands(const struct fog_incidents *incidents, const struct fog_lead *lead)
{
    bool stands = fog_lead_is_confirmed(lead);
    for (size_t i = 0; stands && !lead->incident.is_open && i < incidents->count; i++) {
        stands = !fog_lead_is_side_effect(lead, &incidents->leads[i]);
    }
    return stands;
}

void fog_incidents_explain(struct fog_incidents *incidents)
{
    for (size_t i = 0; i < incidents->count; i++) {
        fog_lead_explain(&incidents->leads[i]);
    }
}

static void announce(const struct fog_incidents *incidents, struct fog_lead *lead, const struct fog_verdict *verdict)
{
    const struct fog_incident_reader *reader = &incidents->reader;
    if (!(reader->opened || reader->joined) || !stands(incidents, lead)) {
        return;
    }
    bool is_new = !lead->incident.is_open;
    lead->incident.is_open = true;
    if (is_new) {
        fog_lead_explain(lead);
    }
    struct fog_incident incident = fog_lead_incident(lead);
    if (is_new && reader->opened) {
        reader->opened(reader->context, &incident);
    }
    if (reader->joined) {
        reader->joined(reader->context, &incident, verdict);
    }
}

/* If the cause is marked false, its side effects must not come out in its place. */
static void gather_side_effects(const struct fog_incidents *incidents, struct fog_lead *closing)
{
    for (struct fog_lead *other = incidents->leads; other < incidents->leads + incidents->count; other++) {
        if (!other->incident.is_open && fog_lead_is_side_effect(other, closing)) {
            fog_ranges_merge(&closing->incident.ranges, &other->incident.ranges);
        } else if (!closing->incident.is_open && fog_lead_is_side_effect(closing, other)) {
            fog_ranges_merge(&other->incident.ranges, &closing->incident.ranges);
        }
    }
}

static void close_lead(const struct fog_incidents *incidents, struct fog_lead *lead)
{
    gather_side_effects(incidents, lead);
    if (stands(incidents, lead)) {
        fog_lead_explain(lead);
        struct fog_incident incident = fog_lead_incident(lead);
        incident.is_open = false;
        if (lead->incident.is_open || !incidents->reader.opened) {
            incidents->reader.closed(incidents->reader.context, &incident);
        }
    }
}

static void close_due(struct fog_incidents *incidents, int64_t now)
{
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
        const struct fog_lead *lead = &incidents->leads[i];
        if (lead->closes > now) {
            incidents->next_close = FOG_MIN(incidents->next_close, lead->closes);
            memmove(&incidents->leads[kept++], lead, sizeof *lead);
        }
    }
    incidents->count = kept;
}

void fog_incidents_advance(struct fog_incidents *incidents, int64_t now)
{
    incidents->now = now;
    close_due(incidents, now);
}

void fog_incidents_close(struct fog_incidents *incidents, fog_incident_test *test, void *context)
{
    for (size_t i = 0; i < incidents->count; i++) {
        struct fog_incident incident = fog_lead_incident(&incidents->leads[i]);
        if (incident.is_open && test(context, &incident)) {
            incidents->leads[i].closes = incidents->next_close = AT_ONCE;
        }
    }
    close_due(incidents, AT_ONCE);
}

static int least_needed_first(const void *a, const void *b)
{
    const struct fog_lead *x = *(struct fog_lead *const *)a, *y = *(struct fog_lead *const *)b;
    int64_t longer = (x->incident.last - x->incident.first) - (y->incident.last - y->incident.first);
    if (fog_lead_is_confirmed(x) != fog_lead_is_confirmed(y)) {
        return fog_lead_is_confirmed(x) - fog_lead_is_confirmed(y);
    }
    return longer ? (longer > 0) - (longer < 0) : (x > y) - (x < y);
}

/* A full list drops its doubtful leads and closes its briefest incidents early, so that a hail of small attacks does
 * not cut a lasting one to pieces.  It frees many places at once, since that moves all the others. */
static void make_room(struct fog_incidents *incidents)
{
    struct fog_lead *order[MOST_OPEN];
    for (size_t i = 0; i < MOST_OPEN; i++) {
        order[i] = &incidents->leads[i];
    }
    qsort(order, MOST_OPEN, sizeof(struct fog_lead *), least_needed_first);
    for (size_t i = 0; i < MOST_OPEN / 4; i++) {
        order[i]->closes = incidents->next_close = AT_ONCE;
    }
    close_due(incidents, AT_ONCE);
}

static struct fog_lead *open_lead(struct fog_incidents *incidents, const struct fog_verdict *verdict)
{
    if (incidents->count == MOST_OPEN) {
        make_room(incidents);
    }
    incidents->leads = fog_grow(incidents->leads, &incidents->capacity, incidents->count + 1, sizeof(struct fog_lead));
    struct fog_lead *lead = &incidents->leads[incidents->count++];
    fog_lead_begin(lead, verdict);
    return lead;
}

static void confirm(struct fog_incidents *incidents, struct fog_lead *lead)
{
    struct fog_incident incident = fog_lead_incident(lead);
    for (size_t i = 0; i < incidents->count; i++) {
        if (fog_lead_is_explained_by(&incidents->leads[i], &incident)) {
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
    struct fog_lead *closest = NULL;
    enum fog_tie closest_tie = FOG_TIE_UNRELATED;
    for (size_t i = incidents->count; i-- > 0 && closest_tie < FOG_TIE_SAME_ATTACKER;) {
        enum fog_tie tie = fog_tie_between(&incidents->leads[i], verdict);
        if (tie > closest_tie) {
            closest = &incidents->leads[i];
            closest_tie = tie;
        }
    }
    if (closest_tie != FOG_TIE_RELAY) {
        struct fog_lead *lead = closest ? closest : open_lead(incidents, verdict);
        fog_lead_join(lead, verdict, incidents->verticals);
        if (verdict->is_late) {
            lead->closes = FOG_MAX(lead->closes, incidents->now + lead->incident.kind.quiet_gap + FOG_VERDICT_DELAY);
        }
        if (fog_lead_is_confirmed(lead)) {
            confirm(incidents, lead);
        }
        announce(incidents, lead, verdict);
        incidents->next_close = FOG_MIN(incidents->next_close, lead->closes);
    }
}
