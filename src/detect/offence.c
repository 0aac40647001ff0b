#include "detect/offence.h"

/* A victim's ordinary clients are counted among its attackers, and must not make one flooder look like a crowd. */
static bool is_mostly_one(const struct fog_party *party)
{
    const struct fog_peers *peers = &party->busiest;
    uint64_t others = (uint64_t)peers->worn * FOG_PEERS;
    for (size_t i = 1; i < peers->count; i++) {
        others += peers->weight[i];
    }
    return peers->count && peers->weight[0] >= 4 * others;
}

struct fog_offence fog_offence_of(const struct fog_incident *incident, const struct fog_verdict *verdict,
                                  struct fog_verticals verticals)
{
    struct fog_offence offence = {
        .incident = incident,
        .has_attacker = is_mostly_one(&verdict->attackers),
        .has_victim = fog_party_is_one(&verdict->victims),
        .attacker = verdict->attackers.busiest.address[0],
        .victim = verdict->victims.busiest.address[0],
        .destination = verdict->destination,
        /* Most of the flows, or a forger could hide behind the real host's one connection. */
        .is_proven =
            fog_verdict_names_attacker(verdict) && 2 * (uint64_t)verdict->proof.verified > verdict->proof.flows,
        .is_by_flow_model = verdict->witness == FOG_WITNESS_FLOW,
    };
    offence.vertical =
        fog_vertical_of(verticals, offence.has_attacker ? &offence.attacker : NULL, &offence.victim, verdict->network);
    return offence;
}
