#include <net/ethernet.h>
#include <netinet/in.h>

#include "wire/openflow/fields.h"
#include "wire/openflow/messages.h"

#define ANY UINT32_MAX /* Port or group; also "no buffer". */

enum {
    ALL_TABLES = 0xff,
    FLOW_ADD = 0,
    FLOW_DELETE = 3,
    METER_ADD = 0,
    METER_MODIFY = 1,
    METER_PACKETS_WITH_BURST = 2 | 4,
    BAND_DROP = 1,
    EVERY_REMOVAL = 0xf,
    CLASS_EXPERIMENTER = 0xffff,
    ONF = 0x4f4e4600,
    ONF_TCP_FLAGS = 42,
    TCP_ACK = 0x10,
};

/* Big-endian, in up to eight bytes. */
static void put(struct fog_buffer *out, uint64_t number, size_t size)
{
    number = htobe64(number);
    fog_buffer_add(out, (char *)&number + sizeof number - size, size);
}

/* Returns where it starts, for end(). */
static size_t begin_message(struct fog_buffer *out, enum fog_of_type type, uint32_t xid)
{
    put(out, FOG_OF_VERSION, 1);
    put(out, type, 1);
    put(out, 0, 2);
    put(out, xid, 4);
    return out->size - FOG_OF_HEADER;
}

/* A message and a match both have their size in their third and fourth byte. */
static void end(struct fog_buffer *out, size_t start)
{
    uint16_t size = htobe16((uint16_t)(out->size - start));
    memcpy(out->bytes + start + 2, &size, sizeof size);
}

static void begin_field(struct fog_buffer *out, unsigned class, unsigned field, bool has_mask, size_t size)
{
    put(out, class, 2);
    put(out, field << 1 | has_mask, 1);
    put(out, size, 1);
}

static void put_field(struct fog_buffer *out, unsigned field, uint64_t value, size_t size)
{
    begin_field(out, CLASS_BASIC, field, false, size);
    put(out, value, size);
}

static void put_address(struct fog_buffer *out, const struct fog_of_match *match, unsigned side)
{
    int size = match->ether_type == ETHERTYPE_IP ? 4 : 16, bits = match->bits[side];
    bool has_mask = bits < 8 * size;
    begin_field(out, CLASS_BASIC, (size == 4 ? FIELD_IPV4 : FIELD_IPV6) + side, has_mask, (size_t)size << has_mask);
    fog_buffer_add(out, match->address[side] + 16 - size, size);
    for (int i = 0; has_mask && i < size; i++) {
        put(out, 0xff00 >> FOG_MIN(FOG_MAX(bits - 8 * i, 0), 8), 1);
    }
}

static void put_port(struct fog_buffer *out, const struct fog_of_match *match, unsigned side)
{
    uint8_t protocol = match->protocol;
    if (protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6) {
        put_field(out, (protocol == IPPROTO_ICMP ? FIELD_ICMP : FIELD_ICMPV6) + side, match->port[side], 1);
    } else {
        enum field field = protocol == IPPROTO_TCP ? FIELD_TCP : protocol == IPPROTO_UDP ? FIELD_UDP : FIELD_SCTP;
        put_field(out, field + side, match->port[side], 2);
    }
}

static void put_match(struct fog_buffer *out, const struct fog_of_match *match)
{
    size_t start = out->size;
    put(out, MATCH_OXM, 2);
    put(out, 0, 2);
    if (match->ether_type) {
        put_field(out, FIELD_ETHER_TYPE, match->ether_type, 2);
    }
    if (match->protocol) {
        put_field(out, FIELD_PROTOCOL, match->protocol, 1);
    }
    for (unsigned side = 0; side < 2; side++) {
        if (match->bits[side]) {
            put_address(out, match, side);
        }
        if (match->has_port[side]) {
            put_port(out, match, side);
        }
    }
    if (match->lacks_ack) {
        begin_field(out, CLASS_EXPERIMENTER, ONF_TCP_FLAGS, true, 8);
        put(out, ONF, 4);
        put(out, 0, 2);
        put(out, TCP_ACK, 2);
    }
    end(out, start);
    put(out, 0, PADDING(out->size - start));
}

