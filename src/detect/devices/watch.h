/* Keeps the inventory, learns each device's profile, and gives the verdicts `anomaly` and `beacon`.
 *
 *   first packets, ARP, DHCP, DNS -> inventory, lookups
 *   flow reports -> contacts -+-> calls -> beacon ---+-> incidents
 *                             +-> novelty, uploads --+
 *                             +-> the profile, if nothing speaks against them
 */
#pragma once

#include "detect/devices/baseline.h"
#include "detect/incidents.h"

struct fog_device_watch;

/* It starts with an inventory and no profiles, which is enough for beacons that are suspect in themselves.  'home' must
 * outlast it. */
struct fog_device_watch *fog_device_watch_new(struct fog_incidents *incidents, const struct fog_home *home,
                                              size_t budget);
void fog_device_watch_free(struct fog_device_watch *watch);

/* How many devices, with their profiles, fit in 'budget'. */
size_t fog_device_watch_capacity(size_t budget);
/* Takes over 'baseline', and keeps profiles from now on.  A device is judged once it has been watched for that long. */
void fog_device_watch_learn(struct fog_device_watch *watch, struct fog_baseline *baseline, int64_t learning_time);
bool fog_device_watch_keeps_profiles(const struct fog_device_watch *watch);
struct fog_baseline *fog_device_watch_baseline(const struct fog_device_watch *watch);

/* Takes each side's first packet, and those that say more than their size. */
void fog_device_watch_packet(struct fog_device_watch *watch, const struct fog_flow *flow,
                             const struct fog_packet *packet, unsigned side);
void fog_device_watch_report(struct fog_device_watch *watch, const struct fog_flow *flow);
/* Prefetches for either. */
void fog_device_watch_expect(const struct fog_device_watch *watch, const struct fog_flow *flow,
                             const struct fog_packet *packet, enum fog_notice notice);
/* INT64_MAX gives the verdicts that are held back. */
void fog_device_watch_advance(struct fog_device_watch *watch, int64_t now);

/* Keeps the traffic of a confirmed incident out of the profiles. */
void fog_device_watch_suspect(struct fog_device_watch *watch, const struct fog_incident *incident);
/* The attacker if that is a local device, or else the victim if that is one. */
struct fog_device_label fog_device_watch_label(const struct fog_device_watch *watch,
                                               const struct fog_incident *incident);
