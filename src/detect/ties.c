#include "detect/ties.h"

static bool includes_busiest_of(const struct fog_party *party, const struct fog_party *other)
{
    return fog_peers_find(&party->busiest, &other->busiest.address[0]) >= 0;
}

static bool are_same_one(const struct fog_party *a, const struct fog_party *b)
{
    return a->busiest.count == 1 && b->busiest.count == 1 && includes_busiest_of(a, b);
}

static const struct fog_party *attackers_of(const struct fog_lead *lead)
{
    return lead->incident.attackers.busiest.count ? &lead->incident.attackers : &lead->crowd;
}

bool fog_lead_is_side_effect(const struct fog_lead *lead, const struct fog_lead *cause)
{
    const struct fog_incident *load = &lead->incident, *other = &cause->incident;
    bool outranks =
        other->kind.makes_load || (other->kind.is_load && fog_lead_size(cause).packets > fog_lead_size(lead).packets);
    return load->kind.is_load && outranks && fog_lead_is_confirmed(cause) &&
           includes_busiest_of(&other->victims, &load->victims) &&
           load->destination.protocol == other->destination.protocol &&
           load->destination.port == other->destination.port && other->first - FOG_VERDICT_DELAY <= load->first &&
           load->last <= other->last + FOG_VERDICT_DELAY &&
           includes_busiest_of(attackers_of(cause), attackers_of(lead));
}

bool fog_lead_is_explained_by(const struct fog_lead *lead, const struct fog_incident *cause)
{
    const struct fog_incident *vague = &lead->incident;
    return vague->kind.is_vague && !vague->is_open && !cause->kind.is_vague &&
           are_same_one(&vague->attackers, &cause->attackers) && cause->first - FOG_VERDICT_DELAY <= vague->first &&
           (!cause->kind.is_of_habit || are_same_one(&vague->victims, &cause->victims));
}

enum fog_tie fog_tie_between(const struct fog_lead *lead, const struct fog_verdict *verdict)
{
    const struct fog_incident *incident = &lead->incident;
    if (FOG_MAX(verdict->tally.first - incident->last, incident->first - verdict->tally.last) >
            incident->kind.quiet_gap ||
        strncmp(incident->kind.name, verdict->kind, sizeof incident->kind.name - 4) != 0) {
        return FOG_TIE_UNRELATED;
    }
    if (fog_mac_is_known(&verdict->attacker_mac)) {
        return fog_mac_equal(&incident->attacker_mac, &verdict->attacker_mac) ? FOG_TIE_SAME_ATTACKER
                                                                              : FOG_TIE_UNRELATED;
    }
    if (are_same_one(&incident->attackers, &verdict->attackers) ||
        (includes_busiest_of(&incident->attackers, &verdict->attackers) &&
         includes_busiest_of(&incident->victims, &verdict->victims))) {
        return FOG_TIE_SAME_ATTACKER;
    }
    if (incident->kind.one_per_attacker) {
        /* A resolver that passes a tunnel's queries on is not a second attacker, nor is the tunnel's far end. */
        bool passes_on = lead->topic == verdict->topic && includes_busiest_of(&incident->victims, &verdict->attackers);
        return passes_on ? FOG_TIE_RELAY : FOG_TIE_UNRELATED;
    }
    return are_same_one(&incident->victims, &verdict->victims) ? FOG_TIE_SAME_VICTIM : FOG_TIE_UNRELATED;
}
