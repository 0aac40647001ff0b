/* Ended flows as lines of text.  No value comes from a packet's payload, so none needs quoting or escaping. */
#pragma once

#include "base/buffer.h"
#include "traffic/flow/detail.h"

/* Identifiers, then the features of traffic/flow_row.  Neither ends the line, so that the caller can add a label. */
void fog_export_csv_header(struct fog_buffer *out);
void fog_export_csv(struct fog_buffer *out, const struct fog_flow *flow, const struct fog_flow_detail *detail,
                    uint16_t community_seed);

/* A flow record of Suricata's EVE. */
void fog_export_eve(struct fog_buffer *out, const struct fog_flow *flow, uint16_t community_seed);
