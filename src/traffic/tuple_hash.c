#include "traffic/tuple_hash.h"

#include <stdlib.h>

#include "base/hash.h"

static uint64_t secret;

__attribute__((constructor)) static void choose_secret(void)
{
    arc4random_buf(&secret, sizeof secret);
}

uint32_t fog_tuple_hash(const struct fog_tuple *tuple)
{
    uint64_t halves[2][2], rest;
    memcpy(halves, tuple->address, sizeof halves);
    memcpy(&rest, tuple->vlan, sizeof tuple->vlan + sizeof tuple->network);
    bool low = halves[0][1] != halves[1][1]   ? halves[0][1] > halves[1][1]
               : halves[0][0] != halves[1][0] ? halves[0][0] > halves[1][0]
                                              : tuple->port[0] > tuple->port[1];
    uint64_t ports = (uint64_t)tuple->protocol << 32 | (uint32_t)tuple->port[low] << 16 | tuple->port[!low];
    uint64_t ordered[] = {halves[low][0], halves[low][1], halves[!low][0], halves[!low][1], ports, rest};
    return (uint32_t)fog_hash(ordered, sizeof ordered, secret);
}
