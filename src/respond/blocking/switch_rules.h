/* What a block is on an OpenFlow switch.  A switch keeps no state of connections, so a limit meters only packets that
 * cannot belong to a working one, or that go from one named host to another.  Where that is impossible the limit is
 * refused: dropping instead would let a forger cut off whoever it names. */
#pragma once

#include "respond/enforcer.h"
#include "wire/openflow/messages.h"

enum {
    FOG_NO_TABLE = -1,
    FOG_MOST_SWITCH_RULES = 3 /* For one block. */
};

struct fog_openflow_settings {
    int table;          /* That the operator has set aside, ahead of forwarding; or FOG_NO_TABLE. */
    bool limits_crowds; /* Limit even where ordinary clients would share the attack's meter. */
};

/* Fills in tables, priorities and matches, and returns how many rules there are.  Returns 0 with the reason. */
size_t fog_switch_rules_of(const struct fog_rule *rule, const struct fog_openflow_settings *settings,
                           struct fog_of_flow flows[FOG_MOST_SWITCH_RULES], struct fog_error *err);
