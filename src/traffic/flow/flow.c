#include "traffic/flow/flow.h"

#include "base/branches.h"
#include "base/clock.h"
#include "base/memory.h"
#include "traffic/content/content.h"
#include "traffic/service.h"

/* Packets of one handshake can be stored out of order, but not by more than this. */
#define REORDERING FOG_SECOND
/* A mirror port's copy follows its original closely; a retransmission takes longer. */
#define COPY_DELAY (2 * FOG_MILLISECOND)

/* Real TCP numbers move on by less than this from packet to packet, and random ones almost never do. */
enum { PLAUSIBLE_STEP = 1 << 17 };

static uint8_t tcp_flags_of(const struct fog_packet *packet)
{
    return fog_choose(packet->kind == FOG_PACKET_TCP, packet->tcp.flags, 0);
}

static bool is_opening_syn(const struct fog_packet *packet)
{
    return (tcp_flags_of(packet) & (FOG_SYN | FOG_ACK | FOG_RST)) == FOG_SYN;
}

static bool is_to_group(const struct fog_packet *packet)
{
    return fog_address_is_group(&packet->tuple.address[FOG_DESTINATION]) ||
           fog_mac_is_group(&packet->mac[FOG_DESTINATION]);
}

static bool tcp_sender_is_server(const struct fog_packet *packet)
{
    uint8_t flags = packet->tcp.flags;
    if (flags & FOG_SYN) {
        return flags & FOG_ACK;
    }
    if (!(flags & (FOG_ACK | FOG_RST))) {
        return false; /* No connection has such packets, so this is a probe. */
    }
    int source = fog_port_rank(packet->tuple.port[FOG_SOURCE]);
    int destination = fog_port_rank(packet->tuple.port[FOG_DESTINATION]);
    return source == destination ? (flags & (FOG_ACK | FOG_RST)) == (FOG_ACK | FOG_RST) : source > destination;
}

/* Judged by the protocol where it tells, else by the ports.  The first packet seen is often not the first one sent. */
static bool sender_is_server(const struct fog_packet *packet)
{
    if (packet->kind == FOG_PACKET_TCP) {
        return tcp_sender_is_server(packet);
    }
    if (packet->kind != FOG_PACKET_ARP && is_to_group(packet)) {
        return false;
    }
    if (packet->role != FOG_ROLE_UNKNOWN) {
        return packet->role == FOG_ROLE_ANSWERS;
    }
    const uint16_t *port = packet->tuple.port;
    return fog_protocol_has_ports(packet->tuple.protocol) && packet->payload && port[FOG_SOURCE] &&
           fog_port_is_service(port[FOG_SOURCE]) && !fog_port_is_service(port[FOG_DESTINATION]);
}

void fog_flow_name_service(struct fog_flow *flow)
{
    if (fog_protocol_has_ports(flow->tuple.protocol) && !(flow->signs & FOG_SIGN_RECOGNISED)) {
        flow->service = fog_service_of_port[flow->tuple.port[FOG_SERVER]];
    }
}

void fog_flow_swap_sides(struct fog_flow *flow)
{
    FOG_SWAP_PAIR(flow->tuple.address);
    FOG_SWAP_PAIR(flow->tuple.port);
    FOG_SWAP_PAIR(flow->news.packets);
    FOG_SWAP_PAIR(flow->news.bytes);
    FOG_SWAP_PAIR(flow->news.payload);
    FOG_SWAP_PAIR(flow->identity);
    FOG_SWAP_PAIR(flow->sequence);
    FOG_SWAP_PAIR(flow->acknowledged);
    FOG_SWAP_PAIR(flow->crowd);
    FOG_SWAP_PAIR(flow->tcp_flags);
    unsigned clients = FOG_SIGN_SENT | FOG_SIGN_SYN | FOG_SIGN_DATA | FOG_SIGN_PROGRESS;
    flow->signs = (flow->signs & ~(clients * 3)) | (flow->signs & clients) << 1 | (flow->signs >> 1 & clients);
    flow->opener = !flow->opener;
    flow->last_speaker = 0;
    fog_flow_name_service(flow);
}

