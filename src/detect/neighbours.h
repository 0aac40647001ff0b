/* Who has which address on the local networks, as far as ARP and the first packets of flows show it. */
#pragma once

#include "traffic/activity/subject.h"

/* A MAC address that has used an IP address. */
struct fog_claim {
    struct fog_mac mac;
    bool by_arp, announced, blamed;
    uint16_t pushes; /* Unasked replies to one host, in this campaign. */
    uint16_t shouts; /* Bursts of unasked announcements to all. */
    int64_t first, last;
    int64_t campaign_start, last_unasked;
    struct fog_tally unreported;
};

struct fog_neighbour_key {
    struct fog_address address;
    uint32_t network;
};

struct fog_neighbour {
    struct fog_slot slot;
    struct fog_neighbour_key key;
    struct fog_claim claims[2];
    struct fog_mac router; /* Where it sends its traffic for the internet. */
    /* The last MAC address to tell it, unasked and in private, that it has some address. */
    struct fog_mac whisperer;
    struct fog_address whispered;
    int64_t whispered_at;
};

/* What is known of a MAC address. */
struct fog_owner {
    struct fog_mac mac;
    struct fog_address address; /* The first that it was seen to use in good faith. */
    bool by_arp;                /* Otherwise it may only have routed a packet from there. */
    bool routes;                /* Others send it their traffic for the internet. */
};

struct fog_neighbours {
    struct fog_pool pool;
    struct fog_owner owners[4096];
};

void fog_neighbours_init(struct fog_neighbours *neighbours, size_t budget);
/* NULL if it is unknown and not to be created.  The table forgets those that it has heard of least recently. */
struct fog_neighbour *fog_neighbours_find(struct fog_neighbours *neighbours, const struct fog_address *address,
                                          uint32_t network, bool create);
void fog_neighbours_expect(const struct fog_neighbours *neighbours, const struct fog_address *address, uint32_t network,
                           enum fog_notice notice);

/* NULL if 'neighbour' is, or if 'mac' has not claimed it. */
struct fog_claim *fog_neighbour_claim(struct fog_neighbour *neighbour, const struct fog_mac *mac);
struct fog_claim *fog_neighbour_note_claim(struct fog_neighbour *neighbour, const struct fog_mac *mac, int64_t time);
/* The other claim, whose 'last' is 0 if there is none. */
struct fog_claim *fog_neighbour_rival(struct fog_neighbour *neighbour, const struct fog_claim *claim);

/* NULL if it is unknown. */
struct fog_owner *fog_neighbours_owner(struct fog_neighbours *neighbours, const struct fog_mac *mac);
void fog_neighbours_note_owner(struct fog_neighbours *neighbours, const struct fog_mac *mac,
                               const struct fog_address *address, bool by_arp);
/* As fog_neighbours_owner(), but NULL too if the address that 'mac' is known by is 'claimed'. */
const struct fog_owner *fog_neighbours_other_address(struct fog_neighbours *neighbours, const struct fog_mac *mac,
                                                     const struct fog_address *claimed);
