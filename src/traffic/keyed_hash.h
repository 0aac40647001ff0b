/* Hashes for tables that strangers fill.  The key is new for each run, so that they cannot aim for collisions, and so
 * no result may depend on these. */
#pragma once

#include "base/hash.h"
#include "traffic/packet.h"

extern uint64_t fog_hash_key[6];

/* 'more' may be another such hash. */
static inline uint64_t fog_address_hash(const struct fog_address *address, uint64_t more)
{
    uint64_t host =
        fog_hash_mix(fog_address_half(address, 0) ^ fog_hash_key[0], fog_address_half(address, 1) ^ fog_hash_key[1]);
    return fog_hash_mix(host ^ fog_hash_key[2], more ^ fog_hash_key[3]);
}

/* A sum is the same in both directions, with no need to put the ends in order. */
static inline uint32_t fog_tuple_hash(const struct fog_tuple *tuple)
{
    uint64_t ends = fog_address_hash(&tuple->address[FOG_SOURCE], tuple->port[FOG_SOURCE]) +
                    fog_address_hash(&tuple->address[FOG_DESTINATION], tuple->port[FOG_DESTINATION]) + tuple->protocol;
    uint64_t link = (uint64_t)tuple->network << 32 | (uint32_t)tuple->vlan[1] << 16 | tuple->vlan[0];
    return (uint32_t)fog_hash_mix(ends ^ fog_hash_key[4], link ^ fog_hash_key[5]);
}

/* From the first address to the second. */
static inline uint64_t fog_pair_hash(const struct fog_address pair[2], uint64_t more)
{
    return fog_address_hash(&pair[0], fog_address_hash(&pair[1], more));
}
