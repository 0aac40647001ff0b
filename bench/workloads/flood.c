/* Flood: two million SYNs from random addresses to one server, at 100,000 a second. */
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>

#include "base/random.h"
#include "rewrite.h"
#include "workload.h"

enum { SYNS = 2000000 };

void workload_flood(FILE *pcap)
{
    struct fog_random random = fog_random_start(1, 0);
    for (int64_t i = 0; i < SYNS; i++) {
        uint32_t network = 1 + fog_random_below(&random, 222);
        network += network >= IN_LOOPBACKNET;
        struct ether_header ethernet = {{2, 0, 0, 0, 0, 2}, {2, 0, 0, 0, 0, 1}, htons(ETHERTYPE_IP)};
        struct iphdr ip = {.version = 4, .ihl = 5, .tot_len = htons(40), .ttl = 57, .protocol = IPPROTO_TCP};
        ip.id = (uint16_t)fog_random_bits(&random);
        ip.saddr = htonl(network << 24 | fog_random_below(&random, 1 << 24));
        ip.daddr = inet_addr("192.0.2.10");
        struct tcphdr tcp = {.th_dport = htons(80), .th_off = 5, .th_flags = TH_SYN, .th_win = htons(512)};
        tcp.th_sport = htons(1024 + fog_random_below(&random, 65536 - 1024));
        tcp.th_seq = (uint32_t)fog_random_bits(&random);

        uint8_t frame[ETH_ZLEN] = {0};
        memcpy(mempcpy(mempcpy(frame, &ethernet, sizeof ethernet), &ip, sizeof ip), &tcp, sizeof tcp);
        rewrite_checksum(frame + sizeof ethernet);
        workload_write(pcap, WORKLOAD_START + i * 10 * FOG_MICROSECOND, frame, sizeof frame, sizeof frame);
    }
}
