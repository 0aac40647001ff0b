#include "detect/flow_columns.h"

#include "traffic/protocol.h"

static const struct {
    const char *name;
    enum fog_flow_feature feature;
    float most;
    const char *doubt; /* That holds for every source. */
} aliases[FOG_FLOW_COLUMNS - FOG_FLOW_FEATURES] = {
    {"protocol_type", FOG_FEATURE_PROTOCOL, INFINITY, NULL},
    {"flag", FOG_FEATURE_STATE, INFINITY, NULL},
    {"src_bytes", FOG_FEATURE_PAYLOAD + FOG_CLIENT, INFINITY, NULL},
    {"dst_bytes", FOG_FEATURE_PAYLOAD + FOG_SERVER, INFINITY, NULL},
    {"count", FOG_FEATURE_TO_HOST, 511, NULL},
    {"srv_count", FOG_FEATURE_TO_SERVICE, 511, "is approximated by protocol and port, where KDD goes by named service"},
};

void fog_flow_columns(struct fog_feature_column columns[FOG_FLOW_COLUMNS])
{
    memcpy(columns, fog_flow_features, sizeof fog_flow_features);
    for (size_t i = 0; i < FOG_COUNT(aliases); i++) {
        columns[FOG_FLOW_FEATURES + i] =
            (struct fog_feature_column){aliases[i].name, fog_flow_features[aliases[i].feature].categories};
    }
}

static size_t alias_named(const char *name)
{
    for (size_t i = 0; i < FOG_COUNT(aliases); i++) {
        if (strcmp(aliases[i].name, name) == 0) {
            return i;
        }
    }
    return FOG_NONE;
}

bool fog_model_reads_kdd(const struct fog_model *model)
{
    bool reads = false;
    for (size_t i = 0; i < model->n_inputs; i++) {
        reads |= alias_named(model->inputs[i].name) != FOG_NONE;
    }
    return reads;
}

bool fog_flow_column_values(const struct fog_flow *flow, const struct fog_flow_detail *detail, bool as_kdd,
                            float values[FOG_FLOW_COLUMNS])
{
    double row[FOG_FLOW_FEATURES];
    fog_flow_row(flow, detail, row);
    uint32_t protocol = flow->tuple.protocol == IPPROTO_ICMPV6 ? IPPROTO_ICMP : flow->tuple.protocol;
    if (as_kdd) {
        row[FOG_FEATURE_PROTOCOL] = fog_protocol_code(protocol);
        row[FOG_FEATURE_DURATION] = floor(row[FOG_FEATURE_DURATION]);
    }
    for (size_t i = 0; i < FOG_FLOW_FEATURES; i++) {
        values[i] = (float)row[i];
    }
    for (size_t i = 0; as_kdd && i < FOG_COUNT(aliases); i++) {
        float value = values[aliases[i].feature];
        values[FOG_FLOW_FEATURES + i] = value > aliases[i].most ? aliases[i].most : value;
    }
    return !as_kdd || ((protocol == IPPROTO_TCP || protocol == IPPROTO_UDP || protocol == IPPROTO_ICMP) &&
                       !(flow->signs & FOG_SIGN_TO_GROUP));
}

const char *fog_flow_column_doubt(const char *name, unsigned lacks)
{
    size_t alias = alias_named(name);
    if (alias != FOG_NONE) {
        const char *doubt = fog_flow_feature_doubt(aliases[alias].feature, lacks);
        return doubt ? doubt : aliases[alias].doubt;
    }
    size_t feature = 0;
    while (strcmp(fog_flow_features[feature].name, name) != 0) {
        feature++;
    }
    return fog_flow_feature_doubt(feature, lacks);
}