void fog_flow_begin(struct fog_flow *flow, const struct fog_packet *packet)
{
    flow->tuple = packet->tuple;
    flow->first = flow->last = packet->time;
    flow->mac = packet->mac[FOG_SOURCE];
    flow->signs |= packet->is_tunnelled ? FOG_SIGN_FORGEABLE : 0;
    if (sender_is_server(packet)) {
        fog_flow_swap_sides(flow);
    }
    fog_flow_name_service(flow);
    if (packet->kind != FOG_PACKET_ARP) {
        flow->signs |= is_to_group(packet) ? FOG_SIGN_TO_GROUP : 0;
    } else if (fog_mac_is_known(&packet->mac[FOG_DESTINATION]) && !is_to_group(packet)) {
        flow->signs |= FOG_SIGN_REACTION;
    }
}

bool fog_flow_is_replaced_by(const struct fog_flow *flow, const struct fog_packet *packet)
{
    if (!is_opening_syn(packet)) {
        return false;
    }
    bool closed = (flow->tcp_flags[FOG_CLIENT] | flow->tcp_flags[FOG_SERVER]) & (FOG_FIN | FOG_RST);
    if (!fog_flow_shows(flow, FOG_SIGN_SYN, FOG_CLIENT)) {
        return closed || packet->time - flow->first > REORDERING;
    }
    bool completed = flow->tcp_flags[FOG_CLIENT] & FOG_ACK;
    if (fog_flow_side(flow, &packet->tuple) == FOG_SERVER) {
        return closed || completed; /* Otherwise both sides open at once. */
    }
    return packet->tcp.sequence != flow->initial_sequence ||
           (closed && completed && packet->identity != flow->identity[FOG_CLIENT] &&
            packet->time - flow->first > COPY_DELAY);
}

bool fog_flow_is_backwards(const struct fog_flow *flow, const struct fog_packet *packet)
{
    if (!(tcp_flags_of(packet) & (FOG_SYN | FOG_RST)) || flow->facts || flow->signs & FOG_SIGN_SYN * 3) {
        return false; /* It shows nothing, the flow is already reported, or there was no guess. */
    }
    if (fog_flow_side(flow, &packet->tuple) == FOG_SERVER) {
        return is_opening_syn(packet);
    }
    /* A reset in answer to a lone empty packet: that was a probe from a service's port. */
    return packet->tcp.flags & FOG_RST && !flow->news.packets[FOG_CLIENT] && !(flow->signs & FOG_SIGN_DATA * 3) &&
           !(flow->tcp_flags[FOG_SERVER] & FOG_RST);
}

static void note_speaker(struct fog_flow *flow, unsigned side, uint32_t size)
{
    flow->signs |= FOG_SIGN_DATA << side;
    bool new_turn = flow->last_speaker != side + 1;
    bool asks = new_turn & (side == FOG_CLIENT), answers = new_turn & (side == FOG_SERVER);
    size = FOG_MIN(size, UINT16_MAX);
    flow->last_speaker = side + 1;
    flow->news.requests += asks;
    flow->turns += asks & (flow->turns < UINT16_MAX);
    flow->same_replies += answers & (size == flow->last_reply) & (flow->same_replies < UINT16_MAX);
    flow->last_reply = fog_choose(answers, size, flow->last_reply);
}

/* Whether a handshake shows that the client has its address. */
static void follow_handshake(struct fog_flow *flow, const struct fog_packet *packet, unsigned side)
{
    uint8_t flags = packet->tcp.flags;
    /* A server's answer does not come from where the question came. */
    if (flags & FOG_SYN && (packet->is_tunnelled || (side != flow->opener && fog_mac_is_known(&flow->mac) &&
                                                     fog_mac_equal(&flow->mac, &packet->mac[FOG_SOURCE])))) {
        flow->signs |= FOG_SIGN_FORGEABLE;
    }
    if (side != FOG_CLIENT) {
        return;
    }
    /* One guess only: the client's first acknowledgement has to name the server's next number. */
    if (flags & ~flow->tcp_flags[FOG_CLIENT] & FOG_ACK && (flow->signs & FOG_SIGN_SYN * 3) == FOG_SIGN_SYN * 3 &&
        packet->tcp.acknowledged == flow->sequence[FOG_SERVER]) {
        flow->signs |= flow->signs & FOG_SIGN_FORGEABLE ? 0 : FOG_SIGN_VERIFIED;
    }
    if (flags & FOG_SYN) {
        flow->initial_sequence = packet->tcp.sequence;
        flow->signs |= packet->tcp.has_options ? 0 : FOG_SIGN_BARE;
    }
}

