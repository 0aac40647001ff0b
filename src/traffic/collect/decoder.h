/* Turns the datagrams of flow exporters into records: NetFlow v5 and v9, IPFIX and sFlow v5, told apart by content. */
#pragma once

#include "base/cursor.h"
#include "traffic/source.h"

struct fog_datagram {
    struct fog_cursor bytes;
    struct fog_address from;
    uint16_t from_port;
    int64_t arrival; /* Records are timed by this clock, whatever the exporter's says. */
};

struct fog_export_decoder;

/* It adds to 'totals', which must outlast it: sets that waited in vain for a template are 'dropped'. */
struct fog_export_decoder *fog_export_decoder_new(struct fog_source_totals *totals);
void fog_export_decoder_free(struct fog_export_decoder *decoder);

void fog_export_decode(struct fog_export_decoder *decoder, const struct fog_datagram *datagram,
                       const struct fog_traffic_sink *sink);
