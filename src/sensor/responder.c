#include "sensor/responder.h"

#include <math.h>

#include "respond/eve_alert.h"

static struct fog_case *find_case(const struct fog_responder *responder, uint64_t incident)
{
    for (size_t i = 0; i < responder->n_cases; i++) {
        if (responder->cases[i].incident == incident) {
            return &responder->cases[i];
        }
    }
    return NULL;
}

static void add_decision(const struct fog_blocker *blocker, const struct fog_decision *decision, json_t *record)
{
    json_t *described = decision->has_rule ? fog_rule_json(&decision->rule) : json_pack("{ss}", "action", "none");
    const char *reason = decision->reason;
    if (decision->has_rule) {
        const struct fog_block *block = fog_ledger_find(&blocker->ledger, &decision->rule);
        bool has_failed = block && block->state == FOG_BLOCK_FAILED;
        bool is_enforced = decision->is_enforced && !has_failed;
        reason = has_failed ? block->reason : reason;
        json_object_update_new(described,
                               json_pack("{ss sI sb}", "traffic", fog_rule_phrase(&decision->rule).text, "seconds",
                                         (json_int_t)ceil(fog_seconds(decision->duration)), "enforced", is_enforced));
        json_object_set_new(json_object_get(record, "alert"), "action",
                            json_string(is_enforced ? "blocked" : "allowed"));
    }
    if (*reason) {
        json_object_set_new(described, "reason", json_string(reason));
    }
    json_object_set_new(json_object_get(record, "fogbell"), "block", described);
}

/* The sensor's clock never steps, but people go by the wall clock. */
static struct fog_incident by_wall_clock(struct fog_responder *responder, struct fog_incident incident)
{
    int64_t step = fog_clock_wall() - fog_clock_live();
    if (llabs(step - responder->clock_step) > FOG_SECOND) {
        responder->clock_step = step;
    }
    incident.first = FOG_MAX(incident.first + responder->clock_step, 0);
    incident.last = FOG_MAX(incident.last + responder->clock_step, 0);
    return incident;
}

static void report(struct fog_responder *responder, const struct fog_incident *live)
{
    struct fog_incident incident = by_wall_clock(responder, *live);
    json_t *record = fog_eve_alert(&incident, responder->host);
    const struct fog_case *known = find_case(responder, incident.id);
    if (known) {
        add_decision(responder->blocker, &known->decision, record);
    }
    if (responder->interface) {
        json_object_set_new(record, "in_iface", json_string(responder->interface));
    }
    fog_reporter_add(responder->reporter, &incident, record);
}

void fog_responder_flush(struct fog_responder *responder)
{
    if (responder->has_unreported) {
        responder->has_unreported = false;
        report(responder, &responder->unreported);
    }
}

static void take_opened(void *context, const struct fog_incident *incident)
{
    struct fog_responder *responder = context;
    fog_responder_flush(responder);
    responder->unreported = *incident;
    responder->has_unreported = true;
    responder->n_incidents++;
    fog_delays_add(&responder->delays, fog_clock_live() - incident->first);
}

static void take_closed(void *context, const struct fog_incident *incident)
{
    struct fog_responder *responder = context;
    fog_responder_flush(responder);
    report(responder, incident);
    struct fog_case *known = find_case(responder, incident->id);
    if (known) {
        *known = responder->cases[--responder->n_cases];
    }
}

static int weight_of(const struct fog_decision *decision)
{
    return !decision->has_rule ? 0 : 1 + (decision->rule.action == FOG_DROP) + 2 * decision->is_enforced;
}

/* An incident is reported with the strongest thing that was done about it. */
static void remember(struct fog_responder *responder, uint64_t incident, const struct fog_decision *decision)
{
    struct fog_case *known = find_case(responder, incident);
    if (!known) {
        responder->cases = fog_grow(responder->cases, &responder->capacity, responder->n_cases + 1, sizeof *known);
        responder->cases[responder->n_cases++] = (struct fog_case){incident, *decision};
    } else if (weight_of(decision) > weight_of(&known->decision)) {
        known->decision = *decision;
    }
}

static void take_offence(void *context, const struct fog_offence *offence)
{
    struct fog_responder *responder = context;
    enum fog_quiet quiet = fog_reporter_quiet(responder->reporter, offence->incident);
    if (quiet != FOG_QUIET) {
        struct fog_decision decision = fog_blocker_consider(responder->blocker, offence);
        remember(responder, offence->incident->id, &decision);
    }
    fog_responder_flush(responder);
    if (quiet == FOG_OVERDUE) {
        report(responder, offence->incident);
    }
}

struct fog_listener fog_responder_listener(struct fog_responder *responder)
{
    return (struct fog_listener){responder, take_opened, take_closed, take_offence};
}

void fog_responder_free(struct fog_responder *responder)
{
    free(responder->cases);
}
