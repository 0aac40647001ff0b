/* The busiest few of any number of addresses (Misra-Gries).  Start from {0}. */
#pragma once

#include "traffic/address.h"

enum { FOG_PEERS = 5 };

struct fog_peers {
    struct fog_address address[FOG_PEERS]; /* Busiest first. */
    uint32_t weight[FOG_PEERS];
    uint32_t worn; /* The weight lost to the addresses that it could not hold; 0 if it holds them all. */
    uint32_t count;
};

/* Returns the place of 'address', or -1. */
int fog_peers_find(const struct fog_peers *peers, const struct fog_address *address);
void fog_peers_add(struct fog_peers *peers, const struct fog_address *address, uint32_t weight);
