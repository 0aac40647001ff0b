#include "sim/talk.h"

#include "sim/render.h"

enum { SEGMENT = 1448 };

struct talk talk_new(struct scene *scene, int protocol, struct host client, struct host server, int port, double time)
{
    bool is_local = fog_address_is_private(&client.address) && fog_address_is_private(&server.address);
    bool is_v6 = !fog_address_is_v4(&client.address);
    /* Each client keeps to its system's range of ports.  Older and embedded systems use low ones. */
    uint64_t system = fog_hash(&client.address, sizeof client.address, 0) % 8;
    struct talk talk = {
        .scene = scene,
        .host = {client, server},
        .protocol = protocol == IPPROTO_ICMP && is_v6 ? IPPROTO_ICMPV6 : protocol,
        .port = {0, port},
        .window = 29200,
        .bare = scene->bare_syns,
        .time = time,
    };
    talk.port[CLIENT] = system == 0 ? whole(scene, 1025, 5000) : whole(scene, system == 1 ? 1025 : 32768, 65535);
    talk.sequence[CLIENT] = (uint32_t)fog_random_bits(&scene->random);
    talk.sequence[SERVER] = (uint32_t)fog_random_bits(&scene->random);
    talk.delay = is_local ? spread(scene, 1e-4, 5e-3) : spread(scene, 4e-3, 0.15);
    return talk;
}

static struct sim_packet packet_from(const struct talk *talk, int side, struct payload payload)
{
    return (struct sim_packet){
        .time = talk->time,
        .from = talk->host[side],
        .to = talk->host[!side],
        .protocol = talk->protocol,
        .port = {talk->port[side], talk->port[!side]},
        .payload = payload,
        .part = talk->scene->attacking ? BY_ATTACKER + side : BYSTANDER,
    };
}

void talk_send(struct talk *talk, int side, int flags, struct payload payload)
{
    struct sim_packet packet = packet_from(talk, side, payload);
    packet.flags = flags;
    packet.sequence = talk->sequence[side];
    packet.acknowledged = flags & FOG_ACK ? talk->sequence[!side] : 0;
    packet.window = side == CLIENT ? talk->window : 29200;
    packet.has_options = flags & FOG_SYN && !(talk->bare && side == CLIENT);
    scene_add(talk->scene, &packet);
    talk->sequence[side] += payload.size + !!(flags & (FOG_SYN | FOG_FIN));
    talk->time += talk->delay;
}

void talk_say(struct talk *talk, int side, struct payload payload)
{
    for (uint32_t left = payload.size, sent = 0; left && scene_has_room(talk->scene); sent++) {
        payload.size = FOG_MIN(left, SEGMENT);
        left -= payload.size;
        double start = talk->time;
        talk_send(talk, side, FOG_ACK | FOG_PSH, payload);
        if (talk->protocol == IPPROTO_TCP && (sent % 4 == 3 || (!left && side == SERVER))) {
            talk_send(talk, !side, FOG_ACK, NOTHING);
        }
        talk->time = left ? start + talk->delay / 8 : talk->time;
        payload = noise(talk->scene, 0);
    }
}

void talk_bulk(struct talk *talk, int side, double size, int segment, double seconds)
{
    double start = talk->time;
    int count = (int)(size / segment) + 1, per_acknowledgement = segment > SEGMENT ? 2 : 4;
    for (int i = 0; i < count; i++) {
        talk->time = start + seconds * i / count;
        talk_send(talk, side, FOG_ACK | FOG_PSH, noise(talk->scene, size / count));
        if (i % per_acknowledgement == 0) {
            talk_send(talk, !side, FOG_ACK, talk->protocol == IPPROTO_TCP ? NOTHING : noise(talk->scene, 40));
        }
    }
}

void talk_exchange(struct talk *talk, struct payload request, struct payload reply)
{
    talk_say(talk, CLIENT, request);
    talk_say(talk, SERVER, reply);
}

void tcp_open(struct talk *talk)
{
    talk_send(talk, CLIENT, FOG_SYN, NOTHING);
    talk_send(talk, SERVER, FOG_SYN | FOG_ACK, NOTHING);
    talk_send(talk, CLIENT, FOG_ACK, NOTHING);
}

