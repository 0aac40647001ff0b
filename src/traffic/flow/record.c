#include "traffic/flow/record.h"

#include "base/memory.h"
#include "traffic/decode/icmp.h"
#include "traffic/flow/outcome.h"
#include "traffic/flow/table.h"
#include "traffic/service.h"

enum {
    MOST_RETRIES = 6, /* Of a SYN that gets no answer. */
    MOST_NEWS = UINT32_MAX / 4
};

/* Without link-layer addresses, a subnet's broadcast address can only be guessed. */
static bool is_to_group(const struct fog_record *record)
{
    const struct fog_address *to = &record->tuple.address[FOG_DESTINATION];
    return record->to_group || fog_address_is_group(to) ||
           (record->tuple.protocol == IPPROTO_UDP && fog_address_is_v4(to) && to->bytes[15] == UINT8_MAX);
}

void fog_flow_begin_record(struct fog_flow *flow, const struct fog_record *record)
{
    const struct fog_tuple *tuple = &record->tuple;
    flow->tuple = *tuple;
    flow->first = flow->last = record->first;
    flow->opener = !record->packets[FOG_SOURCE];
    if (fog_record_is_from_server(record)) {
        fog_flow_swap_sides(flow);
    }
    fog_flow_name_service(flow);
    if (record->service) {
        fog_flow_recognise(flow, record->service);
    }
    /* A record does not say which flow an ICMP error is about, so each is taken to have a cause. */
    bool is_error = fog_protocol_is_icmp(tuple->protocol) &&
                    fog_icmp_kind(tuple->protocol, tuple->port[FOG_SOURCE]) == FOG_PACKET_ERROR;
    flow->signs |= (is_to_group(record) ? FOG_SIGN_TO_GROUP : 0) | (is_error ? FOG_SIGN_REACTION : 0);
}

bool fog_flow_is_replaced_by_record(const struct fog_flow *flow, const struct fog_record *record)
{
    if (record->resumes) {
        return false;
    }
    int64_t patience = flow->tuple.protocol == IPPROTO_TCP && !fog_flow_is_closed(flow) ? FOG_LONGEST_IDLE : FOG_MINUTE;
    if (record->is_whole || record->first - flow->last > patience || flow->first - record->last > patience) {
        return true;
    }
    unsigned end = fog_flow_side(flow, &record->tuple); /* The record's end that is the flow's client. */
    return record->tcp_flags[end] & FOG_SYN && fog_flow_shows(flow, FOG_SIGN_SYN, FOG_CLIENT) &&
           flow->tcp_flags[FOG_CLIENT] & FOG_ACK && fog_flow_is_closed(flow);
}

/* The flags that such counts would most likely go with: a probe, its refusal, or a connection that ends with the
 * record. */
static uint8_t guess_flags(const struct fog_record *record, unsigned end, unsigned side)
{
    uint64_t sent = record->packets[end];
    bool is_bare = !record->payload[FOG_SOURCE] && !record->payload[FOG_DESTINATION];
    if (!is_bare || sent > MOST_RETRIES || record->packets[!end] > MOST_RETRIES) {
        return record->continues ? FOG_ACK : FOG_ACK | FOG_FIN;
    }
    return side == FOG_CLIENT ? FOG_SYN : FOG_RST;
}

/* Whether a side did more than a probe or a forger does.  Packets show that by their sequence numbers. */
static bool shows_progress(const struct fog_flow *flow, unsigned side)
{
    uint8_t flags = flow->tcp_flags[side];
    uint64_t sent = flow->packets[side] + flow->news.packets[side];
    if (!(flags & FOG_ACK) || sent < 2) {
        return false;
    }
    if (flags & FOG_SYN) {
        return side == FOG_CLIENT || flags & FOG_FIN || fog_flow_shows(flow, FOG_SIGN_DATA, side);
    }
    return sent > 2 && fog_flow_shows(flow, FOG_SIGN_SENT, side);
}

