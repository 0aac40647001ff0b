#include "traffic/flow/outcome.h"

const char *const fog_conn_state_names[] = {"OTH", "S0",  "S1",   "S2",     "S3",   "SF",    "SH",
                                            "SHR", "REJ", "RSTO", "RSTOS0", "RSTR", "RSTRH", NULL};

static unsigned facts_of_connection(const struct fog_flow *flow)
{
    bool has_data = flow->signs & FOG_SIGN_DATA * 3;
    if ((flow->tcp_flags[FOG_CLIENT] | flow->tcp_flags[FOG_SERVER]) & (FOG_FIN | FOG_RST)) {
        return has_data ? FOG_FLOW_FINISHED : flow->signs & FOG_SIGN_SYN * 3 ? FOG_FLOW_EMPTY : 0;
    }
    /* What a connection carried before the capture began is unknown. */
    bool seen_whole = flow->signs & FOG_SIGN_SYN * 3;
    return FOG_FLOW_HELD | (seen_whole && !fog_flow_is_proven(flow) ? FOG_FLOW_SILENT : 0) |
           (flow->last_speaker == FOG_CLIENT + 1 ? FOG_FLOW_WAITING : 0) |
           (flow->signs & FOG_SIGN_STALLED ? FOG_FLOW_STALLED : 0);
}

static unsigned facts_of_tcp(const struct fog_flow *flow)
{
    bool client_sent = fog_flow_shows(flow, FOG_SIGN_SENT, FOG_CLIENT);
    bool server_sent = fog_flow_shows(flow, FOG_SIGN_SENT, FOG_SERVER);
    bool opened = fog_flow_shows(flow, FOG_SIGN_SYN, FOG_CLIENT);
    unsigned facts =
        (flow->signs & FOG_SIGN_BARE ? FOG_FLOW_BARE : 0) | (flow->signs & FOG_SIGN_VERIFIED ? FOG_FLOW_VERIFIED : 0);

    if (flow->signs & FOG_SIGN_PROGRESS * 3 || (client_sent && server_sent && !opened)) {
        return facts | facts_of_connection(flow);
    }
    if (!client_sent && flow->opener == FOG_SERVER) {
        return facts | FOG_FLOW_UNSOLICITED | (fog_flow_shows(flow, FOG_SIGN_SYN, FOG_SERVER) ? 0 : FOG_FLOW_STRAY);
    }
    if (opened && server_sent) {
        return facts | FOG_FLOW_EMPTY | FOG_FLOW_HALF_OPEN;
    }
    return facts | FOG_FLOW_FAILED | (flow->signs & FOG_SIGN_DATA * 3 ? 0 : FOG_FLOW_EMPTY) |
           (opened ? 0 : FOG_FLOW_STRAY) | (flow->tcp_flags[FOG_SERVER] & FOG_RST ? FOG_FLOW_REFUSED : 0);
}

unsigned fog_flow_facts(const struct fog_flow *flow)
{
    unsigned facts = FOG_FLOW_EXISTS;
    if (flow->tuple.protocol == IPPROTO_TCP) {
        facts |= facts_of_tcp(flow);
    } else if (!fog_flow_shows(flow, FOG_SIGN_SENT, FOG_CLIENT)) {
        facts |= FOG_FLOW_UNSOLICITED;
    } else {
        bool is_empty = flow->tuple.protocol == IPPROTO_UDP && !fog_flow_shows(flow, FOG_SIGN_DATA, FOG_CLIENT);
        facts |=
            (fog_flow_shows(flow, FOG_SIGN_SENT, FOG_SERVER) ? 0 : FOG_FLOW_FAILED) | (is_empty ? FOG_FLOW_EMPTY : 0);
    }
    return facts | (facts & FOG_FLOW_WASTED && flow->signs & FOG_SIGN_UNREACHABLE ? FOG_FLOW_REFUSED : 0);
}

/* How far one end of a TCP connection got, in Zeek's terms. */
enum end { UNSEEN, PARTIAL, OPENING, ESTABLISHED, CLOSED, RESET };

static enum end end_of(const struct fog_flow *flow, unsigned side)
{
    uint8_t flags = flow->tcp_flags[side];
    /* A reset that follows a clean close changes nothing. */
    if (flags & FOG_RST && !(flow->tcp_flags[FOG_CLIENT] & flow->tcp_flags[FOG_SERVER] & FOG_FIN)) {
        return RESET;
    }
    if (flags & FOG_FIN) {
        return CLOSED;
    }
    if (flags & FOG_SYN) {
        return fog_flow_shows(flow, FOG_SIGN_SENT, !side) ? ESTABLISHED : OPENING;
    }
    return fog_flow_shows(flow, FOG_SIGN_SENT, side) ? PARTIAL : UNSEEN;
}

static enum fog_conn_state state_of_tcp(const struct fog_flow *flow)
{
    enum end client = end_of(flow, FOG_CLIENT), server = end_of(flow, FOG_SERVER);
    bool has_data = flow->signs & FOG_SIGN_DATA * 3;
    if (server == RESET) {
        if (client == OPENING || (client == RESET && !has_data)) {
            return FOG_STATE_REJ;
        }
        return client <= PARTIAL ? FOG_STATE_RSTRH : FOG_STATE_RSTR;
    }
    if (client == RESET) {
        if (server > PARTIAL) {
            return FOG_STATE_RSTO;
        }
        return (flow->tcp_flags[FOG_CLIENT] & (FOG_SYN | FOG_ACK)) == FOG_SYN ? FOG_STATE_RSTOS0 : FOG_STATE_OTH;
    }
    if (client == CLOSED) {
        return server == CLOSED ? FOG_STATE_SF : server <= PARTIAL ? FOG_STATE_SH : FOG_STATE_S2;
    }
    if (server == CLOSED) {
        return client <= PARTIAL ? FOG_STATE_SHR : FOG_STATE_S3;
    }
    if (client == OPENING) {
        return FOG_STATE_S0;
    }
    return client == ESTABLISHED && server == ESTABLISHED ? FOG_STATE_S1 : FOG_STATE_OTH;
}

enum fog_conn_state fog_flow_conn_state(const struct fog_flow *flow)
{
    if (flow->tuple.protocol == IPPROTO_TCP) {
        return state_of_tcp(flow);
    }
    if (flow->tuple.protocol != IPPROTO_UDP) {
        return FOG_STATE_OTH;
    }
    if (!fog_flow_shows(flow, FOG_SIGN_SENT, FOG_CLIENT)) {
        return FOG_STATE_SHR;
    }
    return fog_flow_shows(flow, FOG_SIGN_SENT, FOG_SERVER) ? FOG_STATE_SF : FOG_STATE_S0;
}
