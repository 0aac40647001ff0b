#include "base/clock.h"
#include "wire/openflow/fields.h"
#include "wire/openflow/messages.h"

/* Consumes 'size' bytes as a cursor of their own. */
static struct fog_cursor take_part(struct fog_cursor *cur, size_t size)
{
    const uint8_t *bytes = fog_cursor_take(cur, size);
    return (struct fog_cursor){bytes, cur->overrun ? 0 : size, cur->overrun};
}

bool fog_of_next_message(struct fog_cursor *stream, struct fog_of_message *message)
{
    struct fog_cursor rest = *stream;
    message->version = fog_cursor_u8(&rest);
    message->type = fog_cursor_u8(&rest);
    size_t size = fog_cursor_be16(&rest);
    message->xid = fog_cursor_be32(&rest);
    stream->overrun = !rest.overrun && size < FOG_OF_HEADER;
    message->body = take_part(&rest, size - FOG_OF_HEADER);
    if (!rest.overrun) {
        *stream = rest;
    }
    return !rest.overrun;
}

bool fog_of_hello_agrees(struct fog_of_message hello)
{
    while (hello.body.left) {
        uint16_t type = fog_cursor_be16(&hello.body), size = fog_cursor_be16(&hello.body);
        struct fog_cursor element = take_part(&hello.body, (size_t)size - 4);
        fog_cursor_take(&hello.body, PADDING(size));
        if (type == VERSION_BITMAP && !element.overrun) {
            return fog_cursor_be32(&element) >> FOG_OF_VERSION & 1;
        }
    }
    return hello.version >= FOG_OF_VERSION;
}

static void read_exact_field(unsigned field, struct fog_cursor value, struct fog_of_match *match)
{
    if (field == FIELD_ETHER_TYPE) {
        match->ether_type = fog_cursor_be16(&value);
    } else if (field == FIELD_PROTOCOL) {
        match->protocol = fog_cursor_u8(&value);
    }
    for (unsigned end = 0; end < 2; end++) {
        size_t size = field == FIELD_IPV4 + end ? 4 : field == FIELD_IPV6 + end ? 16 : 0;
        if (size && size == value.left) {
            fog_cursor_copy(&value, match->address[end] + 16 - size, size);
            match->bits[end] = (uint8_t)(8 * size);
        } else if (field == FIELD_TCP + end || field == FIELD_UDP + end || field == FIELD_SCTP + end) {
            match->port[end] = fog_cursor_be16(&value);
            match->has_port[end] = true;
        } else if (field == FIELD_ICMP + end || field == FIELD_ICMPV6 + end) {
            match->port[end] = fog_cursor_u8(&value);
            match->has_port[end] = true;
        }
    }
}

static bool is_full_mask(struct fog_cursor mask)
{
    uint8_t all = UINT8_MAX;
    while (mask.left) {
        all &= fog_cursor_u8(&mask);
    }
    return all == UINT8_MAX;
}

static bool read_match(struct fog_cursor *cur, struct fog_of_flow *flow)
{
    uint16_t type = fog_cursor_be16(cur), size = fog_cursor_be16(cur);
    struct fog_cursor fields = flow->fields = take_part(cur, (size_t)size - MATCH_HEADER);
    fog_cursor_take(cur, PADDING(size));
    while (fields.left) {
        uint16_t class = fog_cursor_be16(&fields);
        uint8_t field = fog_cursor_u8(&fields);
        struct fog_cursor content = take_part(&fields, fog_cursor_u8(&fields));
        struct fog_cursor value = take_part(&content, field & 1 ? content.left / 2 : content.left);
        if (class == CLASS_BASIC && is_full_mask(content)) {
            read_exact_field(field >> 1, value, &flow->match);
        }
    }
    return type == MATCH_OXM && !cur->overrun && !fields.overrun;
}

static int64_t read_duration(struct fog_cursor *cur)
{
    int64_t seconds = fog_cursor_be32(cur);
    return seconds * FOG_SECOND + fog_cursor_be32(cur) % FOG_SECOND;
}

static bool read_instructions(struct fog_cursor cur, struct fog_of_flow *flow)
{
    size_t count = 0;
    for (; cur.left; count++) {
        uint16_t type = fog_cursor_be16(&cur), size = fog_cursor_be16(&cur);
        struct fog_cursor instruction = take_part(&cur, (size_t)size - 4);
        if (type == INSTRUCTION_GOTO_TABLE) {
            flow->next_table = fog_cursor_u8(&instruction);
        }
    }
    flow->only_goes_on = count == 1 && flow->next_table;
    return !cur.overrun;
}

bool fog_of_read_flow_stats(struct fog_cursor *entries, struct fog_of_flow *flow)
{
    struct fog_cursor entry = take_part(entries, (size_t)fog_cursor_be16(entries) - 2);
    *flow = (struct fog_of_flow){.table = fog_cursor_u8(&entry)};
    fog_cursor_take(&entry, 1);
    flow->age = read_duration(&entry);
    flow->priority = fog_cursor_be16(&entry);
    fog_cursor_take(&entry, 2); /* The idle timeout. */
    flow->hard_timeout = fog_cursor_be16(&entry);
    fog_cursor_take(&entry, 6); /* Flags and padding. */
    flow->cookie = fog_cursor_be64(&entry);
    flow->packets = fog_cursor_be64(&entry);
    flow->bytes = fog_cursor_be64(&entry);
    return read_match(&entry, flow) && read_instructions(entry, flow);
}

bool fog_of_read_flow_removed(struct fog_cursor body, struct fog_of_flow *flow)
{
    *flow = (struct fog_of_flow){.cookie = fog_cursor_be64(&body)};
    flow->priority = fog_cursor_be16(&body);
    fog_cursor_take(&body, 1); /* The reason. */
    flow->table = fog_cursor_u8(&body);
    flow->age = read_duration(&body);
    fog_cursor_take(&body, 2); /* The idle timeout. */
    flow->hard_timeout = fog_cursor_be16(&body);
    flow->packets = fog_cursor_be64(&body);
    flow->bytes = fog_cursor_be64(&body);
    return read_match(&body, flow);
}

void fog_of_explain_error(struct fog_cursor body, struct fog_error *err)
{
    enum { ANY = -1 };
    static const struct {
        int type, code;
        const char *text;
    } errors[] = {
        {1, 5, "permission denied"},
        {1, 10, "another controller has made this one a slave"},
        {1, ANY, "bad request"},
        {3, 2, "no such next table"},
        {3, ANY, "unsupported instruction"},
        {4, ANY, "unsupported match"},
        {5, 1, "table full"},
        {5, 2, "no such table"},
        {5, 3, "overlapping rule"},
        {5, 4, "permission denied"},
        {5, 5, "unsupported timeout"},
        {5, ANY, "rule refused"},
        {12, 10, "out of meters"},
        {12, ANY, "meter refused"},
    };
    int type = fog_cursor_be16(&body), code = fog_cursor_be16(&body);
    const char *text = "refused";
    for (size_t i = FOG_COUNT(errors); i-- > 0;) {
        text = errors[i].type == type && (errors[i].code == code || errors[i].code == ANY) ? errors[i].text : text;
    }
    fog_error_set(err, "%s (error %d, code %d)", text, type, code);
}
