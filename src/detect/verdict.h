/* One finding of a model or a rule.  Verdicts add up to incidents. */
#pragma once

#include "traffic/activity/subject.h"

/* What a verdict was read from: one of fog_scopes, or one of these.  Two witnesses can see the same packets. */
enum { FOG_WITNESS_ARP = FOG_N_SCOPES, FOG_WITNESS_FLOW, FOG_N_WITNESSES };

/* The attackers, or the victims. */
struct fog_party {
    struct fog_peers busiest;
    struct fog_sketch all;
};

struct fog_verdict {
    const char *kind;
    float probability;
    unsigned witness;
    bool is_late;   /* It is about records, so more on the same attack can come long after its end. */
    bool overlaps;  /* The next verdict may rest on the same evidence. */
    int64_t reach;  /* How far into the past the next one may reach. */
    uint32_t topic; /* A tunnel's domain. */
    struct fog_party attackers, victims;
    struct fog_mac attacker_mac; /* Set where that is the attacker. */
    struct fog_destination destination;
    uint32_t network;
    struct fog_proof proof;
    struct fog_tally tally;
    const char *reasons; /* Lines of plain words. */
    float told_seconds;  /* How much of the attack they cover. */
};

void fog_party_add(struct fog_party *party, const struct fog_address *address, uint32_t weight);
void fog_party_merge(struct fog_party *into, const struct fog_party *from);
/* Exact up to FOG_PEERS, and an estimate beyond.  It is 'flows' where each flow seems to have had its own address. */
size_t fog_party_count(const struct fog_party *party, uint64_t flows);
