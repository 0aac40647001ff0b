/* What is rare for one device may not have come up while it was learned, but with a fleet it has come up for others. */
#pragma once

#include "detect/devices/suspicion.h"

/* Whether devices like this one have long had the same peer and service, and have sent that many bytes in an hour. */
bool fog_siblings_do_likewise(const struct fog_inventory *inventory, const struct fog_contact *contact, float sent);
