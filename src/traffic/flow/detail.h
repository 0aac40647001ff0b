/* What only flow rows need: the spread of sizes and gaps, and the activity around a flow as it began.  The table keeps
 * these apart from the flows, so that a scan does not pay for them. */
#pragma once

#include "traffic/flow/flow.h"

/* Running statistics of a series.  The count is the flow's own. */
struct fog_spread {
    float least, most, mean;
    float squares; /* The sum of squared distances from the mean. */
};

struct fog_flow_detail {
    struct fog_spread sizes[2]; /* Of each side's frames, in bytes. */
    struct fog_spread gaps;     /* Between packets, whoever sent them, in seconds. */
    /* Flows begun in the two seconds up to this one, itself included: to the same host, to the same protocol and
     * port on any host, and from the same client. */
    uint32_t to_host, to_service, from_client;
};

/* The flows of the last two seconds, up to a fixed number. */
struct fog_recent_flows;

struct fog_recent_flows *fog_recent_flows_new(void);
void fog_recent_flows_free(struct fog_recent_flows *recent);

void fog_flow_detail_begin(struct fog_flow_detail *detail, const struct fog_flow *flow, int64_t now,
                           struct fog_recent_flows *recent);
/* Call it before 'flow' counts the packet. */
void fog_flow_detail_add(struct fog_flow_detail *detail, const struct fog_flow *flow, const struct fog_packet *packet,
                         unsigned side);
void fog_flow_detail_swap_sides(struct fog_flow_detail *detail);
