/* The attackers, or the victims: the busiest few by name, and a count of all.  Start from {0}. */
#pragma once

#include "base/sketch.h"
#include "traffic/activity/peers.h"

struct fog_party {
    struct fog_peers busiest;
    struct fog_sketch all;
};

void fog_party_add(struct fog_party *party, const struct fog_address *address, uint32_t weight);
void fog_party_merge(struct fog_party *into, const struct fog_party *from);
/* Exact up to FOG_PEERS, and an estimate beyond.  It is 'flows' where each flow seems to have had its own address. */
size_t fog_party_count(const struct fog_party *party, uint64_t flows);

static inline bool fog_party_is_one(const struct fog_party *party)
{
    return party->busiest.count == 1 && !party->busiest.worn;
}
