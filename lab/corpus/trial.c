#include "corpus/trial.h"

#include "sim/render.h"
#include "traffic/packet_stream.h"

enum { SNAP = 256, MOST_BLOCKS = 16 };

void trial_add(struct trial *trial, const struct fog_packet *packet, enum part part)
{
    trial->packets = fog_grow(trial->packets, &trial->capacity, trial->count + 1, sizeof *trial->packets);
    trial->packets[trial->count] = (struct trial_packet){*packet, (uint32_t)trial->count, part};
    trial->count++;
}

void trial_add_scene(struct trial *trial, struct scene *scene, int64_t start)
{
    struct fog_decoder *decoder = fog_decoder_new();
    int64_t shift = 0;
    scene_sort(scene);
    for (size_t i = 0; i < scene->count; i++) {
        uint8_t bytes[LONGEST_FRAME];
        struct fog_packet packets[FOG_DECODER_BURST];
        struct fog_link_frame frame = render_frame(scene, &scene->packets[i], SNAP, bytes);
        shift = i == 0 && start ? start - frame.time : shift;
        frame.time += shift;
        if (fog_decoder_push(decoder, &frame, packets)) {
            trial_add(trial, packets, scene->packets[i].part);
        }
    }
    fog_decoder_free(decoder);
}

void trial_from_scene(struct trial *trial, uint64_t seed, size_t number)
{
    const struct scenario *scenario = scenario_for(number);
    struct scene scene;
    scene_init(&scene, seed, number);
    scenario_play(scenario, &scene);
    *trial = (struct trial){
        .name = scenario->name,
        .source = "simulated",
        .kind = scenario->kind,
        .random = scene.random,
        .distributed = scene.distributed,
        .needs_answers = scene.needs_answers,
        .needs_content = scene.needs_content,
    };
    trial_add_scene(trial, &scene, 0);
    scene_free(&scene);
}

/* Addresses and CIDR blocks.  "many" is any address, and "-" or a MAC address is none. */
struct blocks {
    struct fog_prefix prefixes[MOST_BLOCKS];
    size_t count;
};

static struct blocks parse_blocks(const char *list)
{
    struct blocks blocks = {.count = strcmp(list, "many") == 0};
    char *copy = fog_strdup(list), *rest = copy;
    for (char *item; blocks.count < MOST_BLOCKS && (item = strsep(&rest, ","));) {
        blocks.count += strcmp(item, "many") != 0 && fog_prefix_parse(item, &blocks.prefixes[blocks.count]);
    }
    free(copy);
    return blocks;
}

static bool blocks_hold(const struct blocks *blocks, const struct fog_address *address)
{
    for (size_t i = 0; i < blocks->count; i++) {
        if (fog_prefix_holds(&blocks->prefixes[i], address)) {
            return true;
        }
    }
    return false;
}

static enum part part_of(const struct blocks *attackers, const struct blocks *victims, const struct fog_packet *packet)
{
    for (int side = FOG_SOURCE; side <= FOG_DESTINATION; side++) {
        if (blocks_hold(attackers, &packet->tuple.address[side]) &&
            blocks_hold(victims, &packet->tuple.address[!side])) {
            return BY_ATTACKER + side;
        }
    }
    return BYSTANDER;
}

/* A victim of many also has its usual visitors.  The flood is in the protocol that has the most bytes. */
static void excuse_other_protocols(struct trial *trial)
{
    uint64_t bytes[FOG_PROTOCOL_ARP + 1] = {0};
    uint32_t largest = 0;
    for (const struct trial_packet *item = trial->packets; item < trial->packets + trial->count; item++) {
        uint32_t protocol = item->packet.tuple.protocol;
        bytes[protocol] += item->part == BY_ATTACKER ? item->packet.on_wire : 0;
        largest = bytes[protocol] > bytes[largest] ? protocol : largest;
    }
    for (struct trial_packet *item = trial->packets; item < trial->packets + trial->count; item++) {
        item->part = item->packet.tuple.protocol == largest ? item->part : BYSTANDER;
    }
}

bool trial_from_capture(struct trial *trial, const struct capture *capture, struct fog_error *err)
{
    *trial = (struct trial){
        .name = capture->path,
        .source = capture->source,
        .kind = capture->kind,
        .distributed = strcmp(capture->attackers, "many") == 0,
    };
    struct blocks attackers = parse_blocks(capture->attackers), victims = parse_blocks(capture->victims);
    struct fog_packet_stream *stream = fog_packet_stream_open(&trial->name, 1, NULL, 1, err);
    const struct fog_packet *packets;
    size_t count = 1;
    while (stream && count && fog_packet_stream_next(stream, &packets, &count, err)) {
        for (size_t i = 0; i < count; i++) {
            trial_add(trial, &packets[i], part_of(&attackers, &victims, &packets[i]));
        }
    }
    fog_packet_stream_close(stream);
    if (trial->distributed) {
        excuse_other_protocols(trial);
    }
    return count == 0;
}

void trial_copy(struct trial *trial, const struct trial *original)
{
    *trial = *original;
    trial->capacity = trial->count;
    trial->packets = fog_resize(NULL, trial->count, sizeof *trial->packets);
    memcpy(trial->packets, original->packets, trial->count * sizeof *trial->packets);
}

void trial_free(struct trial *trial)
{
    free(trial->packets);
    free(trial->records);
}

static int by_time(const void *a, const void *b)
{
    const struct trial_packet *x = a, *y = b;
    return x->packet.time != y->packet.time ? (x->packet.time > y->packet.time ? 1 : -1)
                                            : (x->order > y->order ? 1 : -1);
}

void trial_sort(struct trial *trial)
{
    qsort(trial->packets, trial->count, sizeof *trial->packets, by_time);
}

const struct fog_packet *trial_first_attack(const struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        if (trial->packets[i].part == BY_ATTACKER) {
            return &trial->packets[i].packet;
        }
    }
    return NULL;
}
