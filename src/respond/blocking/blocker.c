#include "respond/blocking/blocker.h"

#include <stdio.h>

#include "base/phrase.h"
#include "base/saver.h"
#include "respond/unread.h"

#define LOOK_EVERY (100 * FOG_MILLISECOND)
#define RETRY_AFTER (10 * FOG_SECOND)
#define SAVE_EVERY (15 * FOG_MINUTE)
/* Enforcers count in whole seconds. */
#define SLACK (2 * FOG_SECOND)

struct fog_blocker *fog_blocker_open(const struct fog_block_settings *settings, struct fog_error *err)
{
    struct fog_ledger ledger = {0};
    if (!fog_ledger_load(&ledger, FOG_LEDGER_FILE, err)) {
        if (ledger.is_newer) {
            return NULL;
        }
        fog_set_unread_aside(FOG_LEDGER_FILE, err, "going by what the firewall holds");
    }
    struct fog_blocker *blocker = fog_alloc(1, sizeof *blocker);
    blocker->ledger = ledger;
    blocker->saver = fog_saver_new(FOG_LEDGER_FILE);
    blocker->next_save = INT64_MAX;
    fog_blocker_configure(blocker, settings);
    return blocker;
}

/* A box with no clock chip knows after a reboot only the time left that was saved.  So the file is kept fresh while a
 * block or a pause runs, and saved when one ends. */
static void save(struct fog_blocker *blocker)
{
    struct fog_buffer contents = {0};
    fog_ledger_write(&blocker->ledger, &contents);
    fog_saver_put(blocker->saver, &contents);

    int64_t now = fog_clock_steady(), paused_until = blocker->ledger.paused_until;
    int64_t next_end = paused_until > now ? paused_until : INT64_MAX;
    FOG_EACH_BLOCK (block, &blocker->ledger) {
        next_end = block->ends > now ? FOG_MIN(next_end, block->ends) : next_end;
    }
    blocker->next_save = next_end == INT64_MAX ? next_end : FOG_MIN(next_end, now + SAVE_EVERY);
}

void fog_blocker_close(struct fog_blocker *blocker)
{
    if (blocker) {
        if (blocker->next_save != INT64_MAX) {
            save(blocker);
        }
        fog_saver_free(blocker->saver);
        fog_spared_free(&blocker->spared);
        free(blocker->ledger.blocks);
        free(blocker);
    }
}

void fog_blocker_configure(struct fog_blocker *blocker, const struct fog_block_settings *settings)
{
    blocker->settings = settings;
    blocker->next_refresh = 0;
}

static bool is_paused(const struct fog_blocker *blocker)
{
    return blocker->ledger.paused_until > fog_clock_steady();
}

bool fog_blocker_is_enforcing(const struct fog_blocker *blocker)
{
    return blocker->enforcer && !is_paused(blocker);
}

void fog_blocker_start(struct fog_blocker *blocker, struct fog_enforcer *enforcer)
{
    struct fog_ledger *ledger = &blocker->ledger;
    FOG_EACH_BLOCK (block, ledger) {
        if (enforcer && !ledger->enforcer[0] && block->kind[0]) {
            block->ends = fog_clock_steady() - FOG_YEAR; /* It was only a trial. */
        }
    }
    const char *name = enforcer ? enforcer->name : "";
    if (strcmp(ledger->enforcer, name) != 0 || ledger->count || ledger->paused_until) {
        blocker->next_save = 0;
    }
    snprintf(ledger->enforcer, sizeof ledger->enforcer, "%s", name);
    blocker->enforcer = enforcer;
    if (is_paused(blocker)) {
        fog_warn("blocking is paused; 'fogbell blocks resume' ends that");
    }
}

bool fog_blocker_may_block(struct fog_blocker *blocker, const struct fog_rule *rule, struct fog_error *err)
{
    if (fog_clock_steady() >= blocker->next_refresh) {
        blocker->next_refresh = fog_clock_steady() + FOG_SECOND;
        fog_spared_refresh(&blocker->spared, blocker->settings);
    }
    return fog_spared_check(&blocker->spared, rule, !blocker->enforcer || blocker->enforcer->makes_exceptions, err);
}

static void mark_failed(struct fog_blocker *blocker, struct fog_block *block, const char *reason)
{
    if (strncmp(block->reason, reason, sizeof block->reason - 1) != 0) {
        fog_warn("cannot %s %s: %s", fog_action_name(block->rule.action), fog_rule_phrase(&block->rule).text, reason);
        snprintf(block->reason, sizeof block->reason, "%.*s", (int)sizeof block->reason - 1, reason);
        blocker->n_failed++;
    }
    block->state = FOG_BLOCK_FAILED;
}

