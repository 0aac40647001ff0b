#include "detect/arp_watch.h"

#include "base/hash.h"
#include "detect/neighbours.h"
#include "traffic/activity/history.h"

#define ANSWER_TIME (5 * FOG_SECOND) /* For a reply to count as asked for. */
#define CAMPAIGN_GAP FOG_MINUTE      /* A forger has to repeat itself before caches expire. */
#define SAME_BURST (FOG_SECOND / 2)  /* Announcements come in bursts, which count as one. */
#define REPEAT_TIME (30 * FOG_SECOND)
#define STILL_OWNED (10 * FOG_MINUTE) /* After this an address may have been leased to another. */

enum { QUESTIONS = 4096 };

struct fog_arp_watch {
    struct fog_neighbours neighbours;
    struct fog_incidents *incidents;
    const struct fog_home *home;
    struct fog_sightings sightings;
    struct question {
        uint64_t hash;
        int64_t open_until;
    } questions[QUESTIONS];
};

struct fog_arp_watch *fog_arp_watch_new(struct fog_incidents *incidents, const struct fog_home *home, size_t budget)
{
    struct fog_arp_watch *watch = fog_alloc(1, sizeof *watch);
    fog_neighbours_init(&watch->neighbours, budget);
    watch->incidents = incidents;
    watch->home = home;
    return watch;
}

void fog_arp_watch_free(struct fog_arp_watch *watch)
{
    if (watch) {
        fog_pool_free(&watch->neighbours.pool);
        free(watch);
    }
}

void fog_arp_watch_restart(struct fog_arp_watch *watch)
{
    fog_pool_clear(&watch->neighbours.pool);
}

static void blame(struct fog_arp_watch *watch, struct fog_neighbour *claimed, struct fog_claim *claim,
                  const struct fog_neighbour *told, const char *evidence)
{
    const struct fog_address *address = &claimed->key.address;
    const struct fog_owner *own = fog_neighbours_other_address(&watch->neighbours, &claim->mac, address);
    const struct fog_claim *rival = fog_neighbour_rival(claimed, claim);
    char text[FOG_ADDRESS_TEXT];
    struct fog_buffer reasons = {0};
    fog_buffer_printf(&reasons, "claimed to be %s", fog_address_text(address, text));
    if (rival->last) {
        fog_buffer_printf(&reasons, ", which is at %s", fog_mac_text(&rival->mac, text));
    }
    fog_buffer_printf(&reasons, "\n%s\n", evidence);

    struct fog_verdict verdict = {
        .kind = "arp-spoof",
        .probability = 0.99F,
        .witness = FOG_WITNESS_ARP,
        .attacker_mac = claim->mac,
        .destination = {.protocol = FOG_PROTOCOL_ARP},
        .network = claimed->key.network,
        .tally = claim->unreported,
        .reasons = fog_buffer_text(&reasons),
        .told_rank = claim->blamed ? -1 : 0, /* The first reasons stand. */
    };
    fog_party_add(&verdict.attackers, own ? &own->address : address, own ? 2 : 1);
    fog_party_add(&verdict.victims, address, 1);
    if (told) {
        fog_party_add(&verdict.victims, &told->key.address, 2);
    }
    fog_incidents_add(watch->incidents, &verdict);
    fog_buffer_free(&reasons);
    claim->blamed = true;
    claim->unreported = (struct fog_tally){0};
}

/* What shows that 'claim' is forged, or NULL.  'listener' says that the host it was sent to is in the capture, so a
 * question from it would have been seen. */
static const char *proof_against(struct fog_arp_watch *watch, struct fog_neighbour *claimed,
                                 const struct fog_claim *claim, struct fog_neighbour *told, bool listener)
{
    const struct fog_claim *rival = fog_neighbour_rival(claimed, claim);
    bool contested = rival->last && claim->campaign_start - rival->last < STILL_OWNED;
    /* Tools put the true binding back as they quit, two interfaces of one host both answer a question that the capture
     * missed, and an owner defends its address. */
    bool came_first = claim->first < rival->first;
    bool is_excused = rival->pushes ? came_first || 2 * rival->pushes >= claim->pushes : came_first && !claim->pushes;
    if (contested && (rival->blamed || is_excused)) {
        return NULL;
    }
    const struct fog_owner *own = fog_neighbours_other_address(&watch->neighbours, &claim->mac, &claimed->key.address);
    bool has_own = own && own->by_arp;
    const struct fog_claim *reverse = fog_neighbour_claim(told, &claim->mac);
    if (reverse && FOG_MIN(claim->pushes, reverse->pushes) >= 3) {
        return "told two hosts again and again that it is the other, which puts it between them";
    }
    if (contested && rival->by_arp && rival->last > claim->campaign_start + SAME_BURST &&
        claim->pushes + claim->shouts >= 3) {
        return "kept claiming it while the owner was still answering for it";
    }
    if (listener && claim->pushes >= (!contested ? (has_own ? 6 : UINT16_MAX) : has_own && rival->by_arp ? 2 : 3)) {
        return "sent ARP replies that nobody had asked for";
    }
    return contested && (rival->by_arp || has_own) && claim->shouts >= 8 ? "kept announcing it to the whole network"
                                                                         : NULL;
}

