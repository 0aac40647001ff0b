/* The warden's side of blocking: it checks each rule against its own list of spared addresses, passes it to nftables,
 * and tells the sensor what the firewall holds whenever that changes. */
#pragma once

#include <poll.h>

#include "sensor/warden/protocol.h"

enum { FOG_FIREWALL_WAITS = 2 };

struct fog_firewall;

/* '*config' is the warden's current one.  'changes' is the socket of that name. */
struct fog_firewall *fog_firewall_new(struct fog_config *const *config, int changes);
void fog_firewall_free(struct fog_firewall *firewall);

bool fog_firewall_guard(struct fog_firewall *firewall, struct fog_error *err);
bool fog_firewall_list(struct fog_firewall *firewall, struct fog_error *err);

void fog_firewall_waits(const struct fog_firewall *firewall, struct pollfd waits[FOG_FIREWALL_WAITS]);
/* After every wait, and at least every few seconds. */
void fog_firewall_run(struct fog_firewall *firewall);
