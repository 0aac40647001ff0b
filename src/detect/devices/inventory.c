#include "detect/devices/inventory.h"

#include "base/clock.h"
#include "base/hash.h"
#include "detect/devices/roster.h"

/* A MAC address that changes its IPv4 address this often, each within that time of the last, speaks for others. */
enum { MOST_MOVES = 3 };
#define QUICK_MOVE (10 * FOG_MINUTE)

enum { ROUTER_ADVERTISEMENT = 134 };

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
        device = fog_roster_add(inventory, *address, time);
        fog_roster_give_address(inventory, device, address);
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
        fog_roster_drop_mac(inventory, device);
        while (device->n_addresses > 1) {
            fog_roster_drop_address(inventory, device, 0);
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
        fog_roster_remove(inventory, device);
    }
    device = is_holder ? holder : fog_roster_add(inventory, fog_roster_key_of(mac), time);
    fog_roster_give_mac(inventory, device, mac);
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
        fog_roster_give_address(inventory, device, address);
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
        device =
            fog_inventory_see(inventory, fog_roster_add(inventory, fog_roster_key_of(mac), packet->time), packet->time);
        fog_roster_give_mac(inventory, device, mac);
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
    struct fog_device *device = fog_roster_add(inventory, stored->addresses[0], stored->first);
    struct fog_slot slot = device->slot;
    *device = *stored;
    device->slot = slot;
    device->mac = (struct fog_mac){0};
    device->n_addresses = 0;
    if (fog_mac_is_of_one_host(&stored->mac) && !fog_inventory_with_mac(inventory, &stored->mac)) {
        fog_roster_give_mac(inventory, device, &stored->mac);
    }
    for (size_t i = stored->n_addresses; i-- > 0;) {
        if (can_be_a_host(&stored->addresses[i])) {
            fog_roster_give_address(inventory, device, &stored->addresses[i]);
        }
    }
    if (device->is_router) {
        note_forwarder(inventory, &device->mac);
    }
    fog_roster_keep(inventory, device);
}
