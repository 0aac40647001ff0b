/* Quiets traffic that the operator expects, such as a vulnerability scanner's. */
#pragma once

#include "detect/incidents.h"

struct fog_suppression {
    const char *name;         /* It is counted under this. */
    struct fog_prefix source; /* With 0 bits, any. */
    const char *kind;         /* NULL for any. */
    int64_t until;            /* By the wall clock; 0 for ever. */
};

/* Only if every attacker is its source, so that nobody hides behind an expected one. */
bool fog_suppression_covers(const struct fog_suppression *suppression, const struct fog_incident *incident,
                            int64_t now);
