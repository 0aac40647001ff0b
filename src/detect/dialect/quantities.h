/* What the public datasets say of a flow, in their own units, as far as the sensor can compute it.  The first
 * quantities are the features of traffic/flow_row.  A pair is the client's and then the server's. */
#pragma once

#include "traffic/flow_row.h"

enum fog_quantity {
    FOG_PROTOCOL_NUMBER = FOG_FLOW_FEATURES,
    FOG_PLAIN_PROTOCOL,
    FOG_IS_LAND, /* From an address and port to the same. */
    FOG_ALL_PACKETS,
    FOG_ALL_BYTES,
    FOG_IP_BYTES,
    FOG_MEAN_IP_SIZE = FOG_IP_BYTES + 2,
    FOG_LEAST_IP_SIZE = FOG_MEAN_IP_SIZE + 2,
    FOG_MOST_IP_SIZE,
    FOG_ALL_FLAGS,
    FOG_SIDE_FLAGS,

    FOG_KDD_DURATION = FOG_SIDE_FLAGS + 2,
    FOG_KDD_SERVICE,
    FOG_KDD_COUNT,
    FOG_KDD_SERVICE_COUNT,

    FOG_ZEEK_SERVICE,

    FOG_ARGUS_STATE,
    FOG_ARGUS_RATE, /* Argus counts gaps and not packets. */
    FOG_ARGUS_SIDE_RATE,
    FOG_ARGUS_LOAD = FOG_ARGUS_SIDE_RATE + 2, /* Bits a second. */

    FOG_CIC_DURATION = FOG_ARGUS_LOAD + 2, /* CICFlowMeter's times are microseconds. */
    FOG_CIC_GAPS,                          /* Least, most, mean and deviation. */
    FOG_CIC_PAYLOAD = FOG_CIC_GAPS + 4,    /* With Ethernet's padding, as in the published tables. */
    FOG_CIC_MEAN_PAYLOAD = FOG_CIC_PAYLOAD + 2,
    FOG_CIC_SIDE_RATE = FOG_CIC_MEAN_PAYLOAD + 2,
    FOG_CIC_PAYLOAD_RATE = FOG_CIC_SIDE_RATE + 2,
    FOG_CIC_DOWN_UP,
    FOG_N_QUANTITIES
};

/* Fills those after the features, which 'values' must hold already. */
void fog_quantities_derive(const struct fog_flow *flow, double values[FOG_N_QUANTITIES]);
/* The texts of its codes, or NULL for a number. */
const char *const *fog_quantity_categories(unsigned quantity);
/* As fog_flow_feature_doubt(). */
const char *fog_quantity_doubt(unsigned quantity, unsigned lacks);
