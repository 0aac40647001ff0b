#include "detect/devices/inventory.h"

#include "base/clock.h"
#include "detect/devices/profile.h"
#include "traffic/keyed_hash.h"

/* A MAC address that changes its IPv4 address this often, each within that time of the last, speaks for others. */
enum { MOST_MOVES = 3 };
#define QUICK_MOVE (10 * FOG_MINUTE)
#define GONE (7 * FOG_DAY)

enum { PASSING, STAYING };
enum { SIGHTINGS_TO_STAY = 8, ROUTER_ADVERTISEMENT = 134 };

/* From an IP address, or a MAC address in the form of one, to a device. */
struct binding {
    struct fog_slot slot;
    struct fog_address key;
    struct fog_device *device;
};

struct fog_inventory {
    const struct fog_home *home;
    struct fog_pool devices, bindings;
    uint64_t n_added, n_lost;
    struct fog_mac forwarders[1024]; /* By hash.  One that is pushed out comes back with its next flow. */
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
static struct fog_address key_of(const struct fog_mac *mac)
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
    struct binding *binding = binding_of(inventory, key_of(mac));
    return binding ? binding->device : NULL;
}

static void add_binding(struct fog_inventory *inventory, struct fog_address key, struct fog_device *device)
{
    struct binding *binding = fog_pool_add(&inventory->bindings, hash_of(&key), 0);
    binding->key = key;
    binding->device = device;
}

static void drop_address(struct fog_inventory *inventory, struct fog_device *device, size_t place)
{
    fog_pool_remove(&inventory->bindings, &binding_of(inventory, device->addresses[place])->slot);
    memmove(&device->addresses[place], &device->addresses[place + 1],
            (--device->n_addresses - place) * sizeof *device->addresses);
}

static void drop_mac(struct fog_inventory *inventory, struct fog_device *device)
{
    if (fog_mac_is_known(&device->mac)) {
        fog_pool_remove(&inventory->bindings, &binding_of(inventory, key_of(&device->mac))->slot);
        device->mac = (struct fog_mac){0};
    }
}

static void give_mac(struct fog_inventory *inventory, struct fog_device *device, const struct fog_mac *mac)
{
    device->mac = *mac;
    add_binding(inventory, key_of(mac), device);
}

static void remove_device(struct fog_inventory *inventory, struct fog_device *device)
{
    while (device->n_addresses) {
        drop_address(inventory, device, 0);
    }
    drop_mac(inventory, device);
    free(device->profile);
    fog_pool_remove(&inventory->devices, &device->slot);
}

