#include "rewrite.h"

#include <net/ethernet.h>

#include "base/hash.h"
#include "base/memory.h"

static uint32_t own_network(struct site *site, uint32_t original, bool is_private)
{
    static uint32_t next_private = 10 << 16, next_public = 11 << 16;
    size_t low = 0;
    for (size_t high = site->network_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (site->networks[middle].original < original) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == site->network_count || site->networks[low].original != original) {
        site->networks =
            fog_grow(site->networks, &site->network_capacity, site->network_count + 1, sizeof *site->networks);
        memmove(site->networks + low + 1, site->networks + low, (site->network_count++ - low) * sizeof *site->networks);
        bool fits_private = is_private && next_private < 11 << 16;
        site->networks[low] = (struct site_network){original, fits_private ? next_private++ : next_public++};
    }
    return site->networks[low].own;
}

void rewrite_address(struct site *site, struct fog_address *address)
{
    uint32_t number = fog_address_low(address);
    if (fog_address_is_group(address)) {
        return;
    }
    if (!fog_address_is_v4(address)) {
        if (address->bytes[0]) {
            memcpy(address->bytes + 2, &(uint16_t){htons(site->number)}, 2);
        }
    } else if (number && number >> 24 != IN_LOOPBACKNET) {
        *address = fog_address_v4(own_network(site, number >> 8, fog_address_is_private(address)) << 8 | number % 256);
    }
}

/* 'size' is 4 or 16. */
static void rewrite_field(struct site *site, uint8_t *field, size_t size)
{
    struct fog_address address = fog_address_v4(0);
    uint8_t *tail = address.bytes + sizeof address - size;
    memcpy(tail, field, size);
    rewrite_address(site, &address);
    memcpy(field, tail, size);
}

void rewrite_mac(const struct site *site, uint8_t *mac)
{
    struct fog_mac old;
    memcpy(&old, mac, sizeof old);
    if (fog_mac_is_known(&old) && !fog_mac_is_group(&old)) {
        uint64_t hash = fog_hash(&old, sizeof old, 0);
        memcpy(mac, (uint8_t[]){2, site->number >> 8, site->number, hash, hash >> 8, hash >> 16}, sizeof old);
    }
}

void rewrite_checksum(uint8_t *ipv4_header)
{
    uint32_t sum = ipv4_header[10] = ipv4_header[11] = 0;
    for (int i = 0; i < ipv4_header[0] % 16 * 4; i += 2) {
        sum += ipv4_header[i] << 8 | ipv4_header[i + 1];
    }
    sum = sum % 65536 + sum / 65536;
    memcpy(ipv4_header + 10, &(uint16_t){htons(~(sum + sum / 65536))}, 2);
}

/* Follows ICMP errors to their quotes, and IP in IP. */
static void rewrite_ip(struct site *site, uint8_t *ip, size_t size)
{
    while (size >= 20) {
        size_t header = ip[0] >> 4 == 6 ? 40 : ip[0] % 16 * 4;
        if (header < 20 || size < header) {
            return;
        }
        int protocol, type = size > header ? ip[header] : 0;
        if (ip[0] >> 4 == 6) {
            protocol = ip[6];
            rewrite_field(site, ip + 8, 16);
            rewrite_field(site, ip + 24, 16);
        } else {
            protocol = ip[6] % 32 || ip[7] ? IPPROTO_FRAGMENT : ip[9];
            rewrite_field(site, ip + 12, 4);
            rewrite_field(site, ip + 16, 4);
            rewrite_checksum(ip);
        }
        if ((protocol == IPPROTO_ICMP && ((type >= 3 && type <= 5) || type == 11 || type == 12)) ||
            (protocol == IPPROTO_ICMPV6 && type < 128)) {
            header = FOG_MIN(header + 8, size);
        } else if (protocol != IPPROTO_IPIP && protocol != IPPROTO_IPV6) {
            return;
        }
        ip += header;
        size -= header;
    }
}

void rewrite_frame(struct site *site, uint8_t *frame, size_t size)
{
    if (size < ETH_HLEN) {
        return;
    }
    rewrite_mac(site, frame);
    rewrite_mac(site, frame + ETH_ALEN);
    for (size_t at = ETH_HLEN; at <= size; at += 4) {
        int type = frame[at - 2] << 8 | frame[at - 1];
        if (type == ETH_P_IP || type == ETH_P_IPV6) {
            rewrite_ip(site, frame + at, size - at);
        } else if (type == ETH_P_ARP && size - at >= 28) {
            for (uint8_t *party = frame + at + 8; party < frame + at + 28; party += ETH_ALEN + 4) {
                rewrite_mac(site, party);
                rewrite_field(site, party + ETH_ALEN, 4);
            }
        }
        if (type != ETH_P_8021Q && type != ETH_P_8021AD) {
            return;
        }
    }
}
