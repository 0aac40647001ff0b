#include "support/frames.h"

#include <stdio.h>

#include "base/memory.h"

/* Each is a block of its own, so that the sanitizer sees a read past its end. */
static struct bytes new_bytes(size_t size)
{
    static uint8_t **all;
    static size_t count, capacity;
    all = fog_grow(all, &capacity, count + 1, sizeof *all);
    return (struct bytes){all[count++] = fog_alloc(size, 1), size};
}

struct bytes hex(const char *digits)
{
    struct bytes made = new_bytes(strlen(digits) / 2);
    size_t size = 0;
    for (int used; sscanf(digits, " %2hhx%n", made.data + size, &used) == 1; digits += used) {
        size++;
    }
    return slice(made, 0, size);
}

struct bytes filler(size_t size)
{
    struct bytes made = new_bytes(size);
    memset(made.data, 'x', size);
    return made;
}

struct bytes slice(struct bytes whole, size_t start, size_t size)
{
    return join((struct bytes){whole.data + start, FOG_MIN(size, whole.size - start)});
}

struct bytes join_all(const struct bytes *parts, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += parts[i].size;
    }
    struct bytes made = new_bytes(size);
    uint8_t *end = made.data;
    for (size_t i = 0; i < count; i++) {
        end = mempcpy(end, parts[i].data, parts[i].size);
    }
    return made;
}

struct bytes le(uint64_t number, size_t size)
{
    struct bytes made = new_bytes(size);
    for (size_t i = 0; i < size; i++, number >>= 8) {
        made.data[i] = (uint8_t)number;
    }
    return made;
}

struct bytes be(uint64_t number, size_t size)
{
    return le(__builtin_bswap64(number) >> (64 - 8 * size), size);
}

struct bytes tcp(uint16_t from, uint16_t to, uint8_t flags, uint32_t sequence, uint32_t acknowledged,
                 struct bytes payload)
{
    return join(be(from, 2), be(to, 2), be(sequence, 4), be(acknowledged, 4), be(0x5000 | flags, 2), be(8192, 2),
                be(0, 4), payload);
}

struct bytes udp(uint16_t from, uint16_t to, struct bytes payload)
{
    return join(be(from, 2), be(to, 2), be(8 + payload.size, 2), be(0, 2), payload);
}

static struct bytes address_bytes(const char *text, size_t size)
{
    struct fog_address address;
    if (!fog_address_parse(text, &address)) {
        abort();
    }
    return slice((struct bytes){address.bytes, sizeof address}, sizeof address - size, size);
}

struct bytes ipv4_fragment(const char *from, const char *to, uint8_t protocol, uint16_t id, struct bytes payload,
                           size_t offset, size_t size)
{
    struct bytes part = slice(payload, offset, size);
    bool more = offset + part.size < payload.size;
    return join(be(0x4500, 2), be(20 + part.size, 2), be(id, 2), be(more << 13 | offset / 8, 2), be(64, 1),
                be(protocol, 1), be(0, 2), address_bytes(from, 4), address_bytes(to, 4), part);
}

struct bytes ipv4(const char *from, const char *to, uint8_t protocol, struct bytes payload)
{
    return ipv4_fragment(from, to, protocol, 1, payload, 0, payload.size);
}

struct bytes ipv6(const char *from, const char *to, uint8_t next, struct bytes payload)
{
    return join(be(0x60000000, 4), be(payload.size, 2), be(next, 1), be(64, 1), address_bytes(from, 16),
                address_bytes(to, 16), payload);
}

struct bytes ethernet(uint16_t type, struct bytes payload)
{
    return join(be(0x020000000002, 6), be(0x020000000001, 6), be(type, 2), payload);
}

struct bytes pcap_header(uint32_t link_type)
{
    return join(hex("d4c3b2a1 0200 0400 00000000 00000000 00000400"), le(link_type, 4));
}

struct bytes pcap_record(int64_t time, struct bytes frame)
{
    return join(le(time / FOG_SECOND, 4), le(time % FOG_SECOND / FOG_MICROSECOND, 4), le(frame.size, 4),
                le(frame.size, 4), frame);
}
