/* The addresses that are never blocked: the sensor's own, its gateways and resolvers, the switch's controllers and the
 * allowlist.  The sensor and the privileged process each keep their own list.  Start from {0}. */
#pragma once

#include "respond/blocking/policy.h"

struct fog_spared {
    struct fog_prefix *sources;
    const char **roles; /* "a gateway" */
    size_t count;
};

/* Looks at the machine again.  Returns whether anything has changed. */
bool fog_spared_refresh(struct fog_spared *spared, const struct fog_block_settings *settings);
void fog_spared_free(struct fog_spared *spared);

/* Fails on a rule that is aimed at a spared address.  A range around one passes if the enforcer 'makes_exceptions'. */
bool fog_spared_check(const struct fog_spared *spared, const struct fog_rule *rule, bool makes_exceptions,
                      struct fog_error *err);
