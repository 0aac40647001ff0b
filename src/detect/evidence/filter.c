#include "detect/evidence/filter.h"

#include <ctype.h>
#include <inttypes.h>

/* Alternatives, of which a packet must match one. */
struct choice {
    struct fog_buffer text;
    size_t count;
};

static struct fog_buffer *next_of(struct choice *choice)
{
    fog_buffer_add_text(&choice->text, choice->count++ ? " || " : "");
    return &choice->text;
}

/* Uses 'choice' up. */
static void require(struct fog_buffer *out, struct choice *choice)
{
    if (choice->count) {
        fog_buffer_printf(out, choice->count > 1 ? "(%s) && " : "%s && ", fog_buffer_text(&choice->text));
    }
    fog_buffer_free(&choice->text);
}

static void offer_addresses(struct choice *choice, const char *field, const struct fog_peers *peers, bool v4)
{
    struct fog_buffer list = {0};
    size_t count = 0;
    for (const struct fog_address *address = peers->address; address < peers->address + peers->count; address++) {
        char text[FOG_ADDRESS_TEXT];
        if (fog_address_is_v4(address) == v4) {
            fog_buffer_printf(&list, "%s%s", count++ ? ", " : "", fog_address_text(address, text));
        }
    }
    if (count) {
        fog_buffer_printf(next_of(choice), count > 1 ? "%s in {%s}" : "%s == %s", field, fog_buffer_text(&list));
    }
    fog_buffer_free(&list);
}

static void require_party(struct fog_buffer *out, const struct fog_incident *incident, const struct fog_party *party)
{
    const struct fog_destination *to = &incident->destination;
    struct choice choice = {0};
    if (to->protocol != FOG_PROTOCOL_ARP || to->many_protocols) {
        offer_addresses(&choice, "ip.addr", &party->busiest, true);
    }
    offer_addresses(&choice, "ipv6.addr", &party->busiest, false);
    if (to->protocol == FOG_PROTOCOL_ARP || (to->many_protocols && incident->victims.busiest.worn)) {
        offer_addresses(&choice, "arp.src.proto_ipv4", &party->busiest, true);
        offer_addresses(&choice, "arp.dst.proto_ipv4", &party->busiest, true);
    }
    require(out, &choice);
}

/* It comes from the network, and must not end the quoted string. */
static bool is_plain_domain(const char *domain)
{
    const char *at = domain;
    while (isalnum((unsigned char)*at) || (*at && strchr(".-_", *at))) {
        at++;
    }
    return at > domain && !*at;
}

static void require_service(struct fog_buffer *out, const struct fog_incident *incident)
{
    static const char *const names[FOG_PROTOCOL_ARP] = {[IPPROTO_TCP] = "tcp",
                                                        [IPPROTO_UDP] = "udp",
                                                        [IPPROTO_SCTP] = "sctp",
                                                        [IPPROTO_ICMP] = "icmp",
                                                        [IPPROTO_ICMPV6] = "icmpv6"};
    const struct fog_destination *to = &incident->destination;
    if (to->many_protocols || to->protocol == FOG_PROTOCOL_ARP) {
        return;
    }
    bool v4 = fog_address_is_v4(incident->victims.busiest.address);
    struct choice choice = {0};
    if (is_plain_domain(incident->domain)) {
        fog_buffer_printf(next_of(&choice), "lower(dns.qry.name) contains \"%s\"", incident->domain);
    } else if (fog_destination_has_port(to)) {
        fog_buffer_printf(next_of(&choice), "%s.port == %u", names[to->protocol], to->port);
    } else if (names[to->protocol]) {
        fog_buffer_add_text(next_of(&choice), names[to->protocol]);
    } else {
        fog_buffer_printf(next_of(&choice), "%s == %u", v4 ? "ip.proto" : "ipv6.nxt", to->protocol);
    }
    /* Floods of large datagrams come in fragments, most of which show Wireshark no header above IP. */
    if (incident->kind.is_load && to->protocol != IPPROTO_TCP) {
        fog_buffer_add_text(next_of(&choice), v4 ? "ip.flags.mf == 1 || ip.frag_offset > 0" : "ipv6.fraghdr");
    }
    require(out, &choice);
}

static void add_time(struct fog_buffer *out, const char *relation, int64_t microseconds)
{
    fog_buffer_printf(out, "frame.time_epoch %s %" PRId64 ".%06" PRId64, relation, microseconds / 1000000,
                      microseconds % 1000000);
}

void fog_incident_filter(const struct fog_incident *incident, struct fog_buffer *out)
{
    if (fog_mac_is_known(&incident->attacker_mac)) {
        char text[FOG_ADDRESS_TEXT];
        fog_buffer_printf(out, "arp.src.hw_mac == %s && ", fog_mac_text(&incident->attacker_mac, text));
    } else {
        /* A party that is too large to list is left open, unless both are. */
        bool many_victims = incident->victims.busiest.worn;
        if (!incident->attackers.busiest.worn || many_victims) {
            require_party(out, incident, &incident->attackers);
        }
        if (!many_victims) {
            require_party(out, incident, &incident->victims);
        }
        require_service(out, incident);
    }
    /* The same packets may have been captured where they have no tag. */
    uint16_t inner = fog_network_vlan(incident->network, 1), outer = fog_network_vlan(incident->network, 0);
    if (outer) {
        fog_buffer_printf(out, "(vlan.id == %u || !vlan) && ", inner ? inner : outer);
    }
    add_time(out, ">=", incident->first / FOG_MICROSECOND);
    fog_buffer_add_text(out, " && ");
    add_time(out, "<=", (incident->last + FOG_MICROSECOND - 1) / FOG_MICROSECOND);
}
