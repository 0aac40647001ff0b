/* The rule for arp-spoof.  It states facts, so it needs no model: a MAC address pushes a claim that nobody asked for
 * to an address that is someone else's.  Address changes, failover, proxy ARP and hosts with several addresses or
 * interfaces also make MAC addresses change or multiply, but they either answer a question or announce once. */
#pragma once

#include "detect/offence.h"
#include "traffic/home.h"

struct fog_arp_watch;

/* 'home' must outlast it. */
struct fog_arp_watch *fog_arp_watch_new(struct fog_incidents *incidents, const struct fog_home *home, size_t budget);
void fog_arp_watch_free(struct fog_arp_watch *watch);

/* Takes every ARP packet, and the first packet of each side of other flows. */
void fog_arp_watch_packet(struct fog_arp_watch *watch, const struct fog_packet *packet);
/* Prefetches for that. */
void fog_arp_watch_expect(const struct fog_arp_watch *watch, const struct fog_packet *packet, enum fog_notice notice);
void fog_arp_watch_restart(struct fog_arp_watch *watch);

/* Sets 'is_router', and 'is_proven' if the attack came from the MAC address that alone has the attacker's address. */
void fog_arp_watch_judge(struct fog_arp_watch *watch, const struct fog_verdict *verdict, struct fog_offence *offence);
