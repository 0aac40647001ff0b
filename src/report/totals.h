/* The line that closes a run over files, so that no packet or line goes unaccounted for. */
#pragma once

#include "base/buffer.h"
#include "traffic/flow/table.h"
#include "traffic/inputs.h"

/* Adds, with no newline: "65 packets, 7 flows, 40 skipped (38 not IP or ARP, 2 malformed)". */
void fog_report_totals(struct fog_buffer *out, const struct fog_input_totals *inputs, struct fog_flow_totals flows);
