#include "detect/devices/watch.h"

#include "base/hash.h"
#include "detect/devices/beacon.h"
#include "detect/devices/habits.h"
#include "detect/devices/held.h"
#include "detect/devices/novelty.h"
#include "detect/devices/uploads.h"
#include "traffic/flow/outcome.h"

/* Without profiles only new connections are calls, and by then they have shown their size. */
#define YOUNG (10 * FOG_SECOND)

enum { SUSPECT_MINUTES = 5, CALLS_SHARE = 3 /* One part in so many of the budget. */ };

struct fog_device_watch {
    const struct fog_home *home;
    struct fog_baseline *baseline;
    struct fog_held *held;
    bool keeps_profiles;
    uint32_t learning_minutes;
    struct fog_pool calls;
    struct fog_callers callers;
    struct fog_suspicion suspicion;
};

size_t fog_device_watch_capacity(size_t budget)
{
    return (budget - budget / CALLS_SHARE) / (fog_inventory_bytes_per_device() + sizeof(struct fog_profile));
}

struct fog_device_watch *fog_device_watch_new(struct fog_incidents *incidents, const struct fog_home *home,
                                              size_t budget)
{
    struct fog_device_watch *watch = fog_alloc(1, sizeof *watch);
    watch->home = home;
    watch->baseline = fog_baseline_new(fog_device_watch_capacity(budget), home);
    watch->held = fog_held_new(incidents);
    fog_calls_init(&watch->calls, budget / CALLS_SHARE);
    return watch;
}

void fog_device_watch_free(struct fog_device_watch *watch)
{
    if (watch) {
        fog_baseline_free(watch->baseline);
        fog_held_free(watch->held);
        fog_pool_free(&watch->calls);
        fog_buffer_free(&watch->suspicion.reasons);
        free(watch);
    }
}

void fog_device_watch_learn(struct fog_device_watch *watch, struct fog_baseline *baseline, int64_t learning_time)
{
    fog_baseline_free(watch->baseline);
    watch->baseline = baseline;
    watch->keeps_profiles = true;
    watch->learning_minutes = (uint32_t)FOG_MIN(learning_time / FOG_MINUTE, UINT32_MAX);
}

bool fog_device_watch_keeps_profiles(const struct fog_device_watch *watch)
{
    return watch->keeps_profiles;
}

struct fog_baseline *fog_device_watch_baseline(const struct fog_device_watch *watch)
{
    return watch->baseline;
}

static void note_answer(struct fog_device *server, const struct fog_flow *flow)
{
    bool is_service = flow->tuple.protocol == IPPROTO_TCP ? fog_flow_shows(flow, FOG_SIGN_SYN, FOG_SERVER)
                                                          : flow->service != FOG_SERVICE_OTHER;
    server->serves |= is_service ? 1U << flow->service : 0;
}

void fog_device_watch_packet(struct fog_device_watch *watch, const struct fog_flow *flow,
                             const struct fog_packet *packet, unsigned side)
{
    struct fog_inventory *inventory = watch->baseline->inventory;
    if (packet->kind == FOG_PACKET_PLAIN && packet->dns.networks[0]) {
        fog_lookups_add(&watch->baseline->lookups, &packet->dns);
        struct fog_device *asker = fog_inventory_at(inventory, &packet->tuple.address[FOG_DESTINATION]);
        if (asker && !asker->first_lookup) {
            asker->first_lookup = packet->time;
        }
    }
    if (fog_flow_has_first_packet(flow, side) || packet->kind == FOG_PACKET_NAMING) {
        struct fog_device *sender = fog_inventory_add_packet(inventory, packet);
        if (sender && side == FOG_SERVER) {
            note_answer(sender, flow);
        }
    }
}

/* A record has no first packets. */
static void note_ends_of_record(struct fog_inventory *inventory, const struct fog_flow *flow)
{
    for (unsigned side = FOG_CLIENT; side <= FOG_SERVER; side++) {
        struct fog_device *device =
            flow->packets[side] ? fog_inventory_add_address(inventory, &flow->tuple.address[side], flow->last) : NULL;
        if (device && side == FOG_SERVER) {
            note_answer(device, flow);
        }
    }
}

struct ends {
    struct fog_device *device[2]; /* The client and the server; NULL for one that is no known device. */
};

static struct ends ends_of(const struct fog_device_watch *watch, const struct fog_flow *flow)
{
    const struct fog_inventory *inventory = watch->baseline->inventory;
    return (struct ends){{fog_inventory_at(inventory, &flow->tuple.address[FOG_CLIENT]),
                          fog_inventory_at(inventory, &flow->tuple.address[FOG_SERVER])}};
}

