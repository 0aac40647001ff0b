#include "traffic/activity/peers.h"

static uint32_t add_capped(uint32_t a, uint32_t b)
{
    return a > UINT32_MAX - b ? UINT32_MAX : a + b;
}

int fog_peers_find(const struct fog_peers *peers, const struct fog_address *address)
{
    for (int i = 0; i < (int)peers->count; i++) {
        if (fog_address_equal(&peers->address[i], address)) {
            return i;
        }
    }
    return -1;
}

void fog_peers_add(struct fog_peers *peers, const struct fog_address *address, uint32_t weight)
{
    int place = fog_peers_find(peers, address);
    if (place >= 0) {
        weight = add_capped(weight, peers->weight[place]);
    } else if (peers->count < FOG_PEERS) {
        place = peers->count++;
    } else {
        /* A stranger wears all of them down, and takes the last place if it outweighs what is there. */
        place = FOG_PEERS - 1;
        uint32_t worn = weight < peers->weight[place] ? weight : peers->weight[place];
        for (int i = 0; i < FOG_PEERS; i++) {
            peers->weight[i] -= worn;
        }
        peers->worn = add_capped(peers->worn, worn + !worn);
        weight -= worn;
        if (!weight) {
            return;
        }
    }
    for (; place > 0 && peers->weight[place - 1] < weight; place--) {
        peers->address[place] = peers->address[place - 1];
        peers->weight[place] = peers->weight[place - 1];
    }
    peers->address[place] = *address;
    peers->weight[place] = weight;
}
