#include "sim/render.h"

#include "base/clock.h"

#define SCENE_START (INT64_C(1772359200) * FOG_SECOND) /* 2026-03-01 10:00 UTC */

enum { LINKTYPE_ETHERNET = 1, LONGEST_PAYLOAD = 1500 };

static uint8_t *put(uint8_t *at, const void *bytes, size_t size)
{
    return mempcpy(at, bytes, size);
}

static uint8_t *put16(uint8_t *at, uint32_t value)
{
    return put(at, &(uint16_t){htons((uint16_t)value)}, 2);
}

static uint8_t *put32(uint8_t *at, uint32_t value)
{
    return put(at, &(uint32_t){htonl(value)}, 4);
}

static uint8_t *put_arp(uint8_t *at, const struct sim_packet *packet)
{
    bool asks = packet->port[0] == 1;
    at = put16(put(at, "\x08\x06\0\1\x08\0\6\4", 8), packet->port[0]);
    at = put(put(at, &packet->from.mac, 6), packet->from.address.bytes + 12, 4);
    return put(put(at, asks ? &(struct fog_mac){0} : &packet->to.mac, 6), packet->to.address.bytes + 12, 4);
}

static uint8_t *put_ip(uint8_t *at, const struct sim_packet *packet, size_t carried)
{
    if (!fog_address_is_v4(&packet->from.address)) {
        at = put16(put16(put32(put16(at, 0x86dd), 6U << 28), carried), packet->protocol << 8 | 64);
        return put(put(at, &packet->from.address, 16), &packet->to.address, 16);
    }
    uint8_t *header = put16(at, 0x0800);
    at = put32(put16(put16(header, 0x4500), 20 + carried), packet->serial << 16);
    at = put32(at, 64U << 24 | (uint32_t)packet->protocol << 16);
    at = put(put(at, packet->from.address.bytes + 12, 4), packet->to.address.bytes + 12, 4);
    uint32_t sum = 0;
    for (int i = 0; i < 20; i += 2) {
        sum += header[i] << 8 | header[i + 1];
    }
    sum = (sum & 0xffff) + (sum >> 16);
    put16(header + 10, ~(sum + (sum >> 16)));
    return at;
}

/* Returns the size of the header. */
static size_t put_transport(uint8_t *start, const struct sim_packet *packet)
{
    uint8_t *at = start;
    if (packet->protocol == IPPROTO_TCP) {
        at = put32(put32(put16(put16(at, packet->port[0]), packet->port[1]), packet->sequence), packet->acknowledged);
        at = put32(put16(put16(at, (5 + packet->has_options) << 12 | packet->flags), packet->window), 0);
        at = packet->has_options ? put32(at, 0x020405b4) : at;
    } else if (packet->protocol == IPPROTO_UDP) {
        at = put32(put16(put16(at, packet->port[0]), packet->port[1]), (8 + packet->payload.size) << 16);
    } else if (packet->protocol == IPPROTO_ICMP || packet->protocol == IPPROTO_ICMPV6) {
        at = put32(put32(at, (uint32_t)packet->port[0] << 24 | packet->port[1] << 16), packet->sequence);
    }
    return (size_t)(at - start);
}

static uint8_t *put_payload(uint8_t *at, const struct scene *scene, const struct payload *payload, size_t size)
{
    size_t text_size = FOG_MIN(payload->text_size, size);
    if (text_size) {
        put(at, scene->texts.bytes + payload->text_at, text_size);
    }
    struct fog_random random = {.seed = payload->fill};
    for (size_t i = text_size; i < size; i += 8) {
        put(at + i, &(uint64_t){payload->fill ? fog_random_bits(&random) : 0}, 8);
    }
    return at + size;
}

int64_t render_time(double seconds)
{
    return SCENE_START + (int64_t)(seconds * 1e6) * FOG_MICROSECOND;
}

double render_seconds(int64_t time)
{
    return fog_seconds(time - SCENE_START);
}

struct fog_link_frame render_frame(const struct scene *scene, const struct sim_packet *packet, size_t snap,
                                   uint8_t bytes[LONGEST_FRAME])
{
    size_t size = packet->payload.size, kept = FOG_MIN(size, FOG_MIN(snap, LONGEST_PAYLOAD));
    uint8_t *at = put(put(bytes, &packet->to.mac, 6), &packet->from.mac, 6);
    if (packet->protocol == FOG_PROTOCOL_ARP) {
        at = put_arp(at, packet);
    } else {
        uint8_t header[24];
        size_t header_size = put_transport(header, packet);
        at = put(put_ip(at, packet, header_size + size), header, header_size);
        at = put_payload(at, scene, &packet->payload, kept);
    }
    uint32_t captured = (uint32_t)(at - bytes);
    return (struct fog_link_frame){render_time(packet->time), bytes, captured, captured + size - kept,
                                   LINKTYPE_ETHERNET};
}

void render_pcap_header(FILE *to)
{
    uint8_t header[24];
    put32(put32(put32(put32(put32(put32(header, 0xa1b2c3d4), 0x00020004), 0), 0), UINT16_MAX), LINKTYPE_ETHERNET);
    fwrite(header, sizeof header, 1, to);
}

void render_pcap_frame(const struct fog_link_frame *frame, FILE *to)
{
    uint8_t header[16];
    uint8_t *at = put32(put32(header, frame->time / FOG_SECOND), frame->time % FOG_SECOND / FOG_MICROSECOND);
    put32(put32(at, frame->captured), frame->on_wire);
    fwrite_unlocked(header, sizeof header, 1, to);
    fwrite_unlocked(frame->bytes, frame->captured, 1, to);
}

void render_pcap(struct scene *scene, FILE *to)
{
    render_pcap_header(to);
    scene_sort(scene);
    for (size_t i = 0; i < scene->count; i++) {
        uint8_t bytes[LONGEST_FRAME];
        struct fog_link_frame frame = render_frame(scene, &scene->packets[i], SIZE_MAX, bytes);
        render_pcap_frame(&frame, to);
    }
}