/* Notes a request, or says whether a reply answers one. */
static bool is_asked_for(struct fog_arp_watch *watch, const struct fog_packet *packet)
{
    bool asks = packet->role == FOG_ROLE_ASKS;
    const struct fog_address *address = packet->tuple.address;
    uint64_t hash = fog_hash(&address[asks], sizeof *address, fog_hash(&address[!asks], sizeof *address, 0));
    struct question *question = &watch->questions[hash % QUESTIONS];
    if (asks) {
        *question = (struct question){hash, packet->time + ANSWER_TIME};
        return false;
    }
    if (question->hash != hash || packet->time > question->open_until) {
        return false;
    }
    question->open_until = FOG_MIN(question->open_until, packet->time + SAME_BURST);
    return true;
}

static void count_unasked(struct fog_claim *claim, const struct fog_packet *packet, bool to_all)
{
    int64_t pause = packet->time - claim->last_unasked;
    if (pause > CAMPAIGN_GAP) {
        claim->pushes = claim->shouts = 0;
        claim->campaign_start = packet->time;
        claim->unreported = (struct fog_tally){0};
    }
    if (to_all && pause < SAME_BURST) {
        return;
    }
    uint16_t *count = to_all ? &claim->shouts : &claim->pushes;
    *count += *count < UINT16_MAX - 1;
    claim->last_unasked = packet->time;
}

static void add_arp(struct fog_arp_watch *watch, const struct fog_packet *packet, uint32_t network)
{
    const struct fog_address *address = packet->tuple.address;
    const struct fog_mac *mac = &packet->arp.sender, *to = &packet->mac[FOG_DESTINATION];
    bool asked = is_asked_for(watch, packet);
    if (!fog_address_low(&address[FOG_SOURCE]) || !fog_mac_is_known(mac)) {
        return; /* A probe for a free address claims nothing. */
    }
    bool gratuitous = fog_address_equal(&address[FOG_SOURCE], &address[FOG_DESTINATION]);
    bool to_all = fog_mac_is_known(to) ? fog_mac_is_group(to) : gratuitous || packet->role == FOG_ROLE_ASKS;
    bool unasked = gratuitous || (packet->role == FOG_ROLE_ANSWERS && !asked);
    struct fog_neighbour *told =
        to_all || gratuitous ? NULL : fog_neighbours_find(&watch->neighbours, &address[FOG_DESTINATION], network, true);
    struct fog_neighbour *claimed = fog_neighbours_find(&watch->neighbours, &address[FOG_SOURCE], network, true);
    struct fog_claim *claim = fog_neighbour_note_claim(claimed, mac, packet->time);
    claim->by_arp = true;
    claim->announced |= to_all;
    if (unasked) {
        count_unasked(claim, packet, to_all);
    } else if (to_all || asked) {
        fog_neighbours_note_owner(&watch->neighbours, mac, &address[FOG_SOURCE], true);
    }
    if (to_all && !unasked) {
        return;
    }
    if (told && packet->role == FOG_ROLE_ANSWERS) {
        fog_pool_favour(&watch->neighbours.pool, &told->slot);
        fog_pool_favour(&watch->neighbours.pool, &claimed->slot);
    }

    fog_tally_add(&claim->unreported, &(struct fog_tally){packet->time, claim->last, claim->pushes + claim->shouts == 1,
                                                          1, packet->on_wire});
    if (told && !asked && !claim->announced) {
        told->whisperer = *mac;
        told->whispered = address[FOG_SOURCE];
        told->whispered_at = packet->time;
    }
    const struct fog_claim *listener = fog_neighbour_claim(told, to);
    const char *proof = unasked ? proof_against(watch, claimed, claim, told, listener) : NULL;
    if (proof || (claim->blamed && unasked)) {
        blame(watch, claimed, claim, told, proof ? proof : "went on claiming it");
    }
}

