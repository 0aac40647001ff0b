#include "respond/blocking/decision.h"

#include <stdio.h>

/* Forged packets can cause limits at will.  So that they cannot use up the cap, a drop takes the place of one. */
static bool make_room(struct fog_blocker *blocker, const struct fog_rule *rule)
{
    struct fog_ledger *ledger = &blocker->ledger;
    if (fog_ledger_count_in_force(ledger, true) < blocker->settings->most &&
        fog_ledger_count_in_force(ledger, false) < FOG_MOST_RULES) {
        return true;
    }
    struct fog_block *least = NULL;
    int64_t now = fog_clock_steady();
    FOG_EACH_BLOCK (block, ledger) {
        bool yields =
            rule->action == FOG_DROP && block->rule.action == FOG_LIMIT && block->kind[0] && block->ends > now;
        least = yields && (!least || block->ends < least->ends) ? block : least;
    }
    if (least) {
        fog_blocker_set_end(blocker, least, now);
    }
    return least;
}

static bool have_same_source(const struct fog_rule *a, const struct fog_rule *b)
{
    return a->source.bits ? memcmp(&a->source, &b->source, sizeof a->source) == 0 : fog_rule_equal(a, b);
}

/* What the ledger knows of an offender. */
struct history {
    struct fog_block *in_force; /* The same rule, or a drop that covers it. */
    struct fog_block *ended;    /* The latest. */
    int strikes;
    bool is_pardoned;
};

static struct history history_of(const struct fog_ledger *ledger, const struct fog_rule *rule, uint64_t incident)
{
    struct history history = {0};
    int64_t now = fog_clock_steady();
    FOG_EACH_BLOCK (block, ledger) {
        bool covers = block->rule.action == FOG_DROP && fog_prefix_covers(&block->rule.source, &rule->source);
        if (block->ends > now && (covers || (!history.in_force && fog_rule_equal(&block->rule, rule)))) {
            history.in_force = block;
        } else if (block->ends <= now && block->ends > now - FOG_DAY && have_same_source(&block->rule, rule)) {
            history.ended = !history.ended || block->ends > history.ended->ends ? block : history.ended;
            history.is_pardoned |= block->is_released && block->incident == incident;
            if (!block->is_released && block->kind[0] && block->rule.action == rule->action) {
                history.strikes = FOG_MAX(history.strikes, block->strikes + 1);
            }
        }
    }
    return history;
}

static int64_t lengthened(const struct fog_blocker *blocker, int64_t duration, int strikes)
{
    int64_t longest = FOG_MAX(blocker->settings->longest, duration);
    for (; strikes > 0 && duration < longest; strikes--) {
        duration *= 2;
    }
    return FOG_MIN(duration, longest);
}

static struct fog_decision decided(const struct fog_block *block, int64_t duration, const char *reason)
{
    struct fog_decision decision = {.has_rule = block != NULL, .duration = duration};
    if (block) {
        decision.rule = block->rule;
    }
    snprintf(decision.reason, sizeof decision.reason, "%.*s", (int)sizeof decision.reason - 1, reason ? reason : "");
    return decision;
}

/* While the attack goes on, so does its block.  Only the evidence that made a block can renew it. */
static struct fog_decision renew(struct fog_blocker *blocker, struct fog_block *block, const struct fog_ruling *ruling,
                                 int64_t last_seen)
{
    if (!block->kind[0] || !fog_rule_equal(&block->rule, &ruling->rule)) {
        return decided(block, block->ends - fog_clock_steady(), NULL);
    }
    int64_t duration = lengthened(blocker, ruling->duration, block->strikes);
    if (last_seen + duration / 2 > block->ends) {
        fog_blocker_set_end(blocker, block, last_seen + duration);
    }
    return decided(block, duration, ruling->reason);
}

static struct fog_decision decide(struct fog_blocker *blocker, const struct fog_offence *offence)
{
    const struct fog_incident *incident = offence->incident;
    struct fog_ruling ruling;
    struct fog_error err;
    if (!fog_policy_rule(blocker->settings, offence, &ruling)) {
        return decided(NULL, 0, ruling.reason);
    }
    if (!fog_blocker_may_block(blocker, &ruling.rule, &err)) {
        return decided(NULL, 0, err.message);
    }

    int64_t now = fog_clock_steady(), to_steady = now - fog_clock_live();
    int64_t last_seen = FOG_MIN(incident->last + to_steady, now);
    struct history history = history_of(&blocker->ledger, &ruling.rule, incident->id);
    if (history.in_force) {
        history.in_force->incident = incident->id;
        return renew(blocker, history.in_force, &ruling, last_seen);
    }
    if (history.is_pardoned) {
        return decided(NULL, 0, "the operator lifted its block");
    }
    if (history.ended && history.ended->incident == incident->id && last_seen <= history.ended->ends) {
        return decided(NULL, 0, "it has stopped since its block ended");
    }
    /* Records come minutes late, and an exporter's clock may be wrong, so this is for logs alone. */
    if (blocker->settings->reads_logs && now - last_seen > FOG_MAX(ruling.duration, 10 * FOG_MINUTE)) {
        return decided(NULL, 0, "it ended too long ago");
    }
    if (!make_room(blocker, &ruling.rule)) {
        if (!blocker->n_refused++) {
            fog_warn("the cap on automatic blocks is reached; 'most' in [blocking] raises it");
        }
        return decided(NULL, 0, "the cap on automatic blocks is reached");
    }

    struct fog_block *block = fog_ledger_add(&blocker->ledger, &ruling.rule);
    snprintf(block->kind, sizeof block->kind, "%s", incident->kind.name);
    block->incident = incident->id;
    block->strikes = history.strikes;
    block->attack_began = history.ended || !fog_blocker_is_enforcing(blocker) ? 0 : incident->first + to_steady;
    int64_t duration = lengthened(blocker, ruling.duration, block->strikes);
    fog_blocker_set_end(blocker, block, now + duration);
    fog_blocker_announce(blocker, block, ruling.reason);
    blocker->n_made++;
    return decided(block, duration, ruling.reason);
}

struct fog_decision fog_blocker_consider(struct fog_blocker *blocker, const struct fog_offence *offence)
{
    struct fog_decision decision = decide(blocker, offence);
    decision.is_enforced = decision.has_rule && fog_blocker_is_enforcing(blocker);
    return decision;
}
