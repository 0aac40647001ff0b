/* What a flow's packets add up to: facts for the detector, and Zeek's connection state for people. */
#pragma once

#include "traffic/flow/flow.h"

/* A set of enum fog_fact. */
unsigned fog_flow_facts(const struct fog_flow *flow);

/* Whether data has gone both ways, which a flooder who forges addresses cannot bring about over TCP. */
static inline bool fog_flow_is_proven(const struct fog_flow *flow)
{
    return (flow->signs & FOG_SIGN_DATA * 3) == FOG_SIGN_DATA * 3;
}

static inline bool fog_flow_is_closed(const struct fog_flow *flow)
{
    const uint8_t *flags = flow->tcp_flags;
    return (flags[FOG_CLIENT] | flags[FOG_SERVER]) & FOG_RST || flags[FOG_CLIENT] & flags[FOG_SERVER] & FOG_FIN;
}

enum fog_conn_state {
    FOG_STATE_OTH,
    FOG_STATE_S0,
    FOG_STATE_S1,
    FOG_STATE_S2,
    FOG_STATE_S3,
    FOG_STATE_SF,
    FOG_STATE_SH,
    FOG_STATE_SHR,
    FOG_STATE_REJ,
    FOG_STATE_RSTO,
    FOG_STATE_RSTOS0,
    FOG_STATE_RSTR,
    FOG_STATE_RSTRH,
};

/* Ends with NULL. */
extern const char *const fog_conn_state_names[];

/* Whether its source saw enough to tell the state. */
static inline bool fog_flow_has_state(const struct fog_flow *flow)
{
    return !(flow->lacks & (FOG_LACKS_FLAGS | FOG_LACKS_UNSAMPLED));
}

enum fog_conn_state fog_flow_conn_state(const struct fog_flow *flow);
