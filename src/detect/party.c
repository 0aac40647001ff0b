#include "detect/party.h"

#include "base/memory.h"

void fog_party_add(struct fog_party *party, const struct fog_address *address, uint32_t weight)
{
    fog_peers_add(&party->busiest, address, weight);
    fog_sketch_add(&party->all, fog_hash(address, sizeof *address, 0));
}

void fog_party_merge(struct fog_party *into, const struct fog_party *from)
{
    for (size_t i = 0; i < from->busiest.count; i++) {
        fog_peers_add(&into->busiest, &from->busiest.address[i], from->busiest.weight[i]);
    }
    into->busiest.worn = FOG_MAX(into->busiest.worn, from->busiest.worn);
    fog_sketch_merge(&into->all, &from->all);
}

size_t fog_party_count(const struct fog_party *party, uint64_t flows)
{
    if (!party->busiest.worn) {
        return party->busiest.count;
    }
    return FOG_MAX((size_t)fog_sketch_count_near(&party->all, (float)flows), FOG_PEERS + 1);
}
