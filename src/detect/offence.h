/* A fresh verdict in an open incident, with what is needed to decide on a block. */
#pragma once

#include "detect/incidents.h"

struct fog_offence {
    const struct fog_incident *incident;
    bool has_attacker; /* False where the sources are many. */
    bool has_victim;   /* False for a sweep. */
    struct fog_address attacker, victim;
    struct fog_destination destination;
    /* The attacker's address cannot have been forged: it completed handshakes, or is a local device at its own MAC. */
    bool is_proven;
    /* The attacker was in good use for a long time before, as a polling master or a NAT gateway is. */
    bool has_standing;
    /* That of the attacker, or else of the victim; or NULL. */
    const struct fog_vertical *vertical;
    /* Such a model may come from a public table, and may not suit this network. */
    bool is_by_flow_model;
    bool is_router;   /* Its MAC address forwards for others. */
    bool is_resolver; /* It has answered DNS queries. */
};

/* As far as the verdict itself shows.  The tables of standing and of neighbours add the rest. */
struct fog_offence fog_offence_of(const struct fog_incident *incident, const struct fog_verdict *verdict,
                                  struct fog_verticals verticals);
