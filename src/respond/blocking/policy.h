/* Turns an offence into the rule that answers it, or into the reason why none may.  Blocking must never be the outage,
 * so a source is dropped only where it cannot have been forged and others do not depend on it. */
#pragma once

#include "detect/offence.h"
#include "respond/enforcer.h"

struct fog_policy {
    const char *kind;
    enum fog_response response;
    int64_t duration; /* 0 for the kind's default. */
};

struct fog_block_settings {
    const struct fog_policy *policies;
    size_t n_policies;
    struct fog_prefixes allowed, controllers;
    uint64_t most;   /* Automatic blocks at one time. */
    uint64_t rate;   /* Packets a second that a limit lets through. */
    int64_t longest; /* For repeat offenders. */
    bool reads_logs; /* A log is first read from its top, so its attacks can be long over. */
};

struct fog_ruling {
    struct fog_rule rule;
    int64_t duration;   /* For a first offence. */
    const char *reason; /* Why there is no rule, or why it limits and does not drop; else NULL. */
};

/* Returns whether there is a rule. */
bool fog_policy_rule(const struct fog_block_settings *settings, const struct fog_offence *offence,
                     struct fog_ruling *ruling);
