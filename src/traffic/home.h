/* What the sensor knows of the network around it.  {0} suits a capture file: only the private ranges are local. */
#pragma once

#include <stddef.h>

#include "traffic/address.h"

enum { FOG_MOST_HOME = 64 };

struct fog_home {
    struct fog_prefix networks[FOG_MOST_HOME]; /* Local, beside the private ranges. */
    size_t n_networks;
    /* The sensor's own addresses.  Give them where it can see a packet twice, on its way in and on its way out: that
     * turns on traffic/twins. */
    struct fog_address own[FOG_MOST_HOME];
    size_t n_own;
};

static inline bool fog_home_is_local(const struct fog_home *home, const struct fog_address *address)
{
    for (size_t i = 0; i < home->n_networks; i++) {
        if (fog_prefix_holds(&home->networks[i], address)) {
            return true;
        }
    }
    return fog_address_is_private(address);
}
