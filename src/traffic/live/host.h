/* The addresses that this machine has, and those that it depends on. */
#pragma once

#include "traffic/address.h"

enum fog_host_role {
    FOG_HOST_OWN,
    FOG_HOST_GATEWAY,
    FOG_HOST_RESOLVER,
};

struct fog_host_address {
    enum fog_host_role role;
    struct fog_address address;
    uint32_t network_bits; /* Of the network that an own address is in. */
};

/* An address can come more than once. */
void fog_host_addresses(void (*each)(void *context, const struct fog_host_address *found), void *context);
