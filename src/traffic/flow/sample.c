#include "traffic/flow/sample.h"

#include "traffic/flow/outcome.h"

struct fog_flow_sample fog_flow_sample_of(const struct fog_flow *flow)
{
    const struct fog_tuple *tuple = &flow->tuple;
    return (struct fog_flow_sample){
        .address = {tuple->address[FOG_CLIENT], tuple->address[FOG_SERVER]},
        .first = flow->first,
        .bytes = flow->bytes[FOG_CLIENT] + flow->bytes[FOG_SERVER],
        .packets = FOG_MIN(flow->packets[FOG_CLIENT] + flow->packets[FOG_SERVER], UINT32_MAX),
        .port = {tuple->port[FOG_CLIENT], tuple->port[FOG_SERVER]},
        .protocol = tuple->protocol,
        .state = (int8_t)(fog_flow_has_state(flow) ? (int)fog_flow_conn_state(flow) : -1),
    };
}

bool fog_flow_sample_same(const struct fog_flow_sample *a, const struct fog_flow_sample *b)
{
    return a->first == b->first && a->protocol == b->protocol && memcmp(a->port, b->port, sizeof a->port) == 0 &&
           memcmp(a->address, b->address, sizeof a->address) == 0;
}
