#include "traffic/protocol.h"

#include <netdb.h>
#include <strings.h>

#include "base/digits.h"
#include "base/memory.h"
#include "traffic/packet.h"

/* clang-format off */
#define PROTOCOLS(X) \
    X(6, "TCP") X(17, "UDP") X(1, "ICMP") X(FOG_PROTOCOL_ARP, "ARP") X(58, "IPv6-ICMP") X(2, "IGMP") X(4, "IPIP") \
    X(41, "IPv6") X(46, "RSVP") X(47, "GRE") X(50, "ESP") X(88, "EIGRP") X(89, "OSPF") X(103, "PIM") X(112, "VRRP") \
    X(115, "L2TP") X(132, "SCTP")
/* clang-format on */
#define NAME(number, name) name,
#define NUMBER(number, name) number,

const char *const fog_protocol_names[] = {"other", PROTOCOLS(NAME) NULL};

static const uint16_t numbers[] = {PROTOCOLS(NUMBER)};

unsigned fog_protocol_code(uint32_t protocol)
{
    for (unsigned i = 0; i < FOG_COUNT(numbers); i++) {
        if (numbers[i] == protocol) {
            return i + 1;
        }
    }
    return 0;
}

unsigned fog_protocol_plain_code(uint32_t protocol)
{
    return fog_protocol_code(protocol == IPPROTO_ICMPV6 ? IPPROTO_ICMP : protocol);
}

const char *fog_protocol_text(uint32_t protocol, char text[FOG_PROTOCOL_TEXT])
{
    unsigned code = fog_protocol_code(protocol);
    *fog_digits(text, protocol) = '\0';
    return code ? fog_protocol_names[code] : text;
}

bool fog_protocol_parse(const char *name, uint32_t *protocol)
{
    for (size_t i = 0; i < FOG_COUNT(numbers); i++) {
        if (strcasecmp(fog_protocol_names[i + 1], name) == 0) {
            *protocol = numbers[i];
            return true;
        }
    }
    const struct protoent *rare = getprotobyname(name);
    *protocol = rare ? (uint8_t)rare->p_proto : 0;
    return rare;
}