/* 'sequence' is the next number that a side should send, and 'acknowledged' the last one that it acknowledged. */
static void follow_numbers(struct fog_flow *flow, const struct fog_packet *packet, unsigned side)
{
    uint8_t flags = packet->tcp.flags, seen = flow->tcp_flags[side];
    uint32_t skipped = packet->tcp.sequence - flow->sequence[side];
    uint32_t received = seen & flags & FOG_ACK ? packet->tcp.acknowledged - flow->acknowledged[side] : 0;
    if (!fog_flow_shows(flow, FOG_SIGN_PROGRESS, side)) {
        bool moved_on = fog_flow_shows(flow, FOG_SIGN_DATA, side) || received;
        bool after_syn = seen & FOG_SYN && flags & FOG_ACK;
        if (after_syn || (moved_on && skipped < PLAUSIBLE_STEP && received < PLAUSIBLE_STEP)) {
            flow->signs |= FOG_SIGN_PROGRESS << side;
        }
    }
    /* A FIN takes up one number, so one alone shows no data. */
    if (!flow->tcp_flags[!side] && received > 1 && received < PLAUSIBLE_STEP) {
        note_speaker(flow, !side, received);
    }
}

static void add_tcp(struct fog_flow *flow, const struct fog_packet *packet, unsigned side)
{
    uint8_t flags = packet->tcp.flags, seen = flow->tcp_flags[side];
    if (flags & FOG_RST) {
        flow->tcp_flags[side] |= flags & ~FOG_ACK;
        return;
    }
    if ((flags & FOG_SYN) | (~seen & FOG_ACK)) {
        follow_handshake(flow, packet, side);
    }
    if (seen && !(flags & FOG_SYN)) {
        follow_numbers(flow, packet, side);
    }
    flow->sequence[side] = packet->tcp.sequence + packet->payload + !!(flags & (FOG_SYN | FOG_FIN));
    flow->acknowledged[side] = packet->tcp.acknowledged;
    flow->tcp_flags[side] |= flags;
    flow->signs |= (flags & FOG_SYN ? FOG_SIGN_SENT | FOG_SIGN_SYN : FOG_SIGN_SENT) << side;
    uint32_t stalled = fog_choose(side == FOG_CLIENT, FOG_SIGN_STALLED, 0);
    flow->signs = (flow->signs & ~stalled) | fog_choose(packet->tcp.window, 0, stalled);
}

void fog_flow_recognise(struct fog_flow *flow, uint8_t service)
{
    /* MQTT inside TLS is still MQTT. */
    flow->service = service == FOG_SERVICE_TLS && flow->service ? flow->service : service;
}

static void add_content(struct fog_flow *flow, const struct fog_content *content, unsigned side)
{
    if (fog_choose(flow->signs & FOG_SIGN_RECOGNISED, 0, content->service)) {
        flow->signs |= FOG_SIGN_RECOGNISED;
        fog_flow_recognise(flow, content->service);
    }
    if (content->password | (content->marks & FOG_MARK_REFUSAL)) {
        flow->signs |= FOG_SIGN_LOGIN;
    }
    bool is_opener = side == flow->opener, is_compared = is_opener & (flow->digest != 0);
    bool is_repeated = content->digest == flow->digest;
    flow->news.inspected += is_compared;
    flow->news.repeated += is_compared & is_repeated;
    flow->news.same_lead += is_compared & !is_repeated & (content->lead == flow->lead);
    flow->digest = fog_choose(is_opener, content->digest, flow->digest);
    flow->lead = fog_choose(is_opener, content->lead, flow->lead);
}

bool fog_flow_add(struct fog_flow *flow, const struct fog_packet *packet, unsigned side)
{
    struct fog_flow_news *news = &flow->news;
    bool is_copy =
        packet->identity == flow->identity[side] && packet->identity && packet->time - flow->last < COPY_DELAY;
    flow->identity[side] = is_copy ? 0 : packet->identity;
    if (!(news->packets[FOG_CLIENT] | news->packets[FOG_SERVER]) || packet->time < news->first) {
        news->first = packet->time;
        flow->first = FOG_MIN(flow->first, packet->time);
    }
    flow->last = FOG_MAX(flow->last, packet->time);
    news->packets[side]++;
    news->bytes[side] += packet->on_wire;
    news->payload[side] += packet->payload;
    if (is_copy) {
        return false;
    }

    if (packet->kind == FOG_PACKET_TCP) {
        add_tcp(flow, packet, side);
    } else {
        flow->signs |= FOG_SIGN_SENT << side;
    }
    if (packet->payload && !(tcp_flags_of(packet) & (FOG_SYN | FOG_RST))) {
        note_speaker(flow, side, packet->payload);
    }
    if (packet->content.digest) {
        add_content(flow, &packet->content, side);
    }
    return true;
}
