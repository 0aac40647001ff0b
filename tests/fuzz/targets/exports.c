/* Datagrams of NetFlow v5 and v9, IPFIX and sFlow from one exporter. */
#include "fuzz.h"
#include "traffic/collect/decoder.h"

void fuzz(struct fog_cursor input)
{
    struct fog_source_totals totals = {0};
    struct fog_export_decoder *decoder = fog_export_decoder_new(&totals);
    struct fog_datagram datagram = {.from = fog_address_v4(INADDR_LOOPBACK), .from_port = 2055, .arrival = START};
    for (; next_piece(&input, &datagram.bytes); datagram.arrival += FOG_SECOND) {
        fog_export_decode(decoder, &datagram, &checking_sink);
    }
    fog_export_decoder_free(decoder);
}