void tcp_close(struct talk *talk, int side)
{
    talk_send(talk, side, FOG_FIN | FOG_ACK, NOTHING);
    talk_send(talk, !side, FOG_FIN | FOG_ACK, NOTHING);
    talk_send(talk, side, FOG_ACK, NOTHING);
}

bool tcp_try(struct talk *talk, enum fate fate, int tries)
{
    if (fate == OPEN) {
        tcp_open(talk);
        return true;
    }
    for (int try = 0; try < (fate == CLOSED ? 1 : tries); try++) {
        talk->time += try ? 1 << (try - 1) : 0;
        talk_send(talk, CLIENT, FOG_SYN, NOTHING);
        if (fate == CLOSED) {
            talk_send(talk, SERVER, FOG_RST | FOG_ACK, NOTHING);
        }
        talk->sequence[CLIENT]--;
    }
    return false;
}

void tls_open(struct talk *talk)
{
    struct scene *scene = talk->scene;
    uint64_t stack = fog_hash(&talk->host[CLIENT], sizeof *talk->host, talk->port[SERVER]);
    struct payload hello = bytes_of(scene, "\x16\3\1\2\0\1", 6, (double)(200 + stack % 320));
    hello.fill = noise(scene, 0).fill;
    tcp_open(talk);
    talk_exchange(talk, hello,
                  bytes_of(scene, "\x16\3\3\0\x7a\2", 6, talk->resumes ? 150 : (double)(1200 + stack % 3000)));
}

static void send_icmp(struct talk *talk, int side, int type, int code, struct payload payload)
{
    struct sim_packet packet = packet_from(talk, side, payload);
    packet.protocol = fog_address_is_v4(&packet.from.address) ? IPPROTO_ICMP : IPPROTO_ICMPV6;
    packet.port[0] = type;
    packet.port[1] = code;
    packet.sequence = talk->sequence[side]++;
    scene_add(talk->scene, &packet);
    talk->time += talk->delay;
}

void talk_unreachable(struct talk *talk)
{
    enum { ETHERNET = 14 };
    uint8_t bytes[LONGEST_FRAME];
    struct sim_packet cause = packet_from(talk, CLIENT, NOTHING);
    struct fog_link_frame frame = render_frame(talk->scene, &cause, 0, bytes);
    bool is_v4 = fog_address_is_v4(&cause.from.address);
    send_icmp(talk, SERVER, is_v4 ? 3 : 1, is_v4 ? 3 : 4,
              bytes_of(talk->scene, bytes + ETHERNET, frame.captured - ETHERNET, 0));
}

void udp_ask(struct talk *talk, enum fate fate, struct payload request, struct payload reply)
{
    talk_send(talk, CLIENT, 0, request);
    if (fate == OPEN) {
        talk_send(talk, SERVER, 0, reply);
    } else if (fate == CLOSED) {
        talk_unreachable(talk);
    }
}

void echo_send(struct talk *talk, int side, struct payload payload)
{
    send_icmp(talk, side, talk->protocol == IPPROTO_ICMP ? (side == CLIENT ? 8 : 0) : 128 + side, 0, payload);
}

struct payload ping_filler(struct scene *scene, int size)
{
    uint8_t bytes[96];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = i > 0 && i < 8 ? (uint8_t)fog_random_bits(&scene->random) : i;
    }
    return bytes_of(scene, bytes, FOG_MIN((size_t)size, sizeof bytes), size);
}

static void solicit(struct scene *scene, struct host asker, struct host target, double time, bool answered)
{
    struct talk talk = talk_new(scene, IPPROTO_ICMPV6, asker, target, 0, time);
    memcpy(talk.host[SERVER].address.bytes, (uint8_t[13]){0xff, 2, [11] = 1, 0xff}, 13);
    memcpy(&talk.host[SERVER].mac, "\x33\x33", 2);
    send_icmp(&talk, CLIENT, 135, 0, bytes_of(scene, &target.address, sizeof target.address, 24));
    talk.host[SERVER] = target;
    if (answered) {
        send_icmp(&talk, SERVER, 136, 0, bytes_of(scene, &target.address, sizeof target.address, 24));
    }
}

