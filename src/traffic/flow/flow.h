/* One two-way flow, and how a packet changes it.  flow/table keeps the flows; activity and flow rows read them. */
#pragma once

#include "base/pool.h"
#include "traffic/packet.h"

/* The client is the side that opened the flow.  These index its addresses, ports and counts of what each side sent. */
enum { FOG_CLIENT, FOG_SERVER };

/* How a flow stands.  Where a capture has one direction only, TCP's numbers tell what the other side did. */
enum fog_fact {
    FOG_FLOW_EXISTS = 1 << 0,
    FOG_FLOW_FAILED = 1 << 1,      /* The client got no answer but a refusal. */
    FOG_FLOW_REFUSED = 1 << 2,     /* By a reset or an ICMP error. */
    FOG_FLOW_EMPTY = 1 << 3,       /* TCP that carried no data, or UDP whose client sent none. */
    FOG_FLOW_HALF_OPEN = 1 << 4,   /* The client never completed the handshake that the server accepted. */
    FOG_FLOW_STRAY = 1 << 5,       /* TCP packets that belong to no connection. */
    FOG_FLOW_BARE = 1 << 6,        /* Opened by a SYN without options, as tools and few real stacks send. */
    FOG_FLOW_UNSOLICITED = 1 << 7, /* Answers to a client that asked nothing. */
    FOG_FLOW_HELD = 1 << 8,        /* A TCP connection that is open now.  The next three are kinds of it. */
    FOG_FLOW_SILENT = 1 << 9,      /* One side has yet to send data. */
    FOG_FLOW_WAITING = 1 << 10,    /* The client spoke last. */
    FOG_FLOW_STALLED = 1 << 11,    /* The client takes no more data. */
    FOG_FLOW_FINISHED = 1 << 12,   /* A TCP connection that carried data and was closed. */
    FOG_FLOW_VERIFIED = 1 << 13,   /* The client acknowledged the server's SYN, so it does have its address. */

    FOG_FLOW_WASTED = FOG_FLOW_FAILED | FOG_FLOW_EMPTY | FOG_FLOW_UNSOLICITED, /* Any of these: it served no one. */
};

/* What the source of a flow could not see.  Features that need it are missing values, or estimates. */
enum fog_lack {
    FOG_LACKS_PACKETS = 1 << 0,   /* It gave records: no single packet's size, time, options or content. */
    FOG_LACKS_PAYLOAD = 1 << 1,   /* Payload sizes are estimated from the bytes. */
    FOG_LACKS_FRAMES = 1 << 2,    /* Bytes leave the link layer out. */
    FOG_LACKS_FLAGS = 1 << 3,     /* TCP's flags are guessed from the counts. */
    FOG_LACKS_UNSAMPLED = 1 << 4, /* It saw a sample, so counts are scaled and no outcome is known. */
};

/* Sums over the packets since the flow was last reported. */
struct fog_flow_news {
    int64_t first;
    uint32_t packets[2], bytes[2], payload[2];
    uint32_t requests;  /* Times that the client began to speak. */
    uint32_t inspected; /* Payloads of the side that spoke first which were compared with the one before. */
    uint32_t repeated;  /* Of those, the ones that were the same. */
    uint32_t same_lead; /* The ones that differed but began alike, as the headers of a real protocol do. */
};

struct fog_flow {
    struct fog_slot slot;
    struct fog_tuple tuple; /* From client to server. */
    int64_t first, last;
    int64_t due; /* When the table next reports or ends it. */
    struct fog_flow_news news;
    uint64_t packets[2], bytes[2], payload[2]; /* Up to and including the latest report. */

    uint32_t identity[2]; /* Of each side's last packet, or 0 if that was a copy. */
    uint32_t sequence[2], acknowledged[2];
    uint32_t initial_sequence;
    uint32_t ahead;                           /* The slot of a flow that joined its queue a little later. */
    uint32_t digest;                          /* Of the last payload of the side that spoke first. */
    uint32_t signs;                           /* enum fog_sign */
    uint16_t facts;                           /* enum fog_fact, as of the latest report... */
    uint16_t previous;                        /* ...and of the one before. */
    uint16_t last_reply, same_replies, turns; /* The size of the server's latest answer, and how often it recurred. */
    uint16_t crowd[2];                        /* The table's counters for each address. */
    uint16_t sampling;                        /* One packet in so many was seen; 0 for all. */
    uint8_t lacks;                            /* enum fog_lack */
    uint8_t tcp_flags[2];                     /* All that each side has set. */
    struct fog_mac mac;                       /* That the first packet came from. */
    uint8_t service;                          /* enum fog_service */
    uint8_t lead;
    uint8_t opener;       /* The side that sent the first packet. */
    uint8_t last_speaker; /* The side that last sent data, plus one. */
};

_Static_assert(sizeof(struct fog_flow) <= 4 * (size_t)FOG_CACHE_LINE, "a larger flow leaves room for a fifth fewer");

