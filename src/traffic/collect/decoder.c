#include "traffic/collect/decoder.h"

#include "traffic/collect/exporters.h"

struct fog_export_decoder *fog_export_decoder_new(struct fog_source_totals *totals)
{
    struct fog_export_decoder *decoder = fog_alloc(1, sizeof *decoder);
    decoder->totals = totals;
    decoder->frames = fog_decoder_new();
    fog_exporters_init(decoder);
    return decoder;
}

void fog_export_decoder_free(struct fog_export_decoder *decoder)
{
    if (!decoder) {
        return;
    }
    for (size_t i = 0; i < FOG_MOST_HELD_SETS; i++) {
        free(decoder->held[i].bytes);
    }
    fog_pool_free(&decoder->templates);
    fog_pool_free(&decoder->settings);
    fog_decoder_free(decoder->frames);
    free(decoder);
}

static bool is_padding(struct fog_cursor rest)
{
    return !fog_cursor_be32(&rest);
}

void fog_export_decode(struct fog_export_decoder *decoder, const struct fog_datagram *datagram,
                       const struct fog_traffic_sink *sink)
{
    struct fog_cursor in = datagram->bytes;
    do {
        struct fog_message message = {
            decoder, sink, {datagram->from, .port = datagram->from_port}, .arrival = datagram->arrival};
        uint16_t version = message.exporter.version = fog_cursor_be16(&in);
        if (version == FOG_NETFLOW_5) {
            fog_netflow5_read(&message, &in);
        } else if (version == FOG_NETFLOW_9) {
            fog_netflow9_read(&message, &in);
        } else if (version == FOG_IPFIX) {
            fog_ipfix_read(&message, &in);
        } else if (version == 0 && fog_cursor_be16(&in) == 5) { /* sFlow's takes four bytes. */
            fog_sflow_read(&message, &in);
        } else {
            fog_message_trouble(&message, FOG_EXPORT_UNKNOWN_FORMAT);
            return;
        }
        if (in.overrun) {
            fog_message_trouble(&message, FOG_EXPORT_MALFORMED);
        }
    } while (!is_padding(in));
}
