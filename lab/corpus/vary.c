/* The variations of a trial.  Each is drawn without regard to the label, unless it would make the label untrue. */
#include "base/clock.h"
#include "corpus/trial.h"

void trial_mix(struct trial *trial)
{
    const struct fog_packet *attack = trial_first_attack(trial);
    if (!attack) {
        return;
    }
    struct scene scene;
    scene_init(&scene, fog_random_bits(&trial->random), 0);
    scene.ipv6 = !fog_address_is_v4(&attack->tuple.address[FOG_SOURCE]);
    scene.lan = 0xac1f0000; /* Apart from the capture's own network. */
    scene.router = lan_host(&scene, 0);
    struct host attacker = {attack->tuple.address[FOG_SOURCE], attack->mac[FOG_SOURCE]};
    struct host victim = {attack->tuple.address[FOG_DESTINATION], attack->mac[FOG_DESTINATION]};
    int64_t lead = (int64_t)(sometimes(&scene, 30) * FOG_SECOND), start = trial->packets[0].packet.time - lead;
    everyday_traffic(&scene, attacker, victim, fog_seconds(trial->packets[trial->count - 1].packet.time - start) + 1);
    trial_add_scene(trial, &scene, start);
    trial_sort(trial);
    scene_free(&scene);
}

void trial_retime(struct trial *trial)
{
    /* A scan is a scan at any speed.  Anything else changes its nature when it is far slower or faster. */
    double slowest = trial_is(trial, "scan") ? 100 : trial_is(trial, "flood") ? 1.2 : 3;
    double fastest = trial_is(trial, "benign") ? 0.6 : trial_is(trial, "slow-dos") ? 1 : 0.3;
    double stretch = fastest * pow(slowest / fastest, fog_random_unit(&trial->random));
    for (size_t i = trial->count; i-- > 1;) {
        int64_t start = trial->packets[0].packet.time, *time = &trial->packets[i].packet.time;
        *time = start + (int64_t)((double)(*time - start) * stretch);
    }
}

/* Which of the two fibres of a link would carry it. */
static int direction_of(const struct trial_packet *item)
{
    const struct fog_packet *packet = &item->packet;
    const struct fog_address *address = packet->tuple.address;
    if (item->part != BYSTANDER) {
        return item->part == BY_VICTIM;
    }
    if (packet->kind == FOG_PACKET_ARP) {
        return packet->role == FOG_ROLE_ANSWERS;
    }
    bool leaves = fog_address_is_private(&address[FOG_SOURCE]),
         enters = fog_address_is_private(&address[FOG_DESTINATION]);
    return leaves != enters ? enters : memcmp(&address[FOG_SOURCE], &address[FOG_DESTINATION], sizeof *address) > 0;
}

static void strip_content(struct fog_packet *packet)
{
    packet->content = (struct fog_content){0};
    if (packet->kind == FOG_PACKET_PLAIN && packet->tuple.protocol == IPPROTO_UDP) {
        packet->dns = (struct fog_dns){0};
        packet->role = FOG_ROLE_UNKNOWN;
    }
}

void trial_spoil(struct trial *trial)
{
    bool is_benign = trial_is(trial, "benign");
    int dropped =
        !trial->needs_answers && trial_happens(trial, 0.2) ? trial_happens(trial, is_benign ? 0.5 : 0.75) : -1;
    bool stripped = !trial->needs_content && trial_happens(trial, 0.15), mirrored = trial_happens(trial, 0.07);
    double loss = trial_happens(trial, 0.15) ? 0.05 * fog_random_unit(&trial->random) : 0;
    /* Without its start, an outage among a poller's own devices is a sweep. */
    bool may_start_late = !trial_is(trial, "slow-dos") && !(is_benign && trial->needs_answers);
    size_t first = may_start_late && trial_happens(trial, 0.2) ? fog_random_below(&trial->random, trial->count / 2) : 0;
    size_t left = trial->count - first;
    size_t end =
        first +
        (trial_happens(trial, 0.3) ? (size_t)((double)left * pow(0.05, fog_random_unit(&trial->random))) : left);

    struct trial whole = *trial;
    trial->packets = NULL;
    trial->count = trial->capacity = 0;
    trial->attacker_hidden = dropped == 0;
    for (size_t i = first; i < end; i++) {
        struct trial_packet *item = &whole.packets[i];
        if (stripped) {
            strip_content(&item->packet);
        }
        if (direction_of(item) == dropped || (loss && trial_happens(trial, loss))) {
            continue;
        }
        for (int copy = 0; copy <= mirrored; copy++) {
            trial_add(trial, &item->packet, item->part);
            item->packet.time += 20 * FOG_MICROSECOND;
        }
    }
    if (mirrored && trial->count) {
        trial_sort(trial);
    }
    trial_free(&whole);
}
