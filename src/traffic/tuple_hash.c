#include "traffic/tuple_hash.h"

#include <stdlib.h>

#include "base/hash.h"

static uint64_t secret[6];

__attribute__((constructor)) static void choose_secret(void)
{
    arc4random_buf(secret, sizeof secret);
}

static uint64_t hash_end(const struct fog_tuple *tuple, int end)
{
    const struct fog_address *address = &tuple->address[end];
    uint64_t host = fog_hash_mix(fog_address_half(address, 0) ^ secret[0], fog_address_half(address, 1) ^ secret[1]);
    return fog_hash_mix(host ^ secret[2], tuple->port[end] ^ secret[3]);
}

/* A sum is the same in both directions, with no need to put the ends in order. */
uint32_t fog_tuple_hash(const struct fog_tuple *tuple)
{
    uint64_t ends = hash_end(tuple, FOG_SOURCE) + hash_end(tuple, FOG_DESTINATION) + tuple->protocol;
    uint64_t link = (uint64_t)tuple->network << 32 | (uint32_t)tuple->vlan[1] << 16 | tuple->vlan[0];
    return (uint32_t)fog_hash_mix(ends ^ secret[4], link ^ secret[5]);
}
