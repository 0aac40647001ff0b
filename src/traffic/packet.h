/* A frame as captured, and the packet that the decoder makes of it for the flow table.  A packet holds no pointers, so
 * it can cross threads and outlive the bytes that it came from. */
#pragma once

#include <stdint.h>

#include "traffic/address.h"

struct fog_link_frame {
    int64_t time; /* Never negative. */
    const uint8_t *bytes;
    uint32_t captured;
    uint32_t on_wire;
    uint16_t link_type; /* A LINKTYPE_ number. */
};

/* Beside the IPPROTO_ numbers. */
enum { FOG_PROTOCOL_ARP = 256 };

enum { FOG_SOURCE, FOG_DESTINATION };

/* What tells one flow from another, for the innermost packet.  It has no padding, so it hashes as bytes. */
struct fog_tuple {
    struct fog_address address[2]; /* ARP: the sender's and the target's. */
    /* TCP, UDP, SCTP: the ports.  ICMP: the type, then the type that pairs with it (8 and 0 for an echo request, 0 and
     * 8 for its reply) or else the code.  Otherwise 0. */
    uint16_t port[2];
    uint16_t vlan[2]; /* The two outermost tags of the innermost Ethernet frame; 0 for none. */
    uint32_t network; /* The VXLAN, Geneve or NVGRE virtual network; 0 for none. */
    uint32_t protocol;
};

enum fog_tcp_flag {
    FOG_FIN = 0x01,
    FOG_SYN = 0x02,
    FOG_RST = 0x04,
    FOG_PSH = 0x08,
    FOG_ACK = 0x10,
    FOG_URG = 0x20,
};

/* What a packet is, which also says which member of its union is set. */
enum fog_packet_kind {
    FOG_PACKET_PLAIN,
    FOG_PACKET_TCP,      /* 'tcp' */
    FOG_PACKET_ARP,      /* 'arp' */
    FOG_PACKET_ECHO,     /* An ICMP or ICMPv6 echo request or reply. */
    FOG_PACKET_ERROR,    /* An ICMP or ICMPv6 error: 'error'. */
    FOG_PACKET_NAMING,   /* DHCP, or a host's own record in mDNS: 'naming'. */
    FOG_PACKET_FRAGMENT, /* A later fragment.  It has the tuple of its first one, or no ports if that never came. */
};

/* What the protocol itself says of the sender, outside TCP: the ARP operation, the ICMP type, the DNS response bit. */
enum fog_role {
    FOG_ROLE_UNKNOWN,
    FOG_ROLE_ASKS,
    FOG_ROLE_ANSWERS,
};

/* What the first bytes of a payload show.  traffic/content fills it; all zero when the capture lacks them. */
struct fog_content {
    uint32_t digest;   /* Of the first bytes, so equal payloads have equal digests. */
    uint32_t password; /* A digest of the credentials that the packet offers, or 0. */
    uint16_t marks;    /* enum fog_mark */
    uint8_t service;   /* enum fog_service, when the payload gives it away. */
    uint8_t lead;      /* The first byte. */
};

enum { FOG_DOMAIN_TEXT = 32, FOG_NAME_TEXT = 34 };

/* The question of a DNS message, and where its answers point. */
struct fog_dns {
    uint32_t domain_digest;
    uint32_t name_digest;
    uint16_t type; /* 0 when the packet is not DNS. */
    uint8_t response_code;
    uint8_t length, longest_label, digits, vowels, switches; /* Of the name, less its registered domain. */
    char domain[FOG_DOMAIN_TEXT];                            /* The registered domain, or as much as fits. */
    uint32_t networks[3];                                    /* fog_network_digest() of the first addresses; then 0. */
};

struct fog_packet {
    int64_t time;
    struct fog_tuple tuple;
    struct fog_mac mac[2]; /* Of the innermost link layer that has them. */
    uint32_t on_wire;      /* The whole frame. */
    uint32_t payload;      /* Bytes above the transport header, by the headers' lengths, captured or not. */
    uint32_t identity;     /* Of IP id, checksum, lengths and TCP numbers: the same for a mirror port's copy. */
    uint8_t kind;          /* enum fog_packet_kind */
    uint8_t role;          /* enum fog_role */
    uint8_t interface;     /* Which of several live interfaces it came from. */
    bool is_tunnelled;     /* Then whoever sent the outer packet may have made up all of this one. */
    struct fog_content content;
    union {
        struct {
            uint32_t sequence, acknowledged;
            uint16_t window;
            uint8_t flags;
            bool has_options;
        } tcp;
        struct {
            struct fog_mac sender; /* The hardware address that the message claims for the sender's IP address. */
        } arp;
        struct {
            struct fog_tuple quoted; /* The packet that it is about; all zero when too little is quoted. */
            bool unreachable;        /* As opposed to an expired TTL, a redirect or a packet that was too big. */
        } error;
        struct {
            struct fog_mac mac; /* Each is zero where the message does not give it. */
            struct fog_address address;
            char name[FOG_NAME_TEXT];
        } naming;
        struct fog_dns dns; /* For UDP packets of kind FOG_PACKET_PLAIN. */
    };
};
