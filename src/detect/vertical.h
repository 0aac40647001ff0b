/* A vertical is a part of the network, such as the traffic lights, with its own models, sensitivity and blocking.
 *
 * Traffic belongs to the vertical of its actor's subnet, or else of its target's, or else of its VLAN.  The actor comes
 * first because that is the device to mend or block, and so that one sweep across verticals stays one incident. */
#pragma once

#include "base/text.h"
#include "traffic/address.h"

enum { FOG_VERTICAL_NAME = 48, FOG_MOST_VLAN = 4094 };

enum fog_sensitivity {
    FOG_SENSITIVITY_NORMAL,
    FOG_SENSITIVITY_LOW,
    FOG_SENSITIVITY_LOWEST,
    FOG_SENSITIVITY_HIGH,
    FOG_SENSITIVITY_HIGHEST,
};

enum fog_response {
    FOG_RESPONSE_DEFAULT,
    FOG_RESPONSE_DROP, /* Where that is safe, and else limit. */
    FOG_RESPONSE_LIMIT,
    FOG_RESPONSE_NONE,
};

struct fog_vlans {
    uint16_t *items;
    size_t count;
};

/* What is left zero is as for the rest of the network. */
struct fog_vertical {
    const char *name;
    struct fog_prefixes subnets;
    struct fog_vlans vlans;
    struct fog_texts models;
    enum fog_sensitivity sensitivity;
    struct fog_texts blocked_kinds; /* These and no others. */
    enum fog_response response;
    int64_t block_duration;
};

struct fog_verticals {
    const struct fog_vertical *items;
    size_t count;
};

/* 'actor' or 'target' is NULL where they are many.  'network' is from fog_tuple_network().  Returns NULL for none. */
const struct fog_vertical *fog_vertical_of(struct fog_verticals verticals, const struct fog_address *actor,
                                           const struct fog_address *target, uint32_t network);

/* What a sensitivity comes to. */
struct fog_bar {
    float lean;             /* Added to the log-odds of an attack. */
    uint64_t least_packets; /* Of an incident. */
};

/* NULL is fine. */
struct fog_bar fog_vertical_bar(const struct fog_vertical *vertical);
