/* ICMP and ICMPv6 types that come in pairs, so that a request and its reply are one flow. */
#pragma once

#include "traffic/packet.h"

/* Sets '*partner' to the type that pairs with 'type', unless the role is FOG_ROLE_UNKNOWN. */
enum fog_role fog_icmp_role(uint32_t protocol, uint16_t type, uint16_t *partner);
enum fog_packet_kind fog_icmp_kind(uint32_t protocol, uint16_t type);
