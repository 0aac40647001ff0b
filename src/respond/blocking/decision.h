/* Answers an offence in the light of the ledger: renews a block that is in force, lengthens a repeat offender's, and
 * keeps to the cap. */
#pragma once

#include "respond/blocking/blocker.h"

/* What was done about an offence. */
struct fog_decision {
    bool has_rule;
    struct fog_rule rule;
    int64_t duration;
    bool is_enforced;              /* As opposed to only recorded. */
    char reason[FOG_BLOCK_REASON]; /* Why there is no rule, or why it only limits; may be empty. */
};

struct fog_decision fog_blocker_consider(struct fog_blocker *blocker, const struct fog_offence *offence);
