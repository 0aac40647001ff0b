#include "detect/devices/roster.h"

#include "base/clock.h"
#include "detect/devices/profile.h"
#include "traffic/keyed_hash.h"

#define GONE (7 * FOG_DAY)

enum { PASSING, STAYING };
enum { SIGHTINGS_TO_STAY = 8 };

/* From an IP address, or a MAC address in the form of one, to a device. */
struct binding {
    struct fog_slot slot;
    struct fog_address key;
    struct fog_device *device;
};

size_t fog_inventory_bytes_per_device(void)
{
    return fog_pool_bytes_per_slot(sizeof(struct fog_device)) +
           (FOG_DEVICE_ADDRESSES + 1) * fog_pool_bytes_per_slot(sizeof(struct binding));
}

struct fog_inventory *fog_inventory_new(size_t most_devices, const struct fog_home *home)
{
    struct fog_inventory *inventory = fog_alloc(1, sizeof *inventory);
    inventory->home = home;
    size_t for_devices = most_devices * fog_pool_bytes_per_slot(sizeof(struct fog_device));
    fog_pool_init(&inventory->devices, sizeof(struct fog_device), for_devices);
    fog_pool_init(&inventory->bindings, sizeof(struct binding),
                  most_devices * fog_inventory_bytes_per_device() - for_devices);
    return inventory;
}

void fog_inventory_free(struct fog_inventory *inventory)
{
    if (inventory) {
        for (struct fog_device *device = NULL; (device = fog_inventory_next(inventory, device));) {
            free(device->profile);
        }
        fog_pool_free(&inventory->devices);
        fog_pool_free(&inventory->bindings);
        free(inventory);
    }
}

struct fog_device *fog_inventory_next(const struct fog_inventory *inventory, const struct fog_device *device)
{
    if (device && device->slot.next) {
        return fog_pool_slot(&inventory->devices, device->slot.next);
    }
    struct fog_device *staying = device ? NULL : fog_pool_oldest(&inventory->devices, STAYING);
    bool is_done = device && device->slot.queue == PASSING;
    return staying || is_done ? staying : fog_pool_oldest(&inventory->devices, PASSING);
}

size_t fog_inventory_count(const struct fog_inventory *inventory)
{
    return inventory->devices.count;
}

uint64_t fog_inventory_lost(const struct fog_inventory *inventory)
{
    return inventory->n_lost;
}

/* No host has a multicast address, so these keys are free. */
struct fog_address fog_roster_key_of(const struct fog_mac *mac)
{
    struct fog_address key = {{0xff}};
    memcpy(key.bytes + 1, mac, sizeof *mac);
    return key;
}

static bool has_key(const void *slot, const void *key)
{
    return fog_address_equal(&((const struct binding *)slot)->key, key);
}

static uint32_t hash_of(const struct fog_address *key)
{
    return (uint32_t)fog_address_hash(key, 0);
}

static struct binding *binding_of(const struct fog_inventory *inventory, struct fog_address key)
{
    return fog_pool_find(&inventory->bindings, hash_of(&key), has_key, &key);
}

struct fog_device *fog_inventory_at(const struct fog_inventory *inventory, const struct fog_address *address)
{
    struct binding *binding = fog_address_is_group(address) ? NULL : binding_of(inventory, *address);
    return binding ? binding->device : NULL;
}

void fog_inventory_expect(const struct fog_inventory *inventory, const struct fog_address *address,
                          enum fog_notice notice)
{
    fog_pool_prefetch(&inventory->bindings, hash_of(address), notice);
}

struct fog_device *fog_inventory_with_mac(const struct fog_inventory *inventory, const struct fog_mac *mac)
{
    struct binding *binding = binding_of(inventory, fog_roster_key_of(mac));
    return binding ? binding->device : NULL;
}

static void add_binding(struct fog_inventory *inventory, struct fog_address key, struct fog_device *device)
{
    struct binding *binding = fog_pool_add(&inventory->bindings, hash_of(&key), 0);
    binding->key = key;
    binding->device = device;
}

void fog_roster_drop_address(struct fog_inventory *inventory, struct fog_device *device, size_t place)
{
    fog_pool_remove(&inventory->bindings, &binding_of(inventory, device->addresses[place])->slot);
    memmove(&device->addresses[place], &device->addresses[place + 1],
            (--device->n_addresses - place) * sizeof *device->addresses);
}

