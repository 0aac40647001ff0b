/* The inside of the inventory.  roster.c holds the devices and finds them by their addresses, and inventory.c works out
 * from packets which devices there are, and which addresses are whose. */
#pragma once

#include "detect/devices/inventory.h"

struct fog_inventory {
    const struct fog_home *home;
    struct fog_pool devices, bindings;
    uint64_t n_added, n_lost;
    struct fog_mac forwarders[1024]; /* By hash.  One that is pushed out comes back with its next flow. */
};

/* A MAC address in the form of an IP address. */
struct fog_address fog_roster_key_of(const struct fog_mac *mac);

/* The new device has no address yet.  'key' and 'time' make its id.  Another may have to make room. */
struct fog_device *fog_roster_add(struct fog_inventory *inventory, struct fog_address key, int64_t time);
void fog_roster_remove(struct fog_inventory *inventory, struct fog_device *device);
/* Counts it among those that live there. */
void fog_roster_keep(struct fog_inventory *inventory, struct fog_device *device);

/* Takes the address from whichever device has it. */
void fog_roster_give_address(struct fog_inventory *inventory, struct fog_device *device,
                             const struct fog_address *address);
void fog_roster_drop_address(struct fog_inventory *inventory, struct fog_device *device, size_t place);
/* The device must have none, and no other may have this one. */
void fog_roster_give_mac(struct fog_inventory *inventory, struct fog_device *device, const struct fog_mac *mac);
void fog_roster_drop_mac(struct fog_inventory *inventory, struct fog_device *device);
