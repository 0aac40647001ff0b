#include <math.h>

#include "base/digits.h"
#include "traffic/export/community_id.h"
#include "traffic/export/record.h"
#include "traffic/export/times.h"
#include "traffic/flow_row.h"

enum { LONGEST_LINE = 512 + FOG_FLOW_FEATURES * FOG_DIGITS_ROOM };

void fog_export_csv_header(struct fog_buffer *out)
{
    fog_buffer_add_text(out, "start,end,src_ip,src_port,dest_ip,vlan,network,community_id");
    for (size_t i = 0; i < FOG_FLOW_FEATURES; i++) {
        fog_buffer_printf(out, ",%s", fog_flow_features[i].name);
    }
}

static char *write_address(char *to, const struct fog_address *address)
{
    return to + strlen(fog_address_text(address, to));
}

static char *write_identifiers(char *to, const struct fog_flow *flow, uint16_t community_seed)
{
    const struct fog_tuple *tuple = &flow->tuple;
    to = fog_export_time(to, flow->first);
    *to++ = ',';
    to = fog_export_time(to, flow->last);
    *to++ = ',';
    to = write_address(to, &tuple->address[FOG_CLIENT]);
    *to++ = ',';
    if (tuple->protocol != FOG_PROTOCOL_ARP) {
        to = fog_digits(to, tuple->port[FOG_CLIENT]);
    }
    *to++ = ',';
    to = write_address(to, &tuple->address[FOG_SERVER]);
    *to++ = ',';
    if (tuple->vlan[0]) {
        to = fog_digits(to, tuple->vlan[0]);
    }
    if (tuple->vlan[1]) {
        to = fog_digits(stpcpy(to, " "), tuple->vlan[1]);
    }
    *to++ = ',';
    if (tuple->network) {
        to = fog_digits(to, tuple->network);
    }
    *to++ = ',';
    return to + strlen(fog_community_id(tuple, community_seed, to));
}

static char *write_feature(char *to, const struct fog_feature_column *feature, double value)
{
    if (isnan(value)) {
        return to;
    }
    int64_t whole = (int64_t)value;
    if (feature->categories) {
        return stpcpy(to, feature->categories[whole]);
    }
    if (value == (double)whole && whole < 10) { /* As most are. */
        *to = (char)('0' + whole);
        return to + 1;
    }
    if (value == (double)whole || value > 1e12) {
        return fog_digits(to, whole);
    }
    return fog_digits_millionths(to, llround(value * 1e6));
}

void fog_export_csv(struct fog_buffer *out, const struct fog_flow *flow, const struct fog_flow_detail *detail,
                    uint16_t community_seed)
{
    double row[FOG_FLOW_FEATURES];
    fog_flow_row(flow, detail, row);
    char *to = write_identifiers(fog_buffer_room(out, LONGEST_LINE), flow, community_seed);
    for (size_t i = 0; i < FOG_FLOW_FEATURES; i++) {
        *to++ = ',';
        to = write_feature(to, &fog_flow_features[i], row[i]);
    }
    out->size = (size_t)(to - out->bytes);
}
