#include "traffic/address.h"

#include <netinet/ether.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/digits.h"
#include "base/hash.h"

uint64_t fog_address_prefix_hash(const struct fog_address *address, int v4_bits, int v6_bits)
{
    return fog_hash_number(fog_address_is_v4(address) ? fog_address_low(address) >> (32 - v4_bits)
                                                      : be64toh(fog_address_half(address, 0)) >> (64 - v6_bits));
}

struct fog_address fog_address_of_socket(const struct sockaddr *socket_address)
{
    struct fog_address address;
    if (socket_address->sa_family == AF_INET) {
        return fog_address_v4(ntohl(((const struct sockaddr_in *)socket_address)->sin_addr.s_addr));
    }
    memcpy(&address, &((const struct sockaddr_in6 *)socket_address)->sin6_addr, sizeof address);
    return address;
}

bool fog_address_is_admitted(const struct fog_address *address, const struct fog_prefix *named, size_t n_named)
{
    bool is_admitted = fog_address_is_v4(address) ? address->bytes[12] == IN_LOOPBACKNET
                                                  : memcmp(address, &in6addr_loopback, sizeof *address) == 0;
    for (size_t i = 0; i < n_named && !is_admitted; i++) {
        is_admitted = fog_prefix_holds(&named[i], address);
    }
    return is_admitted;
}

bool fog_address_parse(const char *text, struct fog_address *out)
{
    *out = fog_address_v4(0);
    return inet_pton(AF_INET, text, out->bytes + 12) == 1 || inet_pton(AF_INET6, text, out->bytes) == 1;
}

bool fog_mac_parse(const char *text, struct fog_mac *mac)
{
    char colons[sizeof "00:00:00:00:00:00"];
    if (strlen(text) != sizeof colons - 1) {
        return false;
    }
    for (size_t i = 0; i < sizeof colons; i++) {
        colons[i] = text[i] == '-' ? ':' : text[i];
    }
    return ether_aton_r(colons, (struct ether_addr *)mac);
}

const char *fog_address_text(const struct fog_address *address, char text[FOG_ADDRESS_TEXT])
{
    if (!fog_address_is_v4(address)) {
        return inet_ntop(AF_INET6, address->bytes, text, FOG_ADDRESS_TEXT);
    }
    char *end = text; /* inet_ntop() would go through printf(), twice for each flow record. */
    for (int i = 12; i < 16; i++) {
        end = fog_digits(end, address->bytes[i]);
        *end++ = i < 15 ? '.' : '\0';
    }
    return text;
}

const char *fog_mac_text(const struct fog_mac *mac, char text[FOG_ADDRESS_TEXT])
{
    const uint8_t *b = mac->bytes;
    snprintf(text, FOG_ADDRESS_TEXT, "%02x:%02x:%02x:%02x:%02x:%02x", b[0], b[1], b[2], b[3], b[4], b[5]);
    return text;
}

static struct fog_address masked(struct fog_address address, uint32_t bits)
{
    for (uint32_t i = bits / 8; i < sizeof address.bytes; i++) {
        address.bytes[i] &= i == bits / 8 ? 0xff00 >> bits % 8 : 0;
    }
    return address;
}

bool fog_prefix_parse(const char *text, struct fog_prefix *out)
{
    char address[FOG_ADDRESS_TEXT];
    size_t length = strcspn(text, "/");
    if (length >= sizeof address || !snprintf(address, length + 1, "%s", text) ||
        !fog_address_parse(address, &out->address)) {
        return false;
    }
    out->bits = 128;
    if (text[length]) {
        const char *digits = text + length + 1;
        size_t n_digits = strspn(digits, "0123456789");
        if (n_digits < 1 || n_digits > 3 || digits[n_digits]) {
            return false;
        }
        out->bits = strtoul(digits, NULL, 10) + (strchr(address, ':') ? 0 : 96);
    }
    out->address = masked(out->address, out->bits);
    return out->bits <= 128;
}

struct fog_prefix fog_prefix_of(const struct fog_address *address, uint32_t bits)
{
    return (struct fog_prefix){masked(*address, bits), bits};
}

const char *fog_prefix_text(const struct fog_prefix *prefix, char text[FOG_PREFIX_TEXT])
{
    fog_address_text(&prefix->address, text);
    if (prefix->bits < 128) {
        sprintf(strchr(text, '\0'), "/%u", (uint8_t)(prefix->bits - (fog_address_is_v4(&prefix->address) ? 96 : 0)));
    }
    return text;
}
