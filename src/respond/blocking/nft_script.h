/* What we say to nft.  Only elements of sets can expire there, and a set of ranges refuses two that overlap.  So each
 * shape of rule gets a plain set, whose name tells the shape:
 *
 *   drop4_from24             { 203.0.113.0 timeout 10m }        ip saddr & 255.255.255.0 @drop4_from24 drop
 *   limit4_to32_proto_port   { 10.0.0.9 . 6 . 80 timeout 10m }  ip daddr . meta l4proto . th dport @limit4_... */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "respond/enforcer.h"

#define FOG_NFT_TABLE "inet fogbell"

/* A rule of which only the action, the family, the prefix lengths and the presence of protocol and port count. */
struct fog_nft_shape {
    struct fog_rule rule;
    char name[48];
};

struct fog_nft_shape fog_nft_shape_of(const struct fog_rule *rule);
bool fog_nft_shape_named(const char *name, struct fog_nft_shape *shape);

struct fog_nft_table {
    struct fog_nft_shape *shapes;
    size_t n_shapes;
    struct fog_prefix *spared;
    size_t n_spared;
    uint64_t rate;
};

/* Makes the table or mends it, and keeps the blocks that are in it.  Returns how many rules it then has. */
size_t fog_nft_write_table(struct fog_buffer *script, const struct fog_nft_table *table);
/* With no time left, it removes the rule. */
void fog_nft_write_element(struct fog_buffer *script, const struct fog_rule *rule, int64_t time_left);
/* Reads one element of a set, as `nft --json` lists it. */
bool fog_nft_read_element(const struct fog_nft_shape *shape, const json_t *element, struct fog_rule_status *status);
