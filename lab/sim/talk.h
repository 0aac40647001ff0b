/* A conversation between a client and a server, which keeps its own clock and TCP numbers. */
#pragma once

#include "sim/scene.h"

enum { CLIENT, SERVER };

struct talk {
    struct scene *scene;
    struct host host[2];
    uint16_t protocol;
    uint16_t port[2];
    uint32_t sequence[2];
    uint16_t window; /* The client's. */
    bool bare;       /* Its SYN has no options. */
    bool resumes;    /* It has a ticket from an earlier TLS session, so the server sends no certificate. */
    double time;
    double delay; /* One way. */
};

/* What becomes of a first packet. */
enum fate { OPEN, CLOSED, FILTERED };

/* From a port that the client's system picks.  ICMP becomes ICMPv6 between IPv6 hosts. */
struct talk talk_new(struct scene *scene, int protocol, struct host client, struct host server, int port, double time);

/* One packet.  The clock moves on by the time that an answer takes. */
void talk_send(struct talk *talk, int side, int flags, struct payload payload);
/* A message of any size, in as many packets as it needs, with TCP's acknowledgements. */
void talk_say(struct talk *talk, int side, struct payload payload);
/* So many bytes, evenly over that time, with an acknowledgement now and then. */
void talk_bulk(struct talk *talk, int side, double size, int segment, double seconds);
void talk_exchange(struct talk *talk, struct payload request, struct payload reply);

void tcp_open(struct talk *talk);
void tcp_close(struct talk *talk, int side);
/* A connection attempt by a real stack: it opens, is refused, or is sent 'tries' times.  Returns whether it opened. */
bool tcp_try(struct talk *talk, enum fate fate, int tries);
void tls_open(struct talk *talk);

/* The server says by ICMP that the client's last packet had nowhere to go. */
void talk_unreachable(struct talk *talk);
/* A datagram and, as 'fate' has it, the reply or a refusal. */
void udp_ask(struct talk *talk, enum fate fate, struct payload request, struct payload reply);
void echo_send(struct talk *talk, int side, struct payload payload);
/* What the ping program puts in an echo: the time, then a count upward. */
struct payload ping_filler(struct scene *scene, int size);
/* Between IPv6 hosts it is a neighbour solicitation. */
void arp_ask(struct scene *scene, struct host asker, struct host target, double time, bool answered);
/* A renewal.  'own_mac' differs from the host's behind a router. */
void dhcp_lease(struct scene *scene, struct host host, struct fog_mac own_mac, struct host server, const char *name,
                double time);

/* A query from the client and, unless 'response_code' is negative, its answer with 'extra' more bytes. */
void dns_ask(struct talk *talk, const char *name, int type, int response_code, double extra);
/* A query, and the answer that the name has that address. */
void dns_resolve(struct talk *talk, const char *name, const struct fog_address *address);
enum { DNS_A = 1, DNS_CNAME = 5, DNS_NULL = 10, DNS_PTR = 12, DNS_MX = 15, DNS_TXT = 16, DNS_AAAA = 28, DNS_SRV = 33 };
enum { DNS_UNANSWERED = -1, DNS_OK = 0, DNS_NO_SUCH_NAME = 3 };

/* Each appends to a name or other text. */
void add_random(struct scene *scene, struct fog_buffer *to, const char *alphabet, int count);
void add_word(struct scene *scene, struct fog_buffer *to);
#define HEX "0123456789abcdef"
#define BASE32 "abcdefghijklmnopqrstuvwxyz012345"
#define BASE36 "abcdefghijklmnopqrstuvwxyz0123456789"