static struct fog_contact contact_of(struct fog_device_watch *watch, const struct fog_flow *flow, struct ends ends,
                                     unsigned side)
{
    struct fog_device *neighbour = ends.device[!side];
    const struct fog_address *other = &flow->tuple.address[!side];
    bool is_local = neighbour || fog_home_is_local(watch->home, other);
    struct fog_contact contact = {
        .flow = flow,
        .side = side,
        .device = ends.device[side],
        .neighbour = neighbour,
        .use = fog_use_of(flow, side, is_local),
        .began = flow->first,
        .minute = fog_minute_of(flow->last),
    };
    if (is_local) {
        uint64_t id = neighbour ? neighbour->id : fog_hash(other, sizeof *other, 0);
        contact.peer = (uint32_t)id | 1U << 31;
    } else {
        contact.peer = fog_network_digest(other);
        contact.domain = fog_lookups_domain(&watch->baseline->lookups, contact.peer);
    }
    return contact;
}

/* Returns whether the flow belongs to a beacon. */
static bool follow_calls(struct fog_device_watch *watch, const struct fog_flow *flow)
{
    struct fog_baseline *baseline = watch->baseline;
    bool is_new_call;
    struct fog_calls *calls = fog_calls_add(&watch->calls, flow, &is_new_call);
    if (!calls || !is_new_call) {
        return calls && calls->signs;
    }
    if (!calls->domain) {
        calls->domain = fog_lookups_domain(&baseline->lookups, fog_network_digest(&flow->tuple.address[FOG_SERVER]));
    }
    struct fog_rhythm rhythm = fog_calls_rhythm(calls);
    if (rhythm.is_regular || calls->signs) {
        struct fog_contact contact = contact_of(watch, flow, ends_of(watch, flow), FOG_CLIENT);
        watch->suspicion.reasons.size = 0;
        if (fog_beacon_judge(baseline, &watch->callers, contact, calls, &rhythm, &watch->suspicion)) {
            fog_held_add(watch->held, "beacon", flow, &watch->suspicion);
        }
    }
    return calls->signs;
}

/* A client's attempts are its own doing.  A server has a part only in what it took up. */
static bool takes_part(const struct fog_flow *flow, unsigned side)
{
    return side == FOG_CLIENT || fog_flow_is_proven(flow) ||
           (flow->tuple.protocol != IPPROTO_TCP && !(flow->facts & FOG_FLOW_REFUSED) &&
            flow->service != FOG_SERVICE_OTHER);
}

static void follow_contact(struct fog_device_watch *watch, const struct fog_contact *contact)
{
    const struct fog_flow *flow = contact->flow;
    struct fog_profile *profile = contact->device->profile;
    bool is_outside = !(contact->use & FOG_USE_LOCAL);
    if (is_outside) {
        fog_uploads_add(contact);
    }
    struct fog_profile *other = contact->neighbour ? contact->neighbour->profile : NULL;
    if (fog_profile_is_suspect(profile, contact->side, contact->minute) ||
        (other && contact->side == FOG_SERVER && fog_profile_is_suspect(other, FOG_CLIENT, contact->minute))) {
        profile->now.hour_is_spoilt |= is_outside;
        return;
    }
    watch->suspicion.reasons.size = 0;
    if (profile->is_learned && ((is_outside && fog_uploads_judge(watch->baseline, contact, &watch->suspicion)) ||
                                fog_novelty_judge(watch->baseline, contact, &watch->suspicion))) {
        profile->now.hour_is_spoilt |= is_outside;
        fog_profile_forget(profile, contact, fog_minute_of(flow->first));
        fog_held_add(watch->held, "anomaly", flow, &watch->suspicion);
        return;
    }
    fog_profile_learn(profile, contact);
    bool is_whole_call =
        flow->tuple.protocol == IPPROTO_TCP ? fog_flow_change(flow, FOG_FLOW_FINISHED) > 0 : !flow->previous;
    if (is_whole_call && is_outside && contact->side == FOG_CLIENT && !fog_use_is_housekeeping(contact->use)) {
        uint32_t payload[] = {FOG_MIN(flow->payload[FOG_CLIENT], FOG_BULK),
                              FOG_MIN(flow->payload[FOG_SERVER], FOG_BULK)};
        fog_habits_learn(contact, payload, 0);
    }
}

static void follow_ends(struct fog_device_watch *watch, const struct fog_flow *flow)
{
    struct fog_inventory *inventory = watch->baseline->inventory;
    struct ends ends = ends_of(watch, flow);
    for (unsigned side = FOG_CLIENT; side <= FOG_SERVER; side++) {
        struct fog_device *device = ends.device[side];
        if (device && takes_part(flow, side)) {
            fog_inventory_see(inventory, device, flow->last);
            device->profile = device->profile ? device->profile : fog_alloc(1, sizeof *device->profile);
            fog_profile_pass_time(device->profile, fog_minute_of(flow->last), watch->learning_minutes);
            struct fog_contact contact = contact_of(watch, flow, ends, side);
            follow_contact(watch, &contact);
        }
    }
}

