/* The domain that DNS last gave for each outside network.  A cloud service changes its addresses, but not its name. */
#pragma once

#include "traffic/packet.h"

/* Both tables are by hash, and a newer entry replaces an older.  Start from zeros. */
struct fog_lookups {
    struct fog_lookup {
        uint32_t network, domain;
    } networks[1 << 14];
    struct fog_domain {
        uint32_t digest;
        char text[FOG_DOMAIN_TEXT];
    } domains[1 << 11];
};

void fog_lookups_add(struct fog_lookups *lookups, const struct fog_dns *answer);
void fog_lookups_add_domain(struct fog_lookups *lookups, uint32_t digest, const char *text);

/* From a fog_network_digest() to the digest of a domain, or 0. */
uint32_t fog_lookups_domain(const struct fog_lookups *lookups, uint32_t network);
/* Prefetches for that. */
void fog_lookups_expect(const struct fog_lookups *lookups, uint32_t network);
/* NULL if it is no longer known. */
const char *fog_lookups_text(const struct fog_lookups *lookups, uint32_t domain);
