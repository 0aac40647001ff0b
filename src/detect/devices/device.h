/* A host on a local network.  It is known by its MAC address where that can be seen, so it stays itself when its IP
 * address changes.  Behind a router, and in flow exports, it is known by its IP address. */
#pragma once

#include "base/pool.h"
#include "traffic/packet.h"

enum { FOG_DEVICE_ADDRESSES = 4, FOG_VENDOR_TEXT = 42 };

struct fog_profile;

struct fog_device {
    struct fog_slot slot;
    struct fog_mac mac;
    bool is_claimed; /* ARP or DHCP has said that the MAC address is its own, and not a router's. */
    bool is_router;
    int64_t first, last;
    uint32_t sightings;
    uint32_t n_addresses;
    uint32_t serves;                                    /* A bit for each enum fog_service on which it has answered. */
    uint32_t moves;                                     /* Changes of IPv4 address in quick succession... */
    struct fog_address addresses[FOG_DEVICE_ADDRESSES]; /* The newest first. */
    int64_t moved;                                      /* ...and the time of the latest. */
    int64_t reached_outside;                            /* When an outside host last answered it. */
    int64_t first_lookup;                               /* When it was first seen to get an answer from DNS. */
    uint64_t id;
    struct fog_profile *profile; /* NULL until it has one. */
    char name[FOG_NAME_TEXT];
};

/* What an incident says of a device.  All zero for none. */
struct fog_device_label {
    bool is_known;
    struct fog_address address;
    struct fog_mac mac;
    char name[FOG_NAME_TEXT];
};

/* Its IPv4 address if it has one. */
const struct fog_address *fog_device_address(const struct fog_device *device);
/* "router", "camera", "client" and the like. */
const char *fog_device_role(const struct fog_device *device);

/* Who the IEEE has given the MAC address to.  Returns 'text', or NULL if nobody. */
const char *fog_vendor_of(const struct fog_mac *mac, char text[FOG_VENDOR_TEXT]);
/* Gives back the memory that many such look-ups took. */
void fog_vendors_put_away(void);
