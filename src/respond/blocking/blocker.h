/* Keeps an enforcer in step with the ledger:
 *
 *   offence -> policy -> spared? -> cap? -+-> ledger <-> enforcer
 *   operator ---------> spared? ----------+      `-> file
 *
 * Nothing here waits for a disk or a firewall, except opening and closing. */
#pragma once

#include "respond/blocking/ledger.h"
#include "respond/blocking/spared.h"
#include "respond/metrics.h"

struct fog_blocker {
    struct fog_ledger ledger;
    struct fog_enforcer *enforcer; /* NULL to only record. */
    const struct fog_block_settings *settings;
    struct fog_spared spared;
    struct fog_rule_list held; /* What the enforcer last listed. */
    int64_t next_look, next_refresh;
    uint64_t n_made, n_refused, n_failed, n_repaired;
    struct fog_delays delays; /* From an attack's first packet until its block is held. */
    struct fog_saver *saver;
    int64_t next_save; /* 0 after a change, and INT64_MAX while the file cannot go out of date. */
};

/* Reads the ledger from the working directory.  A damaged one is set aside, and a newer one is an error. */
struct fog_blocker *fog_blocker_open(const struct fog_block_settings *settings, struct fog_error *err);
void fog_blocker_close(struct fog_blocker *blocker);
/* 'settings' must last until others are given. */
void fog_blocker_configure(struct fog_blocker *blocker, const struct fog_block_settings *settings);
/* For a sensor that starts.  'enforcer' stays the caller's, and may be NULL. */
void fog_blocker_start(struct fog_blocker *blocker, struct fog_enforcer *enforcer);

bool fog_blocker_is_enforcing(const struct fog_blocker *blocker);
/* Fails on a rule against a spared address. */
bool fog_blocker_may_block(struct fog_blocker *blocker, const struct fog_rule *rule, struct fog_error *err);
/* Tells the enforcer too.  An end that has passed lifts the block. */
void fog_blocker_set_end(struct fog_blocker *blocker, struct fog_block *block, int64_t ends);
/* Logs a new block.  'reason' may be NULL. */
void fog_blocker_announce(const struct fog_blocker *blocker, const struct fog_block *block, const char *reason);

/* For the operator.  A block that exists gets the new duration. */
bool fog_blocker_add(struct fog_blocker *blocker, const struct fog_rule *rule, int64_t duration, struct fog_error *err);
/* Ends the blocks whose source, or else destination, lies in 'range'.  Returns how many. */
size_t fog_blocker_release(struct fog_blocker *blocker, const struct fog_prefix *range);
/* Ends the automatic blocks that last answered this incident. */
void fog_blocker_pardon(struct fog_blocker *blocker, uint64_t incident);
/* Lifts all blocks for so long, while their time runs on.  0 resumes. */
void fog_blocker_pause(struct fog_blocker *blocker, int64_t duration);

/* Learns what the enforcer holds, and changes nothing there.  Returns false if it cannot tell. */
bool fog_blocker_look(struct fog_blocker *blocker);
/* Call it often.  It looks, repairs and saves when that is due. */
void fog_blocker_run(struct fog_blocker *blocker);

/* "held", "pending", "failed", "missing", "paused" or "recorded". */
const char *fog_blocker_state_of(const struct fog_blocker *blocker, const struct fog_block *block);
void fog_blocker_measure(const struct fog_blocker *blocker, struct fog_metrics *metrics);
