/* Traffic as OpenFlow switches count it.  Where the main controller installs a rule for each connection, the growth of
 * that rule's counters from one listing to the next, and until its removal, is a flow record. */
#pragma once

#include "traffic/source.h"
#include "wire/openflow/switches.h"

/* Runs 'switches', which stay the caller's.  Only those on loopback or in 'admitted', which is copied, may connect. */
struct fog_source *fog_switch_source_new(struct fog_switches *switches, const char *name,
                                         const struct fog_prefix *admitted, size_t n_admitted);
