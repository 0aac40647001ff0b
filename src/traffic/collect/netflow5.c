/* NetFlow v5: a header, then records of one fixed shape. */
#include "traffic/collect/message.h"

enum { RATE_BITS = 0x3fff };

static void read_record(const struct fog_message *message, struct fog_cursor *in, uint32_t sampling)
{
    struct fog_record record = {.sampling = sampling, .has_tcp_flags = true};
    struct fog_tuple *tuple = &record.tuple;
    tuple->address[FOG_SOURCE] = fog_address_v4(fog_cursor_be32(in));
    tuple->address[FOG_DESTINATION] = fog_address_v4(fog_cursor_be32(in));
    fog_cursor_take(in, 8); /* The next hop and the interfaces. */
    record.packets[FOG_SOURCE] = fog_cursor_be32(in);
    record.bytes[FOG_SOURCE] = fog_cursor_be32(in);
    uint32_t first = fog_cursor_be32(in), last = fog_cursor_be32(in);
    uint16_t source_port = fog_cursor_be16(in), destination_port = fog_cursor_be16(in);
    record.tcp_flags[FOG_SOURCE] = fog_cursor_be16(in);
    tuple->protocol = fog_cursor_u8(in);
    fog_cursor_take(in, 9); /* The type of service, and routing. */
    if (!in->overrun && record.packets[FOG_SOURCE]) {
        fog_record_set_ports(&record, source_port, destination_port);
        fog_message_time_by_uptime(message, message->uptime, first, last, &record);
        fog_message_yield(message, &record);
    }
}

void fog_netflow5_read(struct fog_message *message, struct fog_cursor *in)
{
    uint16_t count = fog_cursor_be16(in);
    message->uptime = fog_cursor_be32(in);
    int64_t seconds = fog_cursor_be32(in), nanoseconds = fog_cursor_be32(in);
    fog_cursor_take(in, 4); /* The sequence number. */
    message->exporter.domain = fog_cursor_be16(in);
    uint32_t sampling = fog_cursor_be16(in) & RATE_BITS;
    fog_message_set_clock(message, seconds * FOG_SECOND + nanoseconds % FOG_SECOND);
    while (count-- && !in->overrun) {
        read_record(message, in, sampling);
    }
}
