/* A firewall or a switch that holds blocks.  Each block expires inside it, so none outlives a dead sensor for long. */
#pragma once

#include "base/error.h"
#include "traffic/address.h"

enum fog_action {
    FOG_DROP,  /* All that the source sends. */
    FOG_LIMIT, /* Only what matches, to a rate.  Established connections pass. */
};

/* What a block applies to, which also names it.  It has no padding, so it compares as bytes. */
struct fog_rule {
    struct fog_prefix source, destination;
    uint32_t action;   /* enum fog_action */
    uint16_t protocol; /* 0 for any. */
    uint16_t port;     /* Of the destination; 0 for any. */
};

enum fog_rule_state { FOG_RULE_PENDING, FOG_RULE_HELD, FOG_RULE_FAILED };

/* What an enforcer knows of one rule. */
struct fog_rule_status {
    struct fog_rule rule;
    enum fog_rule_state state;
    int64_t time_left;
    const char *reason; /* Why it failed. */
};

/* The first member of each kind of enforcer. */
struct fog_enforcer {
    const char *name;
    /* Sets the rule's time left, whether it is new or not.  A switch answers later, so success can mean "pending". */
    bool (*set)(struct fog_enforcer *enforcer, const struct fog_rule *rule, int64_t time_left, struct fog_error *err);
    /* A rule that is not there is no error. */
    bool (*remove)(struct fog_enforcer *enforcer, const struct fog_rule *rule, struct fog_error *err);
    /* Tells 'each' what the firewall or switch really holds, and what it has refused. */
    bool (*list)(struct fog_enforcer *enforcer, void (*each)(void *context, const struct fog_rule_status *status),
                 void *context, struct fog_error *err);
    void (*close)(struct fog_enforcer *enforcer);
    /* It lets spared addresses pass whatever the rules say.  Otherwise no range that holds one can be blocked. */
    bool makes_exceptions;
};