void fog_of_write(struct fog_buffer *out, enum fog_of_type type, uint32_t xid, struct fog_cursor body)
{
    size_t start = begin_message(out, type, xid);
    if (body.left) {
        fog_buffer_add(out, body.next, body.left);
    }
    end(out, start);
}

void fog_of_write_hello(struct fog_buffer *out)
{
    static const uint8_t versions[] = {0, VERSION_BITMAP, 0, 8, 0, 0, 0, 1 << FOG_OF_VERSION};
    fog_of_write(out, FOG_OF_HELLO, 0, fog_cursor_over(versions, sizeof versions));
}

void fog_of_write_hello_failed(struct fog_buffer *out, struct fog_of_message hello)
{
    static const char incompatible[] = "\0\0\0\0fogbell speaks only OpenFlow 1.3";
    size_t start = out->size;
    fog_of_write(out, FOG_OF_ERROR, hello.xid, fog_cursor_over(incompatible, sizeof incompatible - 1));
    out->bytes[start] = (char)FOG_MIN(hello.version, FOG_OF_VERSION);
}

void fog_of_write_set_async(struct fog_buffer *out)
{
    static const uint8_t masks[24] = {[19] = EVERY_REMOVAL, [23] = EVERY_REMOVAL};
    fog_of_write(out, FOG_OF_SET_ASYNC, 0, fog_cursor_over(masks, sizeof masks));
}

void fog_of_write_request(struct fog_buffer *out, uint32_t xid, enum fog_of_part part)
{
    size_t start = begin_message(out, FOG_OF_MULTIPART_REQUEST, xid);
    put(out, part, 2);
    put(out, 0, 6); /* Flags and padding. */
    if (part == FOG_OF_FLOWS) {
        put(out, ALL_TABLES, 1);
        put(out, 0, 3);
        put(out, ANY, 4);
        put(out, ANY, 4);
        put(out, 0, 4);
        put(out, 0, 8); /* Any cookie. */
        put(out, 0, 8);
        put_match(out, &(struct fog_of_match){0});
    }
    end(out, start);
}

static void put_instruction(struct fog_buffer *out, unsigned type, uint32_t value)
{
    put(out, type, 2);
    put(out, 8, 2);
    put(out, value, 4);
}

static void write_flow_mod(struct fog_buffer *out, uint32_t xid, unsigned command, const struct fog_of_flow *flow)
{
    size_t start = begin_message(out, FOG_OF_FLOW_MOD, xid);
    put(out, flow->cookie, 8);
    put(out, command == FLOW_DELETE ? UINT64_MAX : 0, 8);
    put(out, flow->table, 1);
    put(out, command, 1);
    put(out, 0, 2); /* No idle timeout. */
    put(out, flow->hard_timeout, 2);
    put(out, flow->priority, 2);
    for (int i = 0; i < 3; i++) {
        put(out, ANY, 4);
    }
    put(out, 0, 4); /* Flags and padding. */
    put_match(out, &flow->match);
    if (flow->meter) {
        put_instruction(out, INSTRUCTION_METER, flow->meter);
    }
    if (flow->next_table) {
        put_instruction(out, INSTRUCTION_GOTO_TABLE, (uint32_t)flow->next_table << 24);
    }
    end(out, start);
}

void fog_of_write_flow_add(struct fog_buffer *out, uint32_t xid, const struct fog_of_flow *flow)
{
    write_flow_mod(out, xid, FLOW_ADD, flow);
}

void fog_of_write_flow_delete(struct fog_buffer *out, uint64_t cookie)
{
    write_flow_mod(out, 0, FLOW_DELETE, &(struct fog_of_flow){.cookie = cookie, .table = ALL_TABLES});
}

void fog_of_write_meter(struct fog_buffer *out, uint32_t xid, uint32_t meter, uint32_t rate, bool is_new)
{
    size_t start = begin_message(out, FOG_OF_METER_MOD, xid);
    put(out, is_new ? METER_ADD : METER_MODIFY, 2);
    put(out, METER_PACKETS_WITH_BURST, 2);
    put(out, meter, 4);
    put(out, BAND_DROP, 2);
    put(out, 16, 2);
    put(out, rate, 4);
    put(out, rate, 4); /* A second's worth may come at once. */
    put(out, 0, 4);
    end(out, start);
}
