/* Moves a capture's frames to one site of the city, by giving them addresses that no other site has.
 *
 *   IPv4   each /24 becomes a /24 of the site's own, private if it was: in 10/8, or else from 11/8 up
 *   IPv6   the second group is the site's number
 *   MAC    02, the site's number in two bytes, and a hash of the original
 *
 * Group, loopback and unspecified addresses stay.  Transport checksums go stale; nothing timed reads them. */
#pragma once

#include <stddef.h>

#include "traffic/address.h"

struct site {
    uint16_t number;
    struct site_network {
        uint32_t original, own; /* Less the last byte. */
    } * networks;               /* By 'original'. */
    size_t network_count, network_capacity;
};

void rewrite_frame(struct site *site, uint8_t *frame, size_t size);
void rewrite_address(struct site *site, struct fog_address *address);
void rewrite_mac(const struct site *site, uint8_t *mac);
void rewrite_checksum(uint8_t *ipv4_header);
