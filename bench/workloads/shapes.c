/* Made-up TCP conversations, in shapes that the City and the Flood lack. */
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>

#include "base/memory.h"
#include "base/random.h"
#include "rewrite.h"
#include "workload.h"

enum { LARGEST_PAYLOAD = 1400, VXLAN_PORT = 4789, SERVERS = 50, HANDSHAKE = 3 };

static const struct shape {
    const char *name;
    uint32_t clients, at_once;
    uint32_t length;  /* Packets of each conversation. */
    uint32_t payload; /* At most. */
    uint32_t gap;     /* Microseconds between packets. */
    bool is_v6, is_tunnelled, is_scan;
} shapes[] = {
    {"plain", 2000, 2000, .length = 20, .payload = 300, .gap = 100},
    {"ipv6", 2000, 2000, .length = 20, .payload = 300, .gap = 100, .is_v6 = true},
    {"vxlan", 2000, 2000, .length = 20, .payload = 300, .gap = 100, .is_tunnelled = true},
    {"small-packets", 2000, 2000, .length = 20, .payload = 4, .gap = 100},
    {"huge-flows", 4, 4, .length = UINT32_MAX, .payload = LARGEST_PAYLOAD, .gap = 10},
    {"many-hosts", 1 << 24, 2000, .length = 5, .payload = 40, .gap = 100},
    {"scans", 200, 200, .length = 1, .gap = 10, .is_scan = true},
};

struct conversation {
    uint32_t host[2]; /* The client's, then the server's. */
    uint16_t port[2];
    uint32_t sequence[2];
    uint32_t sent;
};

static struct conversation begin(const struct shape *shape, uint32_t number, struct fog_random *random)
{
    uint32_t client = number % shape->clients;
    uint16_t service = shape->is_scan ? 1 + number / shape->clients : 443;
    return (struct conversation){
        {10U << 24 | client, 100U << 24 | (shape->is_scan ? client : fog_random_below(random, SERVERS)) << 8 | 1},
        {32768 + fog_random_below(random, 28000), service},
        {(uint32_t)fog_random_bits(random), (uint32_t)fog_random_bits(random)},
        0,
    };
}

/* These put a header before 'start', for what reaches from there to 'end', and return the new start. */
static uint8_t *prepend(uint8_t *start, const void *header, size_t size)
{
    return memcpy(start - size, header, size);
}

static uint8_t *prepend_ip(uint8_t *start, const uint8_t *end, bool is_v6, uint8_t protocol, uint32_t from, uint32_t to)
{
    uint16_t size = (uint16_t)(end - start);
    if (is_v6) {
        struct ip6_hdr ip = {.ip6_flow = htonl(6U << 28), .ip6_plen = htons(size), .ip6_nxt = protocol, .ip6_hlim = 64};
        ip.ip6_src = (struct in6_addr){.s6_addr32 = {htonl(0xfd000000), htonl(from >> 8), 0, htonl(from)}};
        ip.ip6_dst = (struct in6_addr){.s6_addr32 = {htonl(0xfd000000), htonl(to >> 8), 0, htonl(to)}};
        start = prepend(start, &ip, sizeof ip);
    } else {
        struct iphdr ip = {.version = 4, .ihl = 5, .tot_len = htons(size + sizeof ip), .ttl = 64, .protocol = protocol};
        ip.saddr = htonl(from);
        ip.daddr = htonl(to);
        rewrite_checksum(start = prepend(start, &ip, sizeof ip));
    }
    struct ether_header ethernet = {{2}, {2}, htons(is_v6 ? ETHERTYPE_IPV6 : ETHERTYPE_IP)};
    memcpy(ethernet.ether_shost + 2, &from, sizeof from);
    memcpy(ethernet.ether_dhost + 2, &to, sizeof to);
    return prepend(start, &ethernet, sizeof ethernet);
}

static uint8_t *prepend_vxlan(uint8_t *start, const uint8_t *end, uint16_t port)
{
    static const uint8_t vxlan[] = {0x08, 0, 0, 0, 0, 0, 7, 0};
    start = prepend(start, vxlan, sizeof vxlan);
    struct udphdr udp = {.uh_sport = htons(port), .uh_dport = htons(VXLAN_PORT)};
    udp.uh_ulen = htons(end - start + sizeof udp);
    return prepend_ip(prepend(start, &udp, sizeof udp), end, false, IPPROTO_UDP, 0xc0a80001, 0xc0a80002);
}

/* A handshake, then the sides take turns to speak, and each one's last packet closes. */
static void write_next(FILE *pcap, int64_t time, const struct shape *shape, struct conversation *talk,
                       struct fog_random *random)
{
    static uint8_t room[256 + LARGEST_PAYLOAD];
    uint32_t step = talk->sent++, side = step < HANDSHAKE ? step % 2 : !(step % 2);
    uint32_t size = step < HANDSHAKE ? 0 : 1 + fog_random_below(random, shape->payload);
    bool closes = step >= HANDSHAKE && shape->length - step <= 2;
    uint8_t *start = room + sizeof room - LARGEST_PAYLOAD, *end = start + size;
    uint64_t noise = fog_random_bits(random);
    memcpy(start, &noise, sizeof noise);

    struct tcphdr tcp = {.th_sport = htons(talk->port[side]), .th_dport = htons(talk->port[!side]), .th_off = 5};
    tcp.th_seq = htonl(talk->sequence[side]);
    tcp.th_ack = step ? htonl(talk->sequence[!side]) : 0;
    tcp.th_flags = (step < 2 ? TH_SYN : 0) | (step ? TH_ACK : 0) | (closes ? TH_FIN : 0);
    tcp.th_win = htons(29200);
    talk->sequence[side] += size + (step < 2 || closes);
    start = prepend(start, &tcp, sizeof tcp);
    start = prepend_ip(start, end, shape->is_v6, IPPROTO_TCP, talk->host[side], talk->host[!side]);
    start = shape->is_tunnelled ? prepend_vxlan(start, end, talk->port[0]) : start;
    workload_write(pcap, time, start, (uint32_t)(end - start), (uint32_t)(end - start));
}

bool workload_shape(FILE *pcap, const char *name, uint64_t packets, struct fog_error *err)
{
    const struct shape *shape = shapes;
    while (strcmp(shape->name, name) != 0) {
        if (++shape == shapes + FOG_COUNT(shapes)) {
            return fog_fail(err, "there is no shape '%s'", name);
        }
    }
    struct fog_random random = fog_random_start(1, 0);
    size_t at_once = FOG_MIN(shape->at_once, 1 + packets / shape->length);
    struct conversation *talks = fog_alloc(at_once, sizeof *talks);
    uint32_t n_begun = 0;
    for (uint64_t i = 0; i < packets; i++) {
        struct conversation *talk = &talks[fog_random_below(&random, at_once)];
        if (!talk->sent || talk->sent == shape->length) {
            *talk = begin(shape, n_begun++, &random);
        }
        write_next(pcap, WORKLOAD_START + (int64_t)(i * shape->gap) * FOG_MICROSECOND, shape, talk, &random);
    }
    free(talks);
    return true;
}
