/* The features of an ended flow: the columns that `flows` writes, and that a model of flow rows reads.  They describe
 * behaviour, so addresses, source ports and the time of day are not among them. */
#pragma once

#include "traffic/features.h"
#include "traffic/flow/detail.h"

enum {
    FOG_FLOW_FEATURES = 44
};

extern const struct fog_feature_column fog_flow_features[FOG_FLOW_FEATURES];

/* Each value is NaN where it is unknown, and otherwise finite and not negative. */
void fog_flow_row(const struct fog_flow *flow, const struct fog_flow_detail *detail, double row[FOG_FLOW_FEATURES]);