static void add_tcp(struct fog_flow *flow, const struct fog_record *record, unsigned end, unsigned side)
{
    uint8_t flags = record->has_tcp_flags ? record->tcp_flags[end] : guess_flags(record, end, side);
    if (record->has_tcp_flags ? !fog_record_only_resets(record, end) : flags != FOG_RST) {
        flow->signs |= (flags & FOG_SYN ? FOG_SIGN_SENT | FOG_SIGN_SYN : FOG_SIGN_SENT) << side;
    }
    flow->tcp_flags[side] |= flags;
    if (side == FOG_CLIENT && (flags & (FOG_SYN | FOG_ACK)) == FOG_SYN && fog_record_is_bare(record, end)) {
        flow->signs |= FOG_SIGN_BARE;
    }
    if (record->payload[end] && (flags & FOG_ACK || !(flags & (FOG_SYN | FOG_RST)))) {
        flow->signs |= FOG_SIGN_DATA << side;
    }
    if (shows_progress(flow, side) ||
        (record->continues && flags & FOG_ACK && (side == FOG_CLIENT || flags & FOG_PSH))) {
        flow->signs |= FOG_SIGN_PROGRESS << side;
    }
}

/* What does not fit a report still counts in the totals. */
static void add_count(uint32_t *news, uint64_t *total, uint64_t count)
{
    uint32_t told = FOG_MIN(count, MOST_NEWS);
    *news += told;
    *total += count - told;
}

static unsigned facts_of(const struct fog_flow *flow, const struct fog_record *record)
{
    bool is_tcp = flow->tuple.protocol == IPPROTO_TCP;
    if (flow->lacks & FOG_LACKS_UNSAMPLED) {
        /* The answer was most likely not sampled, so a lone SYN is an attempt whose outcome is unknown. */
        bool is_attempt = is_tcp && !(flow->lacks & FOG_LACKS_FLAGS) && flow->tcp_flags[FOG_CLIENT] == FOG_SYN &&
                          !flow->tcp_flags[FOG_SERVER];
        return FOG_FLOW_EXISTS | (is_attempt ? FOG_FLOW_EMPTY : 0) | (flow->signs & FOG_SIGN_BARE ? FOG_FLOW_BARE : 0);
    }
    unsigned facts = fog_flow_facts(flow);
    /* A connection is open for as long as its record lasts, and nothing is known of it after that. */
    if (record->continues && is_tcp && flow->signs & FOG_SIGN_PROGRESS * 3) {
        bool is_two_way = (flow->signs & FOG_SIGN_SENT * 3) == FOG_SIGN_SENT * 3;
        bool is_silent = is_two_way && flow->signs & FOG_SIGN_SYN * 3 && !fog_flow_is_proven(flow);
        return FOG_FLOW_EXISTS | FOG_FLOW_HELD | (is_silent ? FOG_FLOW_SILENT : 0);
    }
    return facts & ~(FOG_FLOW_HELD | FOG_FLOW_SILENT | FOG_FLOW_WAITING);
}

unsigned fog_flow_add_record(struct fog_flow *flow, const struct fog_record *record)
{
    struct fog_flow_news *news = &flow->news;
    bool is_tcp = flow->tuple.protocol == IPPROTO_TCP;
    flow->lacks |= FOG_LACKS_PACKETS | (record->has_payload ? 0 : FOG_LACKS_PAYLOAD) |
                   (record->counts_frames ? 0 : FOG_LACKS_FRAMES) |
                   (is_tcp && !record->has_tcp_flags ? FOG_LACKS_FLAGS : 0) |
                   (record->sampling > 1 ? FOG_LACKS_UNSAMPLED : 0);
    flow->sampling = FOG_MIN(FOG_MAX(record->sampling, flow->sampling), UINT16_MAX);
    flow->signs |= record->unreachable ? FOG_SIGN_UNREACHABLE : 0;
    flow->first = FOG_MIN(flow->first, record->first);
    flow->last = FOG_MAX(flow->last, record->last);
    news->first = record->first;

    unsigned source_side = fog_flow_side(flow, &record->tuple);
    for (unsigned end = FOG_SOURCE; end <= FOG_DESTINATION; end++) {
        unsigned side = end ^ source_side;
        add_count(&news->packets[side], &flow->packets[side], record->packets[end]);
        add_count(&news->bytes[side], &flow->bytes[side], record->bytes[end]);
        add_count(&news->payload[side], &flow->payload[side], record->payload[end]);
        if (record->packets[end] && is_tcp) {
            add_tcp(flow, record, end, side);
        } else if (record->packets[end]) {
            flow->signs |= (record->payload[end] ? FOG_SIGN_SENT | FOG_SIGN_DATA : FOG_SIGN_SENT) << side;
        }
    }
    return facts_of(flow, record);
}