void arp_ask(struct scene *scene, struct host asker, struct host target, double time, bool answered)
{
    if (!fog_address_is_private(&asker.address)) {
        return;
    }
    if (!fog_address_is_v4(&asker.address)) {
        solicit(scene, asker, target, time, answered);
        return;
    }
    struct talk talk = talk_new(scene, FOG_PROTOCOL_ARP, asker, target, 0, time);
    struct sim_packet request = packet_from(&talk, CLIENT, NOTHING), reply = packet_from(&talk, SERVER, NOTHING);
    memset(&request.to.mac, 0xff, sizeof request.to.mac);
    request.port[0] = 1;
    reply.port[0] = 2;
    reply.time += talk.delay;
    scene_add(scene, &request);
    if (answered) {
        scene_add(scene, &reply);
    }
}

void dhcp_lease(struct scene *scene, struct host host, struct fog_mac own_mac, struct host server, const char *name,
                double time)
{
    enum { LEASED = 16, CLIENT_MAC = 28, OPTIONS = 236, TYPE = OPTIONS + 6, REQUEST = 3, ACKNOWLEDGEMENT = 5 };
    uint8_t message[300] = {1, 1, sizeof own_mac, [OPTIONS] = 99, 130, 83, 99, 53, 1, REQUEST, 12, strnlen(name, 50)};
    memcpy(message + CLIENT_MAC, &own_mac, sizeof own_mac);
    *(uint8_t *)mempcpy(message + TYPE + 3, name, message[TYPE + 2]) = UINT8_MAX;
    struct talk talk = talk_new(scene, IPPROTO_UDP, host, server, 67, time);
    talk.port[CLIENT] = 68;
    talk_send(&talk, CLIENT, 0, bytes_of(scene, message, sizeof message, 0));
    message[0] = 2;
    message[TYPE] = ACKNOWLEDGEMENT;
    memcpy(message + LEASED, host.address.bytes + 12, 4);
    talk_send(&talk, SERVER, 0, bytes_of(scene, message, sizeof message, 0));
}

enum { LONGEST_DNS = 340 };

/* Returns its size. */
static size_t send_query(struct talk *talk, const char *name, int type, uint8_t message[LONGEST_DNS])
{
    memcpy(message, (uint8_t[12]){[2] = 1, [5] = 1}, 12);
    memcpy(message, &(uint16_t){(uint16_t)fog_random_bits(&talk->scene->random)}, 2);
    size_t size = 12;
    for (size_t length; (length = strcspn(name, ".")) && size + length < 292;) {
        message[size++] = length;
        memcpy(message + size, name, length);
        size += length;
        name += length + (name[length] == '.');
    }
    memcpy(message + size, (uint8_t[]){0, type >> 8, type, 0, 1}, 5);
    size += 5;
    talk_send(talk, CLIENT, 0, bytes_of(talk->scene, message, size, 0));
    message[2] = 0x81;
    return size;
}

void dns_ask(struct talk *talk, const char *name, int type, int response_code, double extra)
{
    uint8_t message[LONGEST_DNS];
    size_t size = send_query(talk, name, type, message);
    if (response_code != DNS_UNANSWERED) {
        message[3] = 0x80 | response_code;
        talk_send(talk, SERVER, 0, bytes_of(talk->scene, message, size, (double)size + extra));
    }
}

void dns_resolve(struct talk *talk, const char *name, const struct fog_address *address)
{
    uint8_t message[LONGEST_DNS];
    bool is_v4 = fog_address_is_v4(address);
    uint8_t type = is_v4 ? DNS_A : DNS_AAAA, length = is_v4 ? 4 : sizeof *address;
    uint8_t *end = message + send_query(talk, name, type, message);
    message[3] = 0x80;
    message[7] = 1;
    end = mempcpy(end, (uint8_t[]){0xc0, 12, 0, type, 0, 1, 0, 0, 0, 60, 0, length}, 12);
    end = mempcpy(end, address->bytes + sizeof *address - length, length);
    talk_send(talk, SERVER, 0, bytes_of(talk->scene, message, (size_t)(end - message), 0));
}

void add_random(struct scene *scene, struct fog_buffer *to, const char *alphabet, int count)
{
    for (int i = 0; i < count; i++) {
        fog_buffer_add_char(to, alphabet[whole(scene, 0, (int)strlen(alphabet) - 1)]);
    }
}

void add_word(struct scene *scene, struct fog_buffer *to)
{
    for (int syllables = whole(scene, 1, 4); syllables > 0; syllables--) {
        add_random(scene, to, "bcdfglmnprstvw", whole(scene, 1, 2));
        add_random(scene, to, "aeiou", 1);
    }
}
