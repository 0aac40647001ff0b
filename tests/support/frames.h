/* Builds frames and capture files from the inside out:  ethernet(ETH_P_IP, ipv4(C, S, IPPROTO_UDP, udp(1, 2, ...))).
 * What it returns lasts until the process ends.  Checksums are left at 0. */
#pragma once

#include <linux/if_ether.h>

#include "base/clock.h"
#include "traffic/packet.h"

#define CLIENT "10.0.0.5"
#define SERVER "192.0.2.10"
#define START (1772359200 * FOG_SECOND)

enum { LINK_ETHERNET = 1, LINK_RAW = 101, LINK_COOKED = 113 };

struct bytes {
    uint8_t *data;
    size_t size;
};

/* Pairs of digits; spaces are ignored. */
struct bytes hex(const char *digits);
struct bytes filler(size_t size);
struct bytes slice(struct bytes whole, size_t start, size_t size);
struct bytes join_all(const struct bytes *parts, size_t count);
#define join(...) join_all((struct bytes[]){__VA_ARGS__}, sizeof((struct bytes[]){__VA_ARGS__}) / sizeof(struct bytes))
struct bytes be(uint64_t number, size_t size);
struct bytes le(uint64_t number, size_t size);

struct bytes tcp(uint16_t from, uint16_t to, uint8_t flags, uint32_t sequence, uint32_t acknowledged,
                 struct bytes payload);
struct bytes udp(uint16_t from, uint16_t to, struct bytes payload);
struct bytes ipv4(const char *from, const char *to, uint8_t protocol, struct bytes payload);
/* 'size' bytes from 'offset' of a datagram's payload. */
struct bytes ipv4_fragment(const char *from, const char *to, uint8_t protocol, uint16_t id, struct bytes payload,
                           size_t offset, size_t size);
struct bytes ipv6(const char *from, const char *to, uint8_t next, struct bytes payload);
/* From 02:00:00:00:00:01 to 02:00:00:00:00:02, without padding. */
struct bytes ethernet(uint16_t type, struct bytes payload);

/* A little-endian pcap file with times in microseconds is a header and then records. */
struct bytes pcap_header(uint32_t link_type);
struct bytes pcap_record(int64_t time, struct bytes frame);
