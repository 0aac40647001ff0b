#include "detect/vertical.h"

#include "traffic/flow/flow.h"

static const struct fog_vertical *by_subnet(struct fog_verticals verticals, const struct fog_address *address)
{
    const struct fog_vertical *found = NULL;
    uint32_t found_bits = 0;
    for (size_t i = 0; address && i < verticals.count; i++) {
        const struct fog_prefixes *subnets = &verticals.items[i].subnets;
        for (size_t k = 0; k < subnets->count; k++) {
            if ((!found || subnets->items[k].bits > found_bits) && fog_prefix_holds(&subnets->items[k], address)) {
                found = &verticals.items[i];
                found_bits = subnets->items[k].bits;
            }
        }
    }
    return found;
}

static const struct fog_vertical *by_vlan(struct fog_verticals verticals, uint16_t vlan)
{
    for (size_t i = 0; vlan && i < verticals.count; i++) {
        for (size_t k = 0; k < verticals.items[i].vlans.count; k++) {
            if (verticals.items[i].vlans.items[k] == vlan) {
                return &verticals.items[i];
            }
        }
    }
    return NULL;
}

const struct fog_vertical *fog_vertical_of(struct fog_verticals verticals, const struct fog_address *actor,
                                           const struct fog_address *target, uint32_t network)
{
    const struct fog_vertical *found = by_subnet(verticals, actor);
    found = found ? found : by_subnet(verticals, target);
    found = found ? found : by_vlan(verticals, fog_network_vlan(network, 1));
    return found ? found : by_vlan(verticals, fog_network_vlan(network, 0));
}

struct fog_bar fog_vertical_bar(const struct fog_vertical *vertical)
{
    /* Models are sure of even small attacks, so odds alone would quiet little. */
    static const struct fog_bar bars[] = {
        [FOG_SENSITIVITY_LOWEST] = {-5, 1000},
        [FOG_SENSITIVITY_LOW] = {-2, 100},
        [FOG_SENSITIVITY_HIGH] = {6, 0},
        [FOG_SENSITIVITY_HIGHEST] = {9, 0},
    };
    return bars[vertical ? vertical->sensitivity : FOG_SENSITIVITY_NORMAL];
}
