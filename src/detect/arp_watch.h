/* The rule for arp-spoof.  It states facts, so it needs no model: a MAC address pushes a claim that nobody asked for
 * to an address that is someone else's.  Address changes, failover, proxy ARP and hosts with several addresses or
 * interfaces also make MAC addresses change or multiply, but they either answer a question or announce once. */
#pragma once

#include "detect/incidents.h"

struct fog_arp_watch;

struct fog_arp_watch *fog_arp_watch_new(struct fog_incidents *incidents);
void fog_arp_watch_free(struct fog_arp_watch *watch);

/* Takes every ARP packet, and the first packet of each side of other flows. */
void fog_arp_watch_packet(struct fog_arp_watch *watch, const struct fog_packet *packet);
void fog_arp_watch_restart(struct fog_arp_watch *watch);
