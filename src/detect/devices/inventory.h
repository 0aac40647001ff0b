/* The devices on the local networks, found by any of their addresses.  It holds a fixed number.  Those seen only in
 * passing make room first, so forged addresses cannot push out the devices that live there. */
#pragma once

#include "detect/devices/device.h"
#include "traffic/home.h"

struct fog_inventory;

/* 'home' must outlast it. */
struct fog_inventory *fog_inventory_new(size_t most_devices, const struct fog_home *home);
void fog_inventory_free(struct fog_inventory *inventory);
/* What each device can cost, without a profile. */
size_t fog_inventory_bytes_per_device(void);

/* A pointer to a device lasts until the next call that can add one. */
struct fog_device *fog_inventory_at(const struct fog_inventory *inventory, const struct fog_address *address);
struct fog_device *fog_inventory_with_mac(const struct fog_inventory *inventory, const struct fog_mac *mac);
void fog_inventory_expect(const struct fog_inventory *inventory, const struct fog_address *address,
                          enum fog_notice notice);
/* Starts from NULL and ends with it. */
struct fog_device *fog_inventory_next(const struct fog_inventory *inventory, const struct fog_device *device);
size_t fog_inventory_count(const struct fog_inventory *inventory);
/* How many devices that had been there a while had to make room. */
uint64_t fog_inventory_lost(const struct fog_inventory *inventory);

/* Notes who sent a packet, and returns that device, or NULL if the sender is outside. */
struct fog_device *fog_inventory_add_packet(struct fog_inventory *inventory, const struct fog_packet *packet);
/* The same where only the address is known. */
struct fog_device *fog_inventory_add_address(struct fog_inventory *inventory, const struct fog_address *address,
                                             int64_t time);
/* Notes that it was heard from, and returns it. */
struct fog_device *fog_inventory_see(struct fog_inventory *inventory, struct fog_device *device, int64_t time);
/* Adds a stored device, and takes over its profile. */
void fog_inventory_restore(struct fog_inventory *inventory, const struct fog_device *stored);