/* What the packets have shown so far.  The first four are for the client; shift them by one for the server. */
enum fog_sign {
    FOG_SIGN_SENT = 1 << 0,     /* Anything but a reset. */
    FOG_SIGN_SYN = 1 << 2,      /* Its half of the handshake. */
    FOG_SIGN_DATA = 1 << 4,     /* Seen, or acknowledged by the other side. */
    FOG_SIGN_PROGRESS = 1 << 6, /* Its TCP numbers moved on as they do in a real connection. */
    FOG_SIGN_UNREACHABLE = 1 << 8,
    FOG_SIGN_BARE = 1 << 9,
    FOG_SIGN_STALLED = 1 << 10,
    FOG_SIGN_TO_GROUP = 1 << 11,   /* Sent to a broadcast or multicast address, so no answer is due. */
    FOG_SIGN_REACTION = 1 << 12,   /* ICMP errors about another flow, or ARP requests for a neighbour already known. */
    FOG_SIGN_RECOGNISED = 1 << 13, /* The content confirmed the service. */
    FOG_SIGN_LOGIN = 1 << 14,      /* Credentials were offered or refused. */
    FOG_SIGN_CROWDED = 1 << 15,    /* One of very many flows of one address that have carried nothing. */
    FOG_SIGN_CROWD_OF_ONE = 1 << 16, /* That address is its sender's. */
    FOG_SIGN_VERIFIED = 1 << 17,
    FOG_SIGN_FORGEABLE = 1 << 18, /* One sender may have made up both sides, so it proves no address. */
};

/* Prepares a zeroed flow for its first packet, and settles which side is the client. */
void fog_flow_begin(struct fog_flow *flow, const struct fog_packet *packet);
/* Whether 'packet' opens a new connection on the addresses and ports of 'flow'. */
bool fog_flow_is_replaced_by(const struct fog_flow *flow, const struct fog_packet *packet);
/* Whether 'packet' shows that the guess at the client was wrong.  fog_flow_swap_sides() then mends it. */
bool fog_flow_is_backwards(const struct fog_flow *flow, const struct fog_packet *packet);
void fog_flow_swap_sides(struct fog_flow *flow);
/* The first goes by the server's port, and the second by what the content shows. */
void fog_flow_name_service(struct fog_flow *flow);
void fog_flow_recognise(struct fog_flow *flow, uint8_t service);
/* Counts a packet that 'side' sent.  Returns false for a mirror port's copy, which says nothing new. */
bool fog_flow_add(struct fog_flow *flow, const struct fog_packet *packet, unsigned side);

/* The side of 'flow' that sent a packet with 'tuple'. */
static inline unsigned fog_flow_side(const struct fog_flow *flow, const struct fog_tuple *tuple)
{
    /* No processor can foresee the side, so it is found without a branch. */
    return (flow->tuple.port[FOG_CLIENT] != tuple->port[FOG_SOURCE]) |
           !fog_address_equal(&flow->tuple.address[FOG_CLIENT], &tuple->address[FOG_SOURCE]);
}

/* Whether the packet that was just counted is its side's first, outside a crowd. */
static inline bool fog_flow_has_first_packet(const struct fog_flow *flow, unsigned side)
{
    return (flow->packets[side] + flow->news.packets[side] == 1) & !(flow->signs & FOG_SIGN_CROWDED);
}

/* Who an ended flow is blamed on: its client, unless that sent nothing. */
static inline unsigned fog_flow_actor(const struct fog_flow *flow)
{
    return flow->packets[FOG_CLIENT] ? FOG_CLIENT : FOG_SERVER;
}

static inline bool fog_flow_shows(const struct fog_flow *flow, enum fog_sign sign, unsigned side)
{
    return flow->signs & sign << side;
}

/* From one report to the next: 1 if any of 'facts' came to hold, -1 if they ceased to, else 0. */
static inline int fog_flow_change(const struct fog_flow *flow, unsigned facts)
{
    return !!(flow->facts & facts) - !!(flow->previous & facts);
}

static inline bool fog_protocol_has_ports(uint32_t protocol)
{
    return protocol == IPPROTO_TCP || protocol == IPPROTO_UDP || protocol == IPPROTO_SCTP;
}

static inline bool fog_protocol_is_icmp(uint32_t protocol)
{
    return protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6;
}

static inline bool fog_tuple_is_echo(const struct fog_tuple *tuple)
{
    enum { ECHO = 8, ECHO_V6 = 128 };
    return fog_protocol_is_icmp(tuple->protocol) &&
           tuple->port[FOG_CLIENT] == (tuple->protocol == IPPROTO_ICMP ? ECHO : ECHO_V6);
}

enum { FOG_SOLICITATION = 135, FOG_ADVERTISEMENT = 136 };

/* IPv6's form of an ARP request.  It goes to a group that is named after the address asked for. */
static inline bool fog_tuple_is_solicitation(const struct fog_tuple *tuple)
{
    return tuple->protocol == IPPROTO_ICMPV6 && tuple->port[FOG_CLIENT] == FOG_SOLICITATION &&
           fog_address_is_group(&tuple->address[FOG_SERVER]);
}

/* Whether a packet says more than its size and flags. */
static inline bool fog_packet_is_notable(const struct fog_packet *packet)
{
    unsigned kinds = 1U << FOG_PACKET_ARP | 1U << FOG_PACKET_ECHO | 1U << FOG_PACKET_NAMING;
    return packet->content.password | packet->content.marks | (kinds >> packet->kind & 1) |
           fog_choose(packet->kind == FOG_PACKET_PLAIN, packet->dns.type, 0);
}

/* A digest of the VLANs and the virtual network. */
static inline uint32_t fog_tuple_network(const struct fog_tuple *tuple)
{
    uint32_t vlans = tuple->vlan[0] | (uint32_t)tuple->vlan[1] << 12;
    return tuple->network ? (tuple->network * 0x9e3779b1U ^ vlans) | 1U << 31 : vlans;
}

/* The outer (0) or inner (1) tag in such a digest; 0 for none, and within a virtual network. */
static inline uint16_t fog_network_vlan(uint32_t network, unsigned depth)
{
    return network >> 31 ? 0 : network >> 12 * depth & 0xfff;
}
