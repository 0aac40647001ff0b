/* A scene is simulated traffic on one made-up network.  Scenarios add packets in any order, and the scene plays them
 * back by time as Ethernet frames.  Nothing is ever sent.
 *
 * Scenarios draw every quantity from a wide range, and draw the same ranges for an attack and its benign twin wherever
 * the two do not really differ.  A model learns whatever else separates them, true or not. */
#pragma once

#include "base/buffer.h"
#include "base/random.h"
#include "traffic/packet.h"

struct host {
    struct fog_address address;
    struct fog_mac mac;
};

/* 'text' starts the payload, and the rest is random bytes from 'fill', or zeros if that is 0. */
struct payload {
    uint32_t size;
    uint32_t fill;
    uint32_t text_at; /* In the scene's texts. */
    uint16_t text_size;
};

enum part { BYSTANDER, BY_ATTACKER, BY_VICTIM };

struct sim_packet {
    double time;
    struct host from, to;
    uint16_t protocol;
    uint16_t port[2]; /* ICMP: type and code.  ARP: the operation. */
    uint16_t window;
    uint32_t sequence, acknowledged;
    uint32_t serial;
    struct payload payload;
    uint8_t flags;
    bool has_options;
    uint8_t part; /* enum part */
};

struct scene {
    struct fog_random random;
    bool ipv6;
    uint32_t lan; /* The first IPv4 address of the local network. */
    struct host router, attacker, victim;

    /* Small stacks send SYNs without options, and simple programs pad with zeros.  Neither proves an attack. */
    bool bare_syns, zero_padding;

    bool attacking;     /* What is added now is part of the attack. */
    bool distributed;   /* No single source of the attack stands out. */
    bool needs_answers; /* With one direction missing, nobody could tell this scene from its twin. */
    bool needs_content; /* Likewise with the payloads cut off. */

    struct sim_packet *packets;
    size_t count, capacity;
    struct fog_buffer texts;
};

/* Scenarios bound their length by this, and a scene takes no more than twice as many. */
enum { SCENE_PACKETS = 60000 };

void scene_init(struct scene *scene, uint64_t seed, uint64_t number);
void scene_free(struct scene *scene);
void scene_add(struct scene *scene, const struct sim_packet *packet);
void scene_sort(struct scene *scene);
/* The time of the last packet so far. */
double scene_end(const struct scene *scene);

static inline bool scene_has_room(const struct scene *scene)
{
    return scene->count < 2 * SCENE_PACKETS;
}

/* Random draws.  spread() is uniform in the logarithm, so it suits rates and sizes. */
double between(struct scene *scene, double least, double most);
double spread(struct scene *scene, double least, double most);
int whole(struct scene *scene, int least, int most);
bool chance(struct scene *scene, double probability);
/* Half the time 0, and otherwise up to 'most'. */
double sometimes(struct scene *scene, double most);
#define PICK(scene, ...) ((const int[]){__VA_ARGS__})[whole(scene, 0, FOG_COUNT(((const int[]){__VA_ARGS__})) - 1)]

/* The IPv6 address that stands for an IPv4 one: as local, and with the same neighbours. */
struct fog_address ipv6_twin(uint32_t number);
/* The local host with that number; from 254 on they spill into the next subnets. */
struct host lan_host(const struct scene *scene, uint32_t number);
struct host any_lan_host(struct scene *scene);
struct host wan_host(struct scene *scene);
struct host any_host(struct scene *scene);
/* The host 'offset' addresses above 'base'. */
struct host host_near(struct host base, uint32_t offset);

/* Hosts of one kind: local, in one provider's range, or anywhere.  The same number gives the same host. */
struct fleet {
    struct host first;
    uint32_t stride; /* 0 scatters them over the internet. */
};
struct fleet any_fleet(struct scene *scene);
struct fleet scattered_fleet(struct scene *scene);
struct host fleet_host(const struct scene *scene, struct fleet fleet, uint32_t number);

struct payload noise(struct scene *scene, double size);
struct payload bytes_of(struct scene *scene, const void *bytes, size_t count, double size);
struct payload text(struct scene *scene, double size, const char *format, ...) FOG_PRINTF(3, 4);
/* A binary message that starts with the same byte each time, as a real protocol's does. */
struct payload framed(struct scene *scene, uint8_t lead, double size);
#define NOTHING ((struct payload){0})
