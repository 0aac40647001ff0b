/* How a record changes a flow.  It leaves the signs that its packets would have left, as far as it shows them, so the
 * same facts and features follow from both. */
#pragma once

#include "traffic/flow/flow.h"
#include "traffic/record.h"

/* Prepares a zeroed flow for its first record. */
void fog_flow_begin_record(struct fog_flow *flow, const struct fog_record *record);
/* Whether 'record' is of a new flow on the addresses and ports of 'flow'. */
bool fog_flow_is_replaced_by_record(const struct fog_flow *flow, const struct fog_record *record);
/* Counts a complete record, and returns the facts that then hold. */
unsigned fog_flow_add_record(struct fog_flow *flow, const struct fog_record *record);
