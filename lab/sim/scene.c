#include "sim/scene.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

double between(struct scene *scene, double least, double most)
{
    return least + (most - least) * fog_random_unit(&scene->random);
}

double spread(struct scene *scene, double least, double most)
{
    return exp(between(scene, log(least), log(most)));
}

int whole(struct scene *scene, int least, int most)
{
    return least + (int)fog_random_below(&scene->random, (uint32_t)(most - least + 1));
}

bool chance(struct scene *scene, double probability)
{
    return fog_random_unit(&scene->random) < probability;
}

double sometimes(struct scene *scene, double most)
{
    return most * fmax(0, between(scene, -1, 1));
}

struct fog_address ipv6_twin(uint32_t number)
{
    struct fog_address address = fog_address_v4(number);
    bool is_private = fog_address_is_private(&address);
    address = (struct fog_address){{is_private ? 0xfd : 0x20, 1, 0, 0, number >> 24, number >> 16, number >> 8}};
    memcpy(address.bytes + 12, &(uint32_t){htonl(number)}, 4);
    return address;
}

static struct fog_address address_of(const struct scene *scene, uint32_t number)
{
    return scene->ipv6 ? ipv6_twin(number) : fog_address_v4(number);
}

struct host lan_host(const struct scene *scene, uint32_t number)
{
    uint32_t address = scene->lan + number / 254 * 256 + number % 254 + 1;
    return (struct host){address_of(scene, address), {{2, 0, address >> 24, address >> 16, address >> 8, address}}};
}

struct host any_lan_host(struct scene *scene)
{
    return lan_host(scene, whole(scene, 1, 253));
}

static struct host public_host(const struct scene *scene, uint64_t bits)
{
    uint32_t first_byte = 11 + (uint32_t)(bits >> 32) % 88;
    return (struct host){address_of(scene, first_byte << 24 | (bits & 0xffffff)), scene->router.mac};
}

struct host wan_host(struct scene *scene)
{
    return public_host(scene, fog_random_bits(&scene->random));
}

struct host any_host(struct scene *scene)
{
    return chance(scene, 0.6) ? any_lan_host(scene) : wan_host(scene);
}

struct host host_near(struct host base, uint32_t offset)
{
    uint32_t number = fog_address_low(&base.address) + offset;
    memcpy(base.address.bytes + 12, &(uint32_t){htonl(number)}, 4);
    if (fog_address_is_private(&base.address)) {
        memcpy(base.mac.bytes + 2, base.address.bytes + 12, 4);
    }
    return base;
}

struct fleet scattered_fleet(struct scene *scene)
{
    return (struct fleet){wan_host(scene), 0};
}

struct fleet any_fleet(struct scene *scene)
{
    if (chance(scene, 0.25)) {
        return scattered_fleet(scene);
    }
    struct host first = chance(scene, 0.7) ? lan_host(scene, whole(scene, 0, 40) + 254) : wan_host(scene);
    return (struct fleet){first, chance(scene, 0.6) ? 1 : (uint32_t)spread(scene, 2, 100)};
}

struct host fleet_host(const struct scene *scene, struct fleet fleet, uint32_t number)
{
    uint64_t bits = fog_hash(&fleet.first.address, sizeof fleet.first.address, number);
    return fleet.stride ? host_near(fleet.first, number * fleet.stride + bits % fleet.stride)
                        : public_host(scene, bits);
}

void scene_init(struct scene *scene, uint64_t seed, uint64_t number)
{
    *scene = (struct scene){.random = fog_random_start(seed, number)};
    scene->ipv6 = chance(scene, 0.1);
    scene->lan = chance(scene, 0.5) ? 0xc0a80000 : 0x0a000000 | (uint32_t)whole(scene, 0, 200) << 16;
    scene->bare_syns = chance(scene, 0.2);
    scene->router = lan_host(scene, 0);
    scene->attacker = any_host(scene);
    do {
        scene->victim = chance(scene, 0.8) ? any_lan_host(scene) : wan_host(scene);
    } while (fog_address_equal(&scene->victim.address, &scene->attacker.address));
}

void scene_free(struct scene *scene)
{
    free(scene->packets);
    fog_buffer_free(&scene->texts);
}

void scene_add(struct scene *scene, const struct sim_packet *packet)
{
    if (scene_has_room(scene) && !fog_address_equal(&packet->from.address, &packet->to.address)) {
        scene->packets = fog_grow(scene->packets, &scene->capacity, scene->count + 1, sizeof *packet);
        scene->packets[scene->count] = *packet;
        scene->packets[scene->count].serial = (uint32_t)scene->count;
        scene->count++;
    }
}

static int by_time(const void *a, const void *b)
{
    const struct sim_packet *x = a, *y = b;
    return x->time != y->time ? (x->time > y->time ? 1 : -1) : (x->serial > y->serial ? 1 : -1);
}

void scene_sort(struct scene *scene)
{
    if (scene->count) {
        qsort(scene->packets, scene->count, sizeof *scene->packets, by_time);
    }
}

double scene_end(const struct scene *scene)
{
    double end = 0;
    for (size_t i = 0; i < scene->count; i++) {
        end = FOG_MAX(end, scene->packets[i].time);
    }
    return end;
}

struct payload noise(struct scene *scene, double size)
{
    return (struct payload){.size = (uint32_t)size, .fill = (uint32_t)fog_random_bits(&scene->random) | 1};
}

struct payload bytes_of(struct scene *scene, const void *bytes, size_t count, double size)
{
    struct payload payload = {.size = FOG_MAX((uint32_t)size, count), .text_at = scene->texts.size, .text_size = count};
    fog_buffer_add(&scene->texts, bytes, count);
    return payload;
}

struct payload text(struct scene *scene, double size, const char *format, ...)
{
    char line[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    return bytes_of(scene, line, strlen(line), size);
}

struct payload framed(struct scene *scene, uint8_t lead, double size)
{
    struct payload payload = bytes_of(scene, &lead, 1, size);
    payload.fill = scene->zero_padding ? 0 : noise(scene, 0).fill;
    return payload;
}