static void note_reach(struct fog_device_watch *watch, const struct fog_flow *flow)
{
    if (flow->news.payload[FOG_SERVER] && !fog_home_is_local(watch->home, &flow->tuple.address[FOG_SERVER])) {
        struct fog_device *client = fog_inventory_at(watch->baseline->inventory, &flow->tuple.address[FOG_CLIENT]);
        if (client) {
            client->reached_outside = flow->last;
        }
    }
}

static bool is_between_two_hosts(const struct fog_flow *flow)
{
    return flow->tuple.protocol != FOG_PROTOCOL_ARP && !fog_protocol_is_icmp(flow->tuple.protocol) &&
           !(flow->signs & FOG_SIGN_TO_GROUP) && !(flow->facts & (FOG_FLOW_UNSOLICITED | FOG_FLOW_STRAY));
}

static bool is_worth_following(const struct fog_device_watch *watch, const struct fog_flow *flow)
{
    return !(flow->signs & FOG_SIGN_CROWDED) &&
           (watch->keeps_profiles || flow->last - flow->first <= YOUNG || !flow->previous);
}

void fog_device_watch_expect(const struct fog_device_watch *watch, const struct fog_flow *flow,
                             const struct fog_packet *packet, enum fog_notice notice)
{
    const struct fog_inventory *inventory = watch->baseline->inventory;
    const struct fog_address *address = flow->tuple.address;
    if (packet) {
        fog_inventory_expect(inventory, &packet->tuple.address[FOG_SOURCE], notice);
        return;
    }
    if (!is_worth_following(watch, flow)) {
        return;
    }
    fog_inventory_expect(inventory, &address[FOG_CLIENT], notice);
    if (watch->keeps_profiles || flow->lacks) {
        fog_inventory_expect(inventory, &address[FOG_SERVER], notice);
    }
    if (fog_beacon_may_be(flow, watch->home)) {
        fog_calls_expect(&watch->calls, flow, notice);
        fog_lookups_expect(&watch->baseline->lookups, fog_network_digest(&address[FOG_SERVER]));
    }
}

void fog_device_watch_report(struct fog_device_watch *watch, const struct fog_flow *flow)
{
    if (!is_worth_following(watch, flow)) {
        return;
    }
    if (flow->lacks & FOG_LACKS_PACKETS && !flow->previous) {
        note_ends_of_record(watch->baseline->inventory, flow);
    }
    /* A flow that only times out has nothing new to say. */
    if (!is_between_two_hosts(flow) || !(flow->news.packets[FOG_CLIENT] || flow->news.packets[FOG_SERVER])) {
        return;
    }
    note_reach(watch, flow);
    bool is_beacon = fog_beacon_may_be(flow, watch->home) && follow_calls(watch, flow);
    if (watch->keeps_profiles && !is_beacon) {
        follow_ends(watch, flow);
    }
}

void fog_device_watch_advance(struct fog_device_watch *watch, int64_t now)
{
    fog_held_release(watch->held, watch->baseline->inventory, now);
}

void fog_device_watch_suspect(struct fog_device_watch *watch, const struct fog_incident *incident)
{
    if (!watch->keeps_profiles || incident->kind.is_of_habit) {
        return;
    }
    const struct fog_peers *parties[] = {&incident->attackers.busiest, &incident->victims.busiest};
    for (unsigned side = FOG_CLIENT; side <= FOG_SERVER; side++) {
        for (size_t i = 0; i < parties[side]->count; i++) {
            struct fog_device *device = fog_inventory_at(watch->baseline->inventory, &parties[side]->address[i]);
            if (device && device->profile) {
                fog_profile_suspect(device->profile, side, fog_minute_of(incident->first),
                                    fog_minute_of(incident->last) + SUSPECT_MINUTES);
            }
        }
    }
}

struct fog_device_label fog_device_watch_label(const struct fog_device_watch *watch,
                                               const struct fog_incident *incident)
{
    const struct fog_inventory *inventory = watch->baseline->inventory;
    const struct fog_address *address = incident->attackers.busiest.address;
    const struct fog_device *device = NULL;
    if (fog_mac_is_known(&incident->attacker_mac)) {
        device = fog_inventory_with_mac(inventory, &incident->attacker_mac);
    } else if (!incident->attackers.busiest.worn) { /* A crowd's addresses are likely forged. */
        device = fog_inventory_at(inventory, address);
    }
    if (!device) {
        address = incident->victims.busiest.address;
        device = incident->victims.busiest.count == 1 ? fog_inventory_at(inventory, address) : NULL;
    }
    struct fog_device_label label = {0};
    if (device) {
        label = (struct fog_device_label){true, *address, device->mac, ""};
        memcpy(label.name, device->name, sizeof label.name);
    }
    return label;
}
