/* Writes a pcap file that is built against the detector's tables:  hostile SCENE STEPS >file.  Each lasts a minute.
 * The first two are attacks, and the others are noise that tries to hide them. */
#include <linux/if_arp.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sketch.h"
#include "sim/render.h"
#include "traffic/content/content.h"

enum { SECONDS = 60, LAN = 0x0a000000, FORGED = 0x0a400000, OUTSIDE = 0x0b000000 };

static struct scene scene;
static double now;

static struct host host_at(uint32_t address)
{
    return (struct host){fog_address_v4(address), {{2, 0, address >> 24, address >> 16, address >> 8, address}}};
}

/* 'fragment' is IPv4's field of that name. */
static void put(struct sim_packet packet, uint16_t fragment)
{
    static uint32_t serial;
    uint8_t bytes[LONGEST_FRAME];
    packet.time = now;
    packet.serial = ++serial;
    packet.window = 1000;
    struct fog_link_frame frame = render_frame(&scene, &packet, SIZE_MAX, bytes);
    if (fragment) {
        memcpy(bytes + 20, &(uint16_t){htons(fragment)}, sizeof fragment);
    }
    render_pcap_frame(&frame, stdout);
    scene.texts.size = 0;
}

static struct sim_packet packet_of(uint32_t from, uint32_t to, uint16_t protocol, uint16_t port, uint16_t to_port)
{
    return (struct sim_packet){.from = host_at(from), .to = host_at(to), .protocol = protocol, .port = {port, to_port}};
}

static void syn(uint32_t from, uint32_t to, uint16_t port)
{
    struct sim_packet packet = packet_of(from, to, IPPROTO_TCP, 40000, port);
    packet.flags = FOG_SYN;
    put(packet, 0);
}

/* 'sender' says that it has the address 'claimed'. */
static void arp(uint16_t operation, uint32_t sender, uint32_t claimed, uint32_t to)
{
    struct sim_packet packet = packet_of(claimed, to, FOG_PROTOCOL_ARP, operation, 0);
    packet.from.mac = host_at(sender).mac;
    if (operation == ARPOP_REQUEST) {
        memset(&packet.to.mac, 0xff, sizeof packet.to.mac);
    }
    put(packet, 0);
}

struct name {
    char text[64];
};

static struct name name_of(uint64_t number, uint32_t domain)
{
    struct name name = {0};
    snprintf(name.text, sizeof name.text, "%016lx%016lx.d%07u.com", fog_hash_number(number), fog_hash_number(~number),
             domain);
    return name;
}

static void look_up(uint32_t from, struct name name)
{
    char message[128] = {[2] = 1, [5] = 1};
    int size = sprintf(message + 12, "\40%.32s\10%.8s\3com", name.text, name.text + 33) + 13;
    memcpy(message + size, (char[]){0, 16, 0, 1}, 4);
    struct sim_packet packet = packet_of(from, LAN + 53, IPPROTO_UDP, 40000, 53);
    packet.payload = bytes_of(&scene, message, size + 4, 0);
    put(packet, 0);
}

/* A slow scan, a DNS tunnel, and ARP spoofing every two seconds, with 300 steps. */
static void attacks(uint32_t step)
{
    syn(0xcb007109, LAN + 9, step + 1);
    look_up(LAN + 67, name_of(step, 0));
    if (step == 0) {
        arp(ARPOP_REQUEST, LAN + 8, LAN + 8, LAN + 1);
        arp(ARPOP_REPLY, LAN + 1, LAN + 1, LAN + 8);
    } else if (step % 10 == 0) {
        arp(ARPOP_REPLY, LAN + 66, LAN + 1, LAN + 8);
        arp(ARPOP_REPLY, LAN + 66, LAN + 8, LAN + 1);
    }
}

/* A tunnel whose names would all look the same to a sketch with a known hash. */
static void same_names(uint32_t step)
{
    (void)step;
    static uint64_t tried;
    struct name name;
    struct fog_sketch sketch;
    do {
        name = name_of(tried++, 0);
        sketch = (struct fog_sketch){0};
        fog_sketch_add(&sketch, fog_hash_number(fog_digest(name.text, strlen(name.text), 0)));
    } while (sketch.pairs[0] != 1);
    look_up(LAN + 67, name);
}

/* Exchanges that the flow table takes for good ones, between ever new hosts. */
static void flows(uint32_t step)
{
    uint32_t client = FORGED + step / 2, server = OUTSIDE + step / 2;
    struct sim_packet packet = step % 2 ? packet_of(server, client, IPPROTO_UDP, 5683, 40000)
                                        : packet_of(client, server, IPPROTO_UDP, 40000, 5683);
    packet.payload.size = 20;
    put(packet, 0);
}

/* Enough probes from each source to earn it a subject. */
static void subjects(uint32_t step)
{
    syn(OUTSIDE + step / 4, FORGED + step / 4, step % 4 + 1);
}

static void incidents(uint32_t step)
{
    syn(OUTSIDE + step / 40, FORGED + step / 40, step % 40 + 1);
}

static void domains(uint32_t step)
{
    look_up(FORGED + step / 3, name_of(step, step / 3 + 1));
}

static void neighbours(uint32_t step)
{
    arp(ARPOP_REQUEST, FORGED + step / 2, FORGED + step / 2, FORGED + step / 2 + 1);
}

/* Each is seen often enough to pass for a device that lives there. */
static void devices(uint32_t step)
{
    arp(ARPOP_REQUEST, FORGED + step / 10, FORGED + step / 10, OUTSIDE + step);
}

/* First and later fragments that never meet. */
static void fragments(uint32_t step)
{
    struct sim_packet packet = packet_of(OUTSIDE + step, FORGED + step, IPPROTO_UDP, 40000, 5683);
    packet.payload.size = 16;
    put(packet, step % 2 ? 0x2000 : 3);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*step)(uint32_t step);
    } scenes[] = {{"attacks", attacks},       {"same-names", same_names}, {"flows", flows},
                  {"subjects", subjects},     {"incidents", incidents},   {"domains", domains},
                  {"neighbours", neighbours}, {"devices", devices},       {"fragments", fragments}};
    for (size_t i = 0; argc == 3 && i < FOG_COUNT(scenes); i++) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            render_pcap_header(stdout);
            for (uint32_t step = 0, count = strtoul(argv[2], NULL, 10); step < count; step++) {
                now = (double)SECONDS * step / count;
                scenes[i].step(step);
            }
            return 0;
        }
    }
    fputs("Usage: hostile SCENE STEPS\n", stderr);
    return 2;
}
