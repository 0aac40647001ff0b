/* Writes a pcap file for the command-line tests:  craft [ethernet|raw|cooked] <lines >file.  Each line is a packet:
 *
 *     SECONDS FROM PORT TO PORT FLAGS PAYLOAD_SIZE [SEQUENCE ACKNOWLEDGED]
 *
 * SECONDS count from 2026-03-01 10:00 UTC.  FLAGS is "udp", or TCP's as letters of FSRPA. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/frames.h"

static struct bytes frame_of(uint32_t link_type, struct bytes ip)
{
    if (link_type == LINK_ETHERNET) {
        struct bytes frame = ethernet(ETH_P_IP, ip);
        return frame.size < ETH_ZLEN ? join(frame, filler(ETH_ZLEN - frame.size)) : frame;
    }
    return link_type == LINK_RAW ? ip : join(hex("0000 0001 0006 0200000000010000 0800"), ip);
}

static uint8_t flags_of(const char *letters)
{
    uint8_t flags = 0;
    for (int bit = 0; bit < 5; bit++) {
        flags |= (strchr(letters, "FSRPA"[bit]) != NULL) << bit;
    }
    return flags;
}

static void put(struct bytes bytes)
{
    fwrite(bytes.data, 1, bytes.size, stdout);
}

int main(int argc, char **argv)
{
    const char *link = argc > 1 ? argv[1] : "ethernet";
    uint32_t link_type = strcmp(link, "raw") == 0      ? LINK_RAW
                         : strcmp(link, "cooked") == 0 ? LINK_COOKED
                                                       : LINK_ETHERNET;
    put(pcap_header(link_type));
    for (char line[256]; fgets(line, sizeof line, stdin);) {
        double seconds;
        char from[16], to[16], flags[8];
        uint16_t port[2];
        unsigned size, sequence = 0, acknowledged = 0;
        if (sscanf(line, "%lf %15s %hu %15s %hu %7s %u %u %u", &seconds, from, &port[0], to, &port[1], flags, &size,
                   &sequence, &acknowledged) < 7) {
            fprintf(stderr, "craft: cannot read %s", line);
            return 1;
        }
        struct bytes ip = strcmp(flags, "udp") == 0
                              ? ipv4(from, to, IPPROTO_UDP, udp(port[0], port[1], filler(size)))
                              : ipv4(from, to, IPPROTO_TCP,
                                     tcp(port[0], port[1], flags_of(flags), sequence, acknowledged, filler(size)));
        put(pcap_record(START + llround(seconds * 1e6) * FOG_MICROSECOND, frame_of(link_type, ip)));
    }
    return 0;
}
