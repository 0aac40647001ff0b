/* Network addresses.  IPv4 is held as ::ffff:a.b.c.d, so one type serves both families. */
#pragma once

#include <arpa/inet.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { FOG_ADDRESS_TEXT = INET6_ADDRSTRLEN, FOG_PREFIX_TEXT = FOG_ADDRESS_TEXT + sizeof "/128" };

struct fog_address {
    uint8_t bytes[16];
};

struct fog_mac {
    uint8_t bytes[6]; /* All zero where the link layer has none. */
};

/* Addresses that share their first 'bits' of 128.  With 0 bits it is any address. */
struct fog_prefix {
    struct fog_address address;
    uint32_t bits;
};

struct fog_prefixes {
    struct fog_prefix *items;
    size_t count;
};

/* 'number' is in host order: 0x0a000001 is 10.0.0.1. */
static inline struct fog_address fog_address_v4(uint32_t number)
{
    /* In whole words, since a load has to wait for stores that are narrower than itself. */
    uint64_t halves[] = {0, htobe64(UINT64_C(0xffff) << 32 | number)};
    struct fog_address address;
    memcpy(&address, halves, sizeof address);
    return address;
}

/* The first or second eight bytes, as they lie in memory. */
static inline uint64_t fog_address_half(const struct fog_address *address, size_t which)
{
    uint64_t half;
    memcpy(&half, address->bytes + which * sizeof half, sizeof half);
    return half;
}

static inline bool fog_address_is_v4(const struct fog_address *address)
{
    return !fog_address_half(address, 0) && be64toh(fog_address_half(address, 1)) >> 32 == 0xffff;
}

/* The last four bytes in host order: the whole of an IPv4 address. */
static inline uint32_t fog_address_low(const struct fog_address *address)
{
    uint32_t number;
    memcpy(&number, address->bytes + 12, sizeof number);
    return ntohl(number);
}

static inline bool fog_address_equal(const struct fog_address *a, const struct fog_address *b)
{
    return !((fog_address_half(a, 0) ^ fog_address_half(b, 0)) | (fog_address_half(a, 1) ^ fog_address_half(b, 1)));
}

/* Multicast, or the broadcast address of every network. */
static inline bool fog_address_is_group(const struct fog_address *address)
{
    if (fog_address_is_v4(address)) {
        return address->bytes[12] >> 4 == 0xe || fog_address_low(address) == UINT32_MAX;
    }
    return address->bytes[0] == 0xff;
}

static inline bool fog_mac_equal(const struct fog_mac *a, const struct fog_mac *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static inline bool fog_mac_is_group(const struct fog_mac *mac)
{
    return mac->bytes[0] & 1;
}

static inline bool fog_mac_is_known(const struct fog_mac *mac)
{
    return !fog_mac_equal(mac, &(struct fog_mac){0});
}

static inline bool fog_mac_is_of_one_host(const struct fog_mac *mac)
{
    return fog_mac_is_known(mac) && !fog_mac_is_group(mac);
}

/* Of its first bits, up to 64, by family. */
uint64_t fog_address_prefix_hash(const struct fog_address *address, int v4_bits, int v6_bits);

/* Of its /24 or /48, within which a service's addresses mostly stay.  Never 0. */
static inline uint32_t fog_network_digest(const struct fog_address *address)
{
    return (uint32_t)fog_address_prefix_hash(address, 24, 48) | 1U << 31;
}

/* In a private, shared or link-local range. */
static inline bool fog_address_is_private(const struct fog_address *address)
{
    if (!fog_address_is_v4(address)) {
        return (address->bytes[0] & 0xfe) == 0xfc || (address->bytes[0] == 0xfe && (address->bytes[1] & 0xc0) == 0x80);
    }
    uint32_t number = fog_address_low(address);
    return (number >> 24 == 10) | (number >> 20 == 0xac1) /* 172.16/12 */ | (number >> 16 == 0xc0a8) /* 192.168/16 */ |
           (number >> 22 == 0x191) /* 100.64/10 */ | (number >> 16 == 0xa9fe) /* 169.254/16 */;
}

/* The network of 'bits' bits that holds 'address'. */
struct fog_prefix fog_prefix_of(const struct fog_address *address, uint32_t bits);
/* Of either family. */
struct fog_address fog_address_of_socket(const struct sockaddr *socket_address);
/* Whether a listener takes input from it: it is on loopback, or the operator has named it. */
bool fog_address_is_admitted(const struct fog_address *address, const struct fog_prefix *named, size_t n_named);

static inline bool fog_prefix_holds(const struct fog_prefix *prefix, const struct fog_address *address)
{
    uint64_t high = be64toh(fog_address_half(&prefix->address, 0) ^ fog_address_half(address, 0));
    uint64_t low = be64toh(fog_address_half(&prefix->address, 1) ^ fog_address_half(address, 1));
    uint32_t shared_bits = high ? __builtin_clzll(high) : low ? 64 + __builtin_clzll(low) : 128;
    return shared_bits >= prefix->bits;
}

static inline bool fog_prefix_covers(const struct fog_prefix *outer, const struct fog_prefix *inner)
{
    return outer->bits <= inner->bits && fog_prefix_holds(outer, &inner->address);
}

/* "10.0.0.0/24", "fd00::/64" or one address.  The bits past the prefix are cleared. */
bool fog_prefix_parse(const char *text, struct fog_prefix *out);
bool fog_address_parse(const char *text, struct fog_address *out);
/* Six pairs of digits, with colons or hyphens between them. */
bool fog_mac_parse(const char *text, struct fog_mac *mac);
/* These return 'text'. */
const char *fog_address_text(const struct fog_address *address, char text[FOG_ADDRESS_TEXT]);
const char *fog_mac_text(const struct fog_mac *mac, char text[FOG_ADDRESS_TEXT]);
const char *fog_prefix_text(const struct fog_prefix *prefix, char text[FOG_PREFIX_TEXT]);