/* IP packets show who had an address before any ARP was captured, and whether a forgery worked. */
static void add_ip(struct fog_arp_watch *watch, const struct fog_packet *packet, uint32_t network)
{
    const struct fog_address *address = packet->tuple.address;
    const struct fog_mac *from = &packet->mac[FOG_SOURCE], *to = &packet->mac[FOG_DESTINATION];
    struct fog_neighbour *sender = fog_neighbours_find(&watch->neighbours, &address[FOG_SOURCE], network,
                                                       fog_home_is_local(watch->home, &address[FOG_SOURCE]));
    if (!sender) {
        return;
    }
    if (!sender->claims[0].last) {
        fog_neighbour_note_claim(sender, from, packet->time);
        fog_neighbours_note_owner(&watch->neighbours, from, &address[FOG_SOURCE], false);
    }
    struct fog_claim *claim = fog_neighbour_claim(sender, from);
    if (!claim || claim->blamed) {
        return; /* It was passed on by a router, or by the forger. */
    }
    claim->last = claim->by_arp && fog_neighbour_rival(sender, claim)->last ? claim->last : FOG_MAX(packet->time, 1);
    if (fog_home_is_local(watch->home, &address[FOG_DESTINATION]) || !fog_mac_is_of_one_host(to)) {
        return;
    }
    bool diverted = fog_mac_is_known(&sender->router) && !fog_mac_equal(&sender->router, to) &&
                    fog_mac_equal(&sender->whisperer, to) && packet->time - sender->whispered_at < STILL_OWNED &&
                    !fog_address_equal(&sender->whispered, &address[FOG_DESTINATION]);
    struct fog_neighbour *claimed =
        diverted ? fog_neighbours_find(&watch->neighbours, &sender->whispered, network, false) : NULL;
    struct fog_claim *forged = fog_neighbour_claim(claimed, to);
    if (claimed && forged && !forged->blamed && !forged->announced && !fog_neighbour_rival(claimed, forged)->blamed &&
        forged->unreported.last) {
        blame(watch, claimed, forged, sender, "the victim then sent its traffic for the internet to it");
    }
    sender->router = *to;
    struct fog_owner *router = fog_neighbours_owner(&watch->neighbours, to);
    if (router && !diverted) {
        router->routes = true;
    }
}

/* Most flows of a host say what its last one did, and to look this up is much quicker than to find the host. */
static uint64_t sighting_of(const struct fog_arp_watch *watch, const struct fog_packet *packet, uint32_t network)
{
    uint64_t facts[4] = {fog_address_low(&packet->tuple.address[FOG_SOURCE]) | (uint64_t)network << 32,
                         packet->time / REPEAT_TIME * 2 +
                             fog_home_is_local(watch->home, &packet->tuple.address[FOG_DESTINATION])};
    memcpy(facts + 2, packet->mac, sizeof packet->mac);
    return fog_hash(facts, sizeof facts, 0);
}

void fog_arp_watch_packet(struct fog_arp_watch *watch, const struct fog_packet *packet)
{
    uint32_t network = fog_tuple_network(&packet->tuple);
    if (packet->kind == FOG_PACKET_ARP) {
        add_arp(watch, packet, network);
    } else if (fog_address_is_v4(&packet->tuple.address[FOG_SOURCE]) && fog_mac_is_known(&packet->mac[FOG_SOURCE]) &&
               !fog_sightings_repeat(&watch->sightings, sighting_of(watch, packet, network))) {
        add_ip(watch, packet, network);
    }
}

void fog_arp_watch_expect(const struct fog_arp_watch *watch, const struct fog_packet *packet, enum fog_notice notice)
{
    uint32_t network = fog_tuple_network(&packet->tuple);
    fog_neighbours_expect(&watch->neighbours, &packet->tuple.address[FOG_SOURCE], network, notice);
    if (notice == FOG_FIRST_NOTICE && packet->kind != FOG_PACKET_ARP) {
        fog_sightings_prefetch(&watch->sightings, sighting_of(watch, packet, network));
    }
}

void fog_arp_watch_judge(struct fog_arp_watch *watch, const struct fog_verdict *verdict, struct fog_offence *offence)
{
    struct fog_neighbour *attacker =
        fog_neighbours_find(&watch->neighbours, &offence->attacker, verdict->network, false);
    const struct fog_claim *claim = fog_neighbour_claim(attacker, &verdict->proof.mac);
    if (!claim || !claim->by_arp) {
        return;
    }
    /* A MAC address that answers for several addresses may be a proxy for hosts behind it. */
    const struct fog_owner *owner = fog_neighbours_owner(&watch->neighbours, &claim->mac);
    offence->is_router = owner && owner->routes;
    offence->is_proven |= !offence->is_router && !verdict->proof.many_macs &&
                          !fog_neighbour_rival(attacker, claim)->by_arp &&
                          !fog_neighbours_other_address(&watch->neighbours, &claim->mac, &offence->attacker);
}