/* Tells the enforcer what the ledger says. */
static void enforce(struct fog_blocker *blocker, struct fog_block *block)
{
    struct fog_enforcer *enforcer = blocker->enforcer;
    if (!enforcer) {
        return;
    }
    struct fog_error err;
    int64_t now = fog_clock_steady();
    block->next_try = now + RETRY_AFTER;
    if (block->ends <= now || is_paused(blocker)) {
        block->state = FOG_BLOCK_MISSING;
        if (!enforcer->remove(enforcer, &block->rule, &err)) {
            fog_warn("cannot lift the block on %s: %s", fog_rule_phrase(&block->rule).text, err.message);
        }
    } else if (enforcer->set(enforcer, &block->rule, block->ends - now, &err)) {
        block->state = FOG_BLOCK_PENDING;
    } else {
        mark_failed(blocker, block, err.message);
    }
}

void fog_blocker_set_end(struct fog_blocker *blocker, struct fog_block *block, int64_t ends)
{
    block->ends = ends;
    blocker->next_save = 0;
    enforce(blocker, block);
}

void fog_blocker_announce(const struct fog_blocker *blocker, const struct fog_block *block, const char *reason)
{
    bool drops = block->rule.action == FOG_DROP, is_real = fog_blocker_is_enforcing(blocker);
    fog_note(
        "%s %s for %s (%s%s%s%s)", is_real ? (drops ? "dropping" : "limiting") : (drops ? "would drop" : "would limit"),
        fog_rule_phrase(&block->rule).text, fog_phrase_duration(fog_seconds(block->ends - fog_clock_steady())).text,
        block->kind[0] ? block->kind : "by hand", block->strikes ? ", not for the first time" : "", reason ? "; " : "",
        reason ? reason : "");
}

bool fog_blocker_add(struct fog_blocker *blocker, const struct fog_rule *rule, int64_t duration, struct fog_error *err)
{
    if (!fog_blocker_may_block(blocker, rule, err)) {
        return false;
    }
    if (fog_ledger_count_in_force(&blocker->ledger, false) >= FOG_MOST_RULES) {
        return fog_fail(err, "there are already %d blocks, which is the most", FOG_MOST_RULES);
    }
    struct fog_block *block = fog_ledger_add(&blocker->ledger, rule);
    fog_blocker_set_end(blocker, block, fog_clock_steady() + duration);
    fog_blocker_announce(blocker, block, NULL);
    return true;
}

static void release(struct fog_blocker *blocker, struct fog_block *block, const char *reason)
{
    block->is_released = true;
    fog_blocker_set_end(blocker, block, fog_clock_steady());
    fog_note("lifted the block on %s (%s)", fog_rule_phrase(&block->rule).text, reason);
}

size_t fog_blocker_release(struct fog_blocker *blocker, const struct fog_prefix *range)
{
    size_t count = 0;
    FOG_EACH_BLOCK (block, &blocker->ledger) {
        const struct fog_prefix *named = block->rule.source.bits ? &block->rule.source : &block->rule.destination;
        if (block->ends > fog_clock_steady() && fog_prefix_covers(range, named)) {
            release(blocker, block, "by hand");
            count++;
        }
    }
    return count;
}

void fog_blocker_pardon(struct fog_blocker *blocker, uint64_t incident)
{
    FOG_EACH_BLOCK (block, &blocker->ledger) {
        if (block->ends > fog_clock_steady() && block->kind[0] && block->incident == incident) {
            release(blocker, block, "marked false");
        }
    }
}

void fog_blocker_pause(struct fog_blocker *blocker, int64_t duration)
{
    blocker->ledger.paused_until = duration ? fog_clock_steady() + duration : 0;
    blocker->next_save = 0;
    FOG_EACH_BLOCK (block, &blocker->ledger) {
        if (block->ends > fog_clock_steady()) {
            enforce(blocker, block);
        }
    }
    if (duration) {
        fog_note("blocking is paused for %s", fog_phrase_duration(fog_seconds(duration)).text);
    } else {
        fog_note("blocking has resumed");
    }
}

/* A rule that we do not know of was set just before a crash, or by hand. */
static void adopt(struct fog_blocker *blocker, const struct fog_listed_rule *listed, int64_t now)
{
    const struct fog_block *known = fog_ledger_find(&blocker->ledger, &listed->rule);
    bool is_unknown = !known || (known->ends <= now && !known->is_released && !known->next_try);
    if (is_unknown && listed->state == FOG_RULE_HELD && listed->ends > now + SLACK) {
        fog_ledger_add(&blocker->ledger, &listed->rule)->ends = listed->ends;
    }
}