void fog_roster_drop_mac(struct fog_inventory *inventory, struct fog_device *device)
{
    if (fog_mac_is_known(&device->mac)) {
        fog_pool_remove(&inventory->bindings, &binding_of(inventory, fog_roster_key_of(&device->mac))->slot);
        device->mac = (struct fog_mac){0};
    }
}

void fog_roster_give_mac(struct fog_inventory *inventory, struct fog_device *device, const struct fog_mac *mac)
{
    device->mac = *mac;
    add_binding(inventory, fog_roster_key_of(mac), device);
}

void fog_roster_remove(struct fog_inventory *inventory, struct fog_device *device)
{
    while (device->n_addresses) {
        fog_roster_drop_address(inventory, device, 0);
    }
    fog_roster_drop_mac(inventory, device);
    free(device->profile);
    fog_pool_remove(&inventory->devices, &device->slot);
}

void fog_roster_give_address(struct fog_inventory *inventory, struct fog_device *device,
                             const struct fog_address *address)
{
    struct fog_device *holder = fog_inventory_at(inventory, address);
    for (size_t i = 0; holder && i < holder->n_addresses; i++) {
        if (fog_address_equal(&holder->addresses[i], address)) {
            fog_roster_drop_address(inventory, holder, i);
        }
    }
    if (holder && holder != device && !holder->n_addresses && !fog_mac_is_known(&holder->mac)) {
        fog_roster_remove(inventory, holder);
    }
    if (device->n_addresses == FOG_DEVICE_ADDRESSES) {
        /* IPv6 addresses come and go daily, and must not push out the IPv4 one. */
        size_t last = FOG_DEVICE_ADDRESSES - 1;
        fog_roster_drop_address(inventory, device,
                                fog_device_address(device) == &device->addresses[last] ? last - 1 : last);
    }
    memmove(device->addresses + 1, device->addresses, device->n_addresses++ * sizeof *address);
    device->addresses[0] = *address;
    add_binding(inventory, *address, device);
}

/* Forged addresses can be made to stay too, and must not cost a device what it took days to learn. */
static struct fog_device *least_needed(struct fog_pool *pool)
{
    struct fog_device *oldest = fog_pool_oldest(pool, STAYING);
    for (size_t left = pool->count; left && oldest->profile && oldest->profile->is_learned; left--) {
        fog_pool_move(pool, &oldest->slot, STAYING);
        oldest = fog_pool_oldest(pool, STAYING);
    }
    return oldest;
}

struct fog_device *fog_roster_add(struct fog_inventory *inventory, struct fog_address key, int64_t time)
{
    struct fog_pool *pool = &inventory->devices;
    if (fog_pool_is_full(pool)) {
        struct fog_device *staying = fog_pool_oldest(pool, STAYING), *passing = fog_pool_oldest(pool, PASSING);
        bool has_left = staying && time - staying->last > GONE;
        inventory->n_lost += !has_left && !passing;
        fog_roster_remove(inventory, has_left ? staying : passing ? passing : least_needed(pool));
    }
    struct fog_device *device = fog_pool_add(pool, (uint32_t)fog_hash_number(inventory->n_added++), PASSING);
    device->id = fog_hash(&key, sizeof key, time);
    device->first = time;
    return device;
}

struct fog_device *fog_inventory_see(struct fog_inventory *inventory, struct fog_device *device, int64_t time)
{
    device->sightings += device->sightings < SIGHTINGS_TO_STAY;
    bool stays = device->sightings == SIGHTINGS_TO_STAY;
    if (stays && (device->slot.queue == PASSING || time / FOG_HOUR != device->last / FOG_HOUR)) {
        fog_pool_move(&inventory->devices, &device->slot, STAYING);
    }
    device->first = FOG_MIN(device->first, time);
    device->last = FOG_MAX(device->last, time);
    return device;
}

void fog_roster_keep(struct fog_inventory *inventory, struct fog_device *device)
{
    device->sightings = SIGHTINGS_TO_STAY;
    fog_pool_move(&inventory->devices, &device->slot, STAYING);
}
