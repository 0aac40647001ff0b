/* The features of an ended flow: the columns that `flows` writes, and that a model of flow rows reads.  They describe
 * behaviour, so addresses, source ports and the time of day are not among them. */
#pragma once

#include "traffic/features.h"
#include "traffic/flow/detail.h"

/* Where each group of columns starts. */
enum fog_flow_feature {
    FOG_FEATURE_PROTOCOL,
    FOG_FEATURE_SERVICE,
    FOG_FEATURE_PORT,
    FOG_FEATURE_STATE,
    FOG_FEATURE_DURATION,
    FOG_FEATURE_PACKETS,
    FOG_FEATURE_BYTES = FOG_FEATURE_PACKETS + 2,
    FOG_FEATURE_PAYLOAD = FOG_FEATURE_BYTES + 2,
    FOG_FEATURE_PACKET_RATE = FOG_FEATURE_PAYLOAD + 2,
    FOG_FEATURE_BYTE_RATE,
    FOG_FEATURE_SIZES,
    FOG_FEATURE_GAPS = FOG_FEATURE_SIZES + 2 * 4,
    FOG_FEATURE_FLAGS = FOG_FEATURE_GAPS + 4,
    FOG_FEATURE_TURNS = FOG_FEATURE_FLAGS + 2 * 6,
    FOG_FEATURE_SAME_REPLIES,
    FOG_FEATURE_TO_GROUP,
    FOG_FEATURE_UNREACHABLE,
    FOG_FEATURE_TO_HOST,
    FOG_FEATURE_TO_SERVICE,
    FOG_FEATURE_FROM_CLIENT,
    FOG_FLOW_FEATURES
};

extern const struct fog_feature_column fog_flow_features[FOG_FLOW_FEATURES];

/* Each value is NaN where it is unknown, and otherwise finite and not negative. */
void fog_flow_row(const struct fog_flow *flow, const struct fog_flow_detail *detail, double row[FOG_FLOW_FEATURES]);
/* Words that follow the column's name and say why it is not exact for flows with 'lacks'; or NULL if it is. */
const char *fog_flow_feature_doubt(size_t column, unsigned lacks);