static void give_address(struct fog_inventory *inventory, struct fog_device *device, const struct fog_address *address)
{
    struct fog_device *holder = fog_inventory_at(inventory, address);
    for (size_t i = 0; holder && i < holder->n_addresses; i++) {
        if (fog_address_equal(&holder->addresses[i], address)) {
            drop_address(inventory, holder, i);
        }
    }
    if (holder && holder != device && !holder->n_addresses && !fog_mac_is_known(&holder->mac)) {
        remove_device(inventory, holder);
    }
    if (device->n_addresses == FOG_DEVICE_ADDRESSES) {
        /* IPv6 addresses come and go daily, and must not push out the IPv4 one. */
        size_t last = FOG_DEVICE_ADDRESSES - 1;
        drop_address(inventory, device, fog_device_address(device) == &device->addresses[last] ? last - 1 : last);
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

static struct fog_device *add_device(struct fog_inventory *inventory, struct fog_address key, int64_t time)
{
    struct fog_pool *pool = &inventory->devices;
    if (fog_pool_is_full(pool)) {
        struct fog_device *staying = fog_pool_oldest(pool, STAYING), *passing = fog_pool_oldest(pool, PASSING);
        bool has_left = staying && time - staying->last > GONE;
        inventory->n_lost += !has_left && !passing;
        remove_device(inventory, has_left ? staying : passing ? passing : least_needed(pool));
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

static bool can_be_a_host(const struct fog_address *address)
{
    struct fog_address none = fog_address_is_v4(address) ? fog_address_v4(0) : (struct fog_address){0};
    return !fog_address_is_group(address) && !fog_address_equal(address, &none);
}

struct fog_device *fog_inventory_add_address(struct fog_inventory *inventory, const struct fog_address *address,
                                             int64_t time)
{
    struct fog_device *device = fog_inventory_at(inventory, address);
    if (!device && fog_home_is_local(inventory->home, address) && can_be_a_host(address)) {
        device = add_device(inventory, *address, time);
        give_address(inventory, device, address);
    }
    return device ? fog_inventory_see(inventory, device, time) : NULL;
}

static struct fog_mac *forwarder_place(struct fog_inventory *inventory, const struct fog_mac *mac)
{
    return &inventory->forwarders[fog_hash(mac, sizeof *mac, 0) % FOG_COUNT(inventory->forwarders)];
}

static bool forwards(struct fog_inventory *inventory, const struct fog_mac *mac)
{
    return fog_mac_is_known(mac) && fog_mac_equal(forwarder_place(inventory, mac), mac);
}

/* A device that was taken to have this MAC address was only behind it, unless it said so. */
static void note_forwarder(struct fog_inventory *inventory, const struct fog_mac *mac)
{
    if (forwards(inventory, mac) || !fog_mac_is_of_one_host(mac)) {
        return;
    }
    *forwarder_place(inventory, mac) = *mac;
    struct fog_device *device = fog_inventory_with_mac(inventory, mac);
    if (device && device->is_claimed) {
        device->is_router = true;
    } else if (device) {
        drop_mac(inventory, device);
        while (device->n_addresses > 1) {
            drop_address(inventory, device, 0);
        }
    }
}

static bool would_move(const struct fog_device *device, const struct fog_address *address)
{
    return device && device->n_addresses && fog_address_is_v4(address) && fog_address_is_v4(fog_device_address(device));
}

/* One that was known by its address alone is the same that now shows its MAC address, and keeps what it has learned. */
static struct fog_device *device_for(struct fog_inventory *inventory, const struct fog_mac *mac,
                                     struct fog_device *holder, int64_t time)
{
    struct fog_device *device = fog_inventory_with_mac(inventory, mac);
    bool is_holder = holder && !fog_mac_is_known(&holder->mac);
    if (device && (device->n_addresses || device->profile || !is_holder)) {
        return device;
    }
    if (device) {
        memcpy(holder->name, device->name, sizeof holder->name);
        remove_device(inventory, device);
    }
    device = is_holder ? holder : add_device(inventory, key_of(mac), time);
    give_mac(inventory, device, mac);
    return device;
}

/* 'is_claim' says that ARP or DHCP ties the two together, where another packet may only have been routed. */
static struct fog_device *add_pair(struct fog_inventory *inventory, const struct fog_address *address,
                                   const struct fog_mac *mac, bool is_claim, int64_t time)
{
    struct fog_device *holder = fog_inventory_at(inventory, address), *device = holder;
    if (!holder || !fog_mac_equal(&holder->mac, mac)) {
        device = fog_inventory_with_mac(inventory, mac);
        if (would_move(device, address) && !forwards(inventory, mac)) {
            device->moves = time - device->moved < QUICK_MOVE ? device->moves + 1 : 1;
            device->moved = time;
            if (device->moves >= MOST_MOVES) {
                note_forwarder(inventory, mac);
                return fog_inventory_add_address(inventory, address, time);
            }
        }
        if (forwards(inventory, mac) && (!is_claim || would_move(device, address))) {
            return fog_inventory_add_address(inventory, address, time);
        }
        device = device_for(inventory, mac, holder, time);
        give_address(inventory, device, address);
    }
    if (is_claim) {
        device->is_claimed = true;
        device->is_router |= forwards(inventory, mac);
    }
    return fog_inventory_see(inventory, device, time);
}

/* DHCP's name is the one that its owner knows it by, so mDNS only fills a gap. */
static void add_naming(struct fog_inventory *inventory, const struct fog_packet *packet)
{
    const struct fog_mac *mac = &packet->naming.mac;
    const struct fog_address *address = &packet->naming.address;
    struct fog_device *device = NULL;
    if (!fog_mac_is_of_one_host(mac)) {
        device = fog_inventory_at(inventory, address);
    } else if (can_be_a_host(address)) {
        device = add_pair(inventory, address, mac, true, packet->time);
    } else if (packet->naming.name[0] && !(device = fog_inventory_with_mac(inventory, mac))) {
        device = fog_inventory_see(inventory, add_device(inventory, key_of(mac), packet->time), packet->time);
        give_mac(inventory, device, mac);
    }
    if (device && packet->naming.name[0] && (fog_mac_is_of_one_host(mac) || !device->name[0])) {
        memcpy(device->name, packet->naming.name, sizeof device->name);
    }
}

static struct fog_device *add_sender(struct fog_inventory *inventory, const struct fog_packet *packet)
{
    const struct fog_address *from = &packet->tuple.address[FOG_SOURCE], *to = &packet->tuple.address[FOG_DESTINATION];
    const struct fog_mac *mac = packet->kind == FOG_PACKET_ARP ? &packet->arp.sender : &packet->mac[FOG_SOURCE];
    if (!can_be_a_host(from)) {
        return NULL;
    }
    if (!fog_mac_is_of_one_host(mac)) {
        return fog_inventory_add_address(inventory, from, packet->time);
    }
    if (packet->kind == FOG_PACKET_ARP) {
        return add_pair(inventory, from, mac, true, packet->time);
    }
    bool is_local = fog_home_is_local(inventory->home, from);
    if (packet->tuple.protocol == IPPROTO_ICMPV6 && packet->tuple.port[FOG_SOURCE] == ROUTER_ADVERTISEMENT) {
        note_forwarder(inventory, mac);
    } else if (is_local && !fog_home_is_local(inventory->home, to) && !fog_address_is_group(to) &&
               !forwards(inventory, mac)) {
        note_forwarder(inventory, &packet->mac[FOG_DESTINATION]);
    }
    /* A global IPv6 address is local if a known device hands its packets to a router. */
    is_local |= !fog_address_is_v4(from) && forwards(inventory, &packet->mac[FOG_DESTINATION]) &&
                !forwards(inventory, mac) && fog_inventory_with_mac(inventory, mac);
    return is_local ? add_pair(inventory, from, mac, false, packet->time)
                    : fog_inventory_add_address(inventory, from, packet->time);
}

struct fog_device *fog_inventory_add_packet(struct fog_inventory *inventory, const struct fog_packet *packet)
{
    struct fog_device *sender = add_sender(inventory, packet);
    if (packet->kind != FOG_PACKET_NAMING) {
        return sender;
    }
    add_naming(inventory, packet);
    return fog_inventory_at(inventory, &packet->tuple.address[FOG_SOURCE]);
}

void fog_inventory_restore(struct fog_inventory *inventory, const struct fog_device *stored)
{
    struct fog_device *device = add_device(inventory, stored->addresses[0], stored->first);
    struct fog_slot slot = device->slot;
    *device = *stored;
    device->slot = slot;
    device->mac = (struct fog_mac){0};
    device->n_addresses = 0;
    if (fog_mac_is_of_one_host(&stored->mac) && !fog_inventory_with_mac(inventory, &stored->mac)) {
        give_mac(inventory, device, &stored->mac);
    }
    for (size_t i = stored->n_addresses; i-- > 0;) {
        if (can_be_a_host(&stored->addresses[i])) {
            give_address(inventory, device, &stored->addresses[i]);
        }
    }
    if (device->is_router) {
        note_forwarder(inventory, &device->mac);
    }
    device->sightings = SIGHTINGS_TO_STAY;
    fog_pool_move(&inventory->devices, &device->slot, STAYING);
}
