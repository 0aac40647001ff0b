/* The hard conditions under which an attack should still be caught. */
#include "base/clock.h"
#include "base/hash.h"
#include "corpus/trial.h"

enum { SLOWDOWN = 10, SOURCES = 20, BUSY_SCENES = 3 };

const char *const stress_names[] = {"none", "slow", "busy", "ipv6", "spread", NULL};

static const struct scenario *any_of(struct trial *trial, const struct scenario *table)
{
    size_t count = 0;
    while (table[count].name) {
        count++;
    }
    return &table[fog_random_below(&trial->random, count)];
}

/* The victim serves fleets and streams, and the attacker's address is a busy client, all at the same time. */
static void add_load(struct trial *trial, const struct fog_packet attack)
{
    const struct scenario *const tables[BUSY_SCENES] = {fleet_scenarios, stream_scenarios, client_scenarios};
    for (size_t i = 0; i < BUSY_SCENES; i++) {
        struct scene scene;
        scene_init(&scene, fog_random_bits(&trial->random), 0);
        scene.ipv6 = !fog_address_is_v4(&attack.tuple.address[FOG_SOURCE]);
        scene.lan = 0xac180000 + ((uint32_t)i << 16); /* Apart from the trial's own network. */
        scene.router = lan_host(&scene, 0);
        scene.attacker = (struct host){attack.tuple.address[FOG_SOURCE], attack.mac[FOG_SOURCE]};
        scene.victim = (struct host){attack.tuple.address[FOG_DESTINATION], attack.mac[FOG_DESTINATION]};
        any_of(trial, tables[i])->play(&scene);
        trial->needs_answers |= scene.needs_answers;
        trial_add_scene(trial, &scene, attack.time - 5 * FOG_SECOND);
        scene_free(&scene);
    }
    trial_sort(trial);
}

static void move_to_ipv6(struct fog_tuple *tuple)
{
    enum { ECHO = 8, ECHO_V6 = 128, UNREACHABLE = 3 };
    for (int end = FOG_SOURCE; end <= FOG_DESTINATION; end++) {
        if (fog_address_is_v4(&tuple->address[end])) {
            tuple->address[end] = ipv6_twin(fog_address_low(&tuple->address[end]));
        }
        uint16_t *type = &tuple->port[end];
        if (tuple->protocol == IPPROTO_ICMP) {
            *type = *type == ECHO ? ECHO_V6 : *type == 0 ? ECHO_V6 + 1 : *type == UNREACHABLE ? 1 : *type;
        }
    }
    tuple->protocol = tuple->protocol == IPPROTO_ICMP ? IPPROTO_ICMPV6 : tuple->protocol;
}

/* Each of the attack's flows gets one of the sources.  'attacker' is its end of 'tuple'. */
static void move_to_crowd(struct fog_tuple *tuple, int attacker)
{
    uint32_t ports = (uint32_t)tuple->port[attacker] << 16 | tuple->port[!attacker];
    uint64_t flow = fog_hash(&tuple->address[!attacker], sizeof(struct fog_address), ports);
    tuple->address[attacker] =
        host_near((struct host){tuple->address[attacker], {{0}}}, 1024 + flow % SOURCES * 7).address;
}

static void change_packet(struct trial_packet *item, enum stress stress, int64_t start)
{
    struct fog_packet *packet = &item->packet;
    bool quotes = packet->kind == FOG_PACKET_ERROR;
    if (stress == STRESS_SLOW) {
        packet->time = start + (packet->time - start) * SLOWDOWN;
    } else if (stress == STRESS_IPV6 && packet->kind != FOG_PACKET_ARP) {
        move_to_ipv6(&packet->tuple);
        if (quotes) {
            move_to_ipv6(&packet->error.quoted);
        }
    } else if (stress == STRESS_SPREAD && item->part == BY_VICTIM && quotes) {
        move_to_crowd(&packet->error.quoted, FOG_SOURCE);
        packet->tuple.address[FOG_DESTINATION] = packet->error.quoted.address[FOG_SOURCE];
    } else if (stress == STRESS_SPREAD && item->part != BYSTANDER) {
        move_to_crowd(&packet->tuple, item->part == BY_VICTIM);
    }
}

bool trial_stress(struct trial *trial, enum stress stress)
{
    const struct fog_packet *attack = trial_first_attack(trial);
    if (stress == STRESS_NONE || !attack) {
        return stress == STRESS_NONE;
    }
    bool is_of_one_device = trial_is(trial, "tunnel") || attack->kind == FOG_PACKET_ARP;
    if ((stress == STRESS_SPREAD && (is_of_one_device || trial->distributed)) ||
        (stress == STRESS_IPV6 && attack->kind == FOG_PACKET_ARP)) {
        return false;
    }
    if (stress == STRESS_BUSY) {
        add_load(trial, *attack);
        return true;
    }
    for (size_t i = trial->count; i-- > 0;) {
        change_packet(&trial->packets[i], stress, trial->packets[0].packet.time);
    }
    trial->distributed |= stress == STRESS_SPREAD;
    return true;
}
