/* Numbers that reading and writing share. */
#pragma once

enum {
    MATCH_OXM = 1,
    MATCH_HEADER = 4,
    CLASS_BASIC = 0x8000,
    VERSION_BITMAP = 1,
    INSTRUCTION_GOTO_TABLE = 1,
    INSTRUCTION_METER = 6,
};

/* Each destination's field follows its source's, and each ICMP code its type. */
enum field {
    FIELD_ETHER_TYPE = 5,
    FIELD_PROTOCOL = 10,
    FIELD_IPV4 = 11,
    FIELD_TCP = 13,
    FIELD_UDP = 15,
    FIELD_SCTP = 17,
    FIELD_ICMP = 19,
    FIELD_IPV6 = 26,
    FIELD_ICMPV6 = 29,
};

#define PADDING(size) (-(size_t)(size) % 8)
