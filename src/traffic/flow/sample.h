/* A note of one flow as it stood at some moment, to show as an example of an incident. */
#pragma once

#include "traffic/flow/flow.h"

struct fog_flow_sample {
    struct fog_address address[2]; /* Of the client and the server. */
    int64_t first;
    uint64_t bytes;
    uint32_t packets;
    uint16_t port[2];
    uint16_t protocol;
    int8_t state;     /* enum fog_conn_state, or -1 where the source cannot tell. */
    bool is_ordinary; /* Nothing about it was suspect in itself. */
};

/* Of a flow that is being reported, or has ended. */
struct fog_flow_sample fog_flow_sample_of(const struct fog_flow *flow);
bool fog_flow_sample_same(const struct fog_flow_sample *a, const struct fog_flow_sample *b);