static void learn_state(struct fog_blocker *blocker, struct fog_block *block, int64_t now)
{
    const struct fog_listed_rule *listed = fog_rule_list_find(&blocker->held, &block->rule);
    if (!listed) {
        if (block->state != FOG_BLOCK_FAILED) {
            block->next_try = block->state == FOG_BLOCK_HELD ? now : FOG_MIN(block->next_try, now + FOG_SECOND);
            block->state = FOG_BLOCK_MISSING;
        }
    } else if (listed->state == FOG_RULE_FAILED) {
        mark_failed(blocker, block, listed->reason);
    } else if (listed->state == FOG_RULE_PENDING) {
        block->state = FOG_BLOCK_PENDING;
    } else {
        block->state = FOG_BLOCK_HELD;
        block->reason[0] = '\0';
        if (block->attack_began) {
            fog_delays_add(&blocker->delays, now - block->attack_began);
            block->attack_began = 0;
        }
    }
}

bool fog_blocker_look(struct fog_blocker *blocker)
{
    struct fog_error err;
    blocker->held.count = 0;
    if (!blocker->enforcer || !blocker->enforcer->list(blocker->enforcer, fog_rule_list_put, &blocker->held, &err)) {
        return false;
    }
    int64_t now = fog_clock_steady();
    for (size_t i = 0; i < blocker->held.count; i++) {
        adopt(blocker, &blocker->held.items[i], now);
    }
    FOG_EACH_BLOCK (block, &blocker->ledger) {
        if (block->ends > now) {
            learn_state(blocker, block, now);
        }
    }
    return true;
}

static void repair(struct fog_blocker *blocker, struct fog_block *block, int64_t now)
{
    const struct fog_listed_rule *listed = fog_rule_list_find(&blocker->held, &block->rule);
    struct fog_error err;
    if (block->ends <= now || is_paused(blocker)) {
        if (listed && listed->ends > now + SLACK) {
            enforce(blocker, block);
        }
    } else if (!fog_blocker_may_block(blocker, &block->rule, &err)) {
        release(blocker, block, err.message);
    } else if (block->state == FOG_BLOCK_MISSING && block->ends > now + FOG_SECOND) {
        fog_note("restoring the block on %s, with %s left", fog_rule_phrase(&block->rule).text,
                 fog_phrase_duration(fog_seconds(block->ends - now)).text);
        blocker->n_repaired++;
        enforce(blocker, block);
    } else if (block->state == FOG_BLOCK_FAILED ||
               (listed && block->state == FOG_BLOCK_HELD && llabs(listed->ends - block->ends) > SLACK)) {
        enforce(blocker, block);
    }
}

void fog_blocker_run(struct fog_blocker *blocker)
{
    int64_t now = fog_clock_steady();
    if (now < blocker->next_look) {
        return;
    }
    blocker->next_look = now + LOOK_EVERY;
    if (fog_blocker_look(blocker)) {
        FOG_EACH_BLOCK (block, &blocker->ledger) {
            if (now >= block->next_try) {
                repair(blocker, block, now);
            }
        }
    }
    if (now >= blocker->next_save) {
        save(blocker);
    }
}

const char *fog_blocker_state_of(const struct fog_blocker *blocker, const struct fog_block *block)
{
    static const char *const names[] = {[FOG_BLOCK_MISSING] = "missing",
                                        [FOG_BLOCK_PENDING] = "pending",
                                        [FOG_BLOCK_HELD] = "held",
                                        [FOG_BLOCK_FAILED] = "failed"};
    if (!blocker->enforcer) {
        return "recorded";
    }
    return is_paused(blocker) && block->state == FOG_BLOCK_MISSING ? "paused" : names[block->state];
}

void fog_blocker_measure(const struct fog_blocker *blocker, struct fog_metrics *metrics)
{
    static const char *const states[] = {"held", "pending", "failed", "missing", "paused", "recorded"};
    int64_t now = fog_clock_steady();
    for (size_t i = 0; i < FOG_COUNT(states); i++) {
        size_t count = 0;
        FOG_EACH_BLOCK (block, &blocker->ledger) {
            count += block->ends > now && strcmp(fog_blocker_state_of(blocker, block), states[i]) == 0;
        }
        fog_metrics_add_labelled(metrics, "blocks", "Blocks that have not ended.", "state", states[i], (double)count);
    }
    fog_metrics_add(metrics, "blocks_made_total", "Automatic blocks, enforced or only recorded.",
                    (double)blocker->n_made);
    fog_metrics_add(metrics, "blocks_over_cap_total", "Offences that went unanswered because of the cap.",
                    (double)blocker->n_refused);
    fog_metrics_add(metrics, "blocks_failed_total", "Blocks that the enforcer refused.", (double)blocker->n_failed);
    fog_metrics_add(metrics, "blocks_restored_total", "Blocks that were set again because the enforcer lacked them.",
                    (double)blocker->n_repaired);
    fog_metrics_add_delays(metrics, "block_delay_seconds", "From an attack's first packet until its block was held.",
                           &blocker->delays);
}
