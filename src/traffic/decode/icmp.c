#include "traffic/decode/icmp.h"

#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>

#include "traffic/decode/walk.h"

enum { ICMP_HEADER = 8 };

/* The pairs of Zeek and of Community ID. */
static const struct {
    uint8_t protocol, request, reply;
} pairs[] = {
    {IPPROTO_ICMP, ICMP_ECHO, ICMP_ECHOREPLY},
    {IPPROTO_ICMP, ICMP_ROUTERSOLICIT, ICMP_ROUTERADVERT},
    {IPPROTO_ICMP, ICMP_TIMESTAMP, ICMP_TIMESTAMPREPLY},
    {IPPROTO_ICMP, ICMP_INFO_REQUEST, ICMP_INFO_REPLY},
    {IPPROTO_ICMP, ICMP_ADDRESS, ICMP_ADDRESSREPLY},
    {IPPROTO_ICMPV6, ICMP6_ECHO_REQUEST, ICMP6_ECHO_REPLY},
    {IPPROTO_ICMPV6, MLD_LISTENER_QUERY, MLD_LISTENER_REPORT},
    {IPPROTO_ICMPV6, ND_ROUTER_SOLICIT, ND_ROUTER_ADVERT},
    {IPPROTO_ICMPV6, ND_NEIGHBOR_SOLICIT, ND_NEIGHBOR_ADVERT},
    {IPPROTO_ICMPV6, 139, 140}, /* Node information */
    {IPPROTO_ICMPV6, 144, 145}, /* Home agent discovery */
};

enum fog_role fog_icmp_role(uint32_t protocol, uint16_t type, uint16_t *partner)
{
    for (size_t i = 0; i < FOG_COUNT(pairs); i++) {
        if (pairs[i].protocol == protocol && (type == pairs[i].request || type == pairs[i].reply)) {
            *partner = pairs[i].request + pairs[i].reply - type;
            return type == pairs[i].request ? FOG_ROLE_ASKS : FOG_ROLE_ANSWERS;
        }
    }
    return FOG_ROLE_UNKNOWN;
}

enum fog_packet_kind fog_icmp_kind(uint32_t protocol, uint16_t type)
{
    if (protocol == IPPROTO_ICMPV6) {
        if (type == ICMP6_ECHO_REQUEST || type == ICMP6_ECHO_REPLY) {
            return FOG_PACKET_ECHO;
        }
        return type >= ICMP6_DST_UNREACH && type <= ICMP6_PARAM_PROB ? FOG_PACKET_ERROR : FOG_PACKET_PLAIN;
    }
    switch (type) {
    case ICMP_ECHO:
    case ICMP_ECHOREPLY:
        return FOG_PACKET_ECHO;
    case ICMP_DEST_UNREACH:
    case ICMP_SOURCE_QUENCH:
    case ICMP_REDIRECT:
    case ICMP_TIME_EXCEEDED:
    case ICMP_PARAMETERPROB:
        return FOG_PACKET_ERROR;
    default:
        return FOG_PACKET_PLAIN;
    }
}

/* The quoted packet is taken to be on the error's own VLAN and virtual network. */
static void read_quote(struct fog_packet *error, struct fog_cursor quote)
{
    struct fog_packet quoted = {.tuple = error->tuple};
    memset(quoted.tuple.port, 0, sizeof quoted.tuple.port);
    struct fog_walk walk = {.cur = quote, .packet = &quoted, .depth = FOG_MOST_TUNNELS, .quoted = true};
    if (fog_walk_ip(&walk) == FOG_SKIP_NONE) {
        error->error.quoted = quoted.tuple;
    }
}

enum fog_skip fog_walk_icmp(struct fog_walk *walk)
{
    struct fog_packet *packet = walk->packet;
    struct fog_tuple *tuple = &packet->tuple;
    struct fog_cursor ahead = walk->cur;
    uint16_t type = fog_cursor_u8(&ahead), code = fog_cursor_u8(&ahead);
    if (ahead.overrun) {
        return fog_walk_short(walk);
    }
    tuple->port[FOG_SOURCE] = type;
    tuple->port[FOG_DESTINATION] = code;
    packet->kind = fog_icmp_kind(tuple->protocol, type);
    enum fog_role role = fog_icmp_role(tuple->protocol, type, &tuple->port[FOG_DESTINATION]);
    if (role == FOG_ROLE_ASKS || packet->kind == FOG_PACKET_ECHO) { /* Advertisements and reports also come unasked. */
        packet->role = role;
    }
    ahead = walk->cur;
    fog_walk_identify(walk, fog_cursor_be64(&ahead));
    fog_walk_payload(walk, ICMP_HEADER);

    if (packet->kind == FOG_PACKET_ECHO) {
        fog_walk_content(walk);
    } else if (packet->kind == FOG_PACKET_ERROR && !walk->quoted) {
        packet->error.unreachable = tuple->protocol == IPPROTO_ICMPV6
                                        ? type == ICMP6_DST_UNREACH
                                        : type == ICMP_DEST_UNREACH && code != ICMP_FRAG_NEEDED;
        read_quote(packet, walk->cur);
    }
    return FOG_SKIP_NONE;
}
