/* The enforcer for this machine's firewall.  It runs `nft`, needs root, and touches only the table "inet fogbell". */
#pragma once

#include <stdint.h>

#include "respond/enforcer.h"

struct fog_enforcer *fog_nftables_new(void);
/* Makes the table, in which 'sources' always pass and a limit lets 'rate' packets a second through.  Before this the
 * enforcer can only list.  After it, list() also repairs the table. */
bool fog_nftables_prepare(struct fog_enforcer *enforcer, const struct fog_prefix *sources, size_t count, uint64_t rate,
                          struct fog_error *err);
/* Takes the table away with all its blocks, if it is there. */
bool fog_nftables_clear(struct fog_error *err);

/* Returns a socket that is readable once anyone has changed any table, or -1.  What it yields can be thrown away. */
int fog_nftables_watch(void);
