/* The enforcer for OpenFlow switches.  Every block goes to every switch, as rules with a hard timeout.  It compares
 * each listing of a switch's rules with its blocks, sends what is missing, and deletes its own leftovers.  It knows its
 * rules by their cookies, and touches no others.  It needs no privilege. */
#pragma once

#include "respond/blocking/switch_rules.h"
#include "wire/openflow/switches.h"

/* 'switches' stay the caller's, who runs them.  'host' tells this sensor's rules from another's.  'rate' is the
 * packets a second that a limit lets through. */
struct fog_enforcer *fog_openflow_enforcer_new(struct fog_switches *switches,
                                               const struct fog_openflow_settings *settings, const char *host,
                                               uint64_t rate);
/* Moves the blocks that are in force to the new settings. */
void fog_openflow_configure(struct fog_enforcer *enforcer, const struct fog_openflow_settings *settings, uint64_t rate);
