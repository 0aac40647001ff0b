#include "detect/neighbours.h"

#include "traffic/keyed_hash.h"

void fog_neighbours_init(struct fog_neighbours *neighbours, size_t budget)
{
    fog_pool_init(&neighbours->pool, sizeof(struct fog_neighbour), budget);
}

static bool has_key(const void *slot, const void *key)
{
    const struct fog_neighbour_key *a = &((const struct fog_neighbour *)slot)->key, *b = key;
    return fog_address_equal(&a->address, &b->address) && a->network == b->network;
}

void fog_neighbours_expect(const struct fog_neighbours *neighbours, const struct fog_address *address, uint32_t network,
                           enum fog_notice notice)
{
    fog_pool_prefetch(&neighbours->pool, (uint32_t)fog_address_hash(address, network), notice);
}

struct fog_neighbour *fog_neighbours_find(struct fog_neighbours *neighbours, const struct fog_address *address,
                                          uint32_t network, bool create)
{
    struct fog_pool *pool = &neighbours->pool;
    struct fog_neighbour_key key = {*address, network};
    uint32_t hash = (uint32_t)fog_address_hash(address, network);
    if (!create) {
        return fog_pool_find(pool, hash, has_key, &key);
    }
    struct fog_neighbour *neighbour = fog_pool_recall(pool, hash, has_key, &key);
    neighbour->key = key;
    return neighbour;
}

struct fog_claim *fog_neighbour_claim(struct fog_neighbour *neighbour, const struct fog_mac *mac)
{
    for (int i = 0; neighbour && i < 2; i++) {
        if (neighbour->claims[i].last && fog_mac_equal(&neighbour->claims[i].mac, mac)) {
            return &neighbour->claims[i];
        }
    }
    return NULL;
}

struct fog_claim *fog_neighbour_note_claim(struct fog_neighbour *neighbour, const struct fog_mac *mac, int64_t time)
{
    struct fog_claim *claim = fog_neighbour_claim(neighbour, mac);
    if (!claim) {
        claim = &neighbour->claims[neighbour->claims[1].last < neighbour->claims[0].last];
        *claim = (struct fog_claim){.mac = *mac, .first = time};
    }
    claim->last = FOG_MAX(time, 1);
    return claim;
}

static struct fog_owner *place_of(struct fog_neighbours *neighbours, const struct fog_mac *mac)
{
    return &neighbours->owners[fog_hash(mac, sizeof *mac, 0) % FOG_COUNT(neighbours->owners)];
}

void fog_neighbours_note_owner(struct fog_neighbours *neighbours, const struct fog_mac *mac,
                               const struct fog_address *address, bool by_arp)
{
    struct fog_owner *owner = place_of(neighbours, mac);
    if (!fog_mac_equal(&owner->mac, mac) || by_arp > owner->by_arp) {
        *owner = (struct fog_owner){*mac, *address, by_arp, owner->routes && fog_mac_equal(&owner->mac, mac)};
    }
}

struct fog_owner *fog_neighbours_owner(struct fog_neighbours *neighbours, const struct fog_mac *mac)
{
    struct fog_owner *owner = place_of(neighbours, mac);
    return fog_mac_equal(&owner->mac, mac) ? owner : NULL;
}

const struct fog_owner *fog_neighbours_other_address(struct fog_neighbours *neighbours, const struct fog_mac *mac,
                                                     const struct fog_address *claimed)
{
    const struct fog_owner *owner = fog_neighbours_owner(neighbours, mac);
    return owner && !fog_address_equal(&owner->address, claimed) ? owner : NULL;
}

struct fog_claim *fog_neighbour_rival(struct fog_neighbour *neighbour, const struct fog_claim *claim)
{
    return &neighbour->claims[claim == neighbour->claims];
}
