/* pcapng: sections of blocks.  Each section has its own byte order and interfaces. */
#include "base/memory.h"
#include "traffic/capture/format.h"

enum {
    BLOCK_SECTION = 0x0a0d0d0a,
    BLOCK_INTERFACE = 1,
    BLOCK_OBSOLETE_PACKET = 2,
    BLOCK_SIMPLE_PACKET = 3,
    BLOCK_ENHANCED_PACKET = 6,
    BLOCK_FRAMING = 12, /* The type, and the length at both ends. */
    BYTE_ORDER_MAGIC = 0x1a2b3c4d,
    OPTION_RESOLUTION = 9,
    OPTION_OFFSET = 14,
    MOST_INTERFACES = 1 << 16,
};

bool fog_pcapng_matches(uint32_t magic)
{
    return magic == BLOCK_SECTION;
}

/* Finds the block at the start of the window, without consuming it. */
static inline enum fog_read peek_block(struct fog_capture_file *file, uint32_t *type, struct fog_cursor *body,
                                       struct fog_error *err)
{
    enum fog_read read = fog_capture_need(file, BLOCK_FRAMING, err);
    if (read != FOG_READ_FRAME) {
        return read;
    }
    struct fog_cursor header = fog_cursor_over(file->window.next, BLOCK_FRAMING);
    *type = fog_capture_u32(file, &header);
    if (*type == BLOCK_SECTION) {
        struct fog_cursor ahead = header;
        uint32_t order = (uint32_t)fog_cursor_be64(&ahead);
        if (order != BYTE_ORDER_MAGIC && order != __builtin_bswap32(BYTE_ORDER_MAGIC)) {
            return fog_capture_damaged(file, err, "a section has no byte-order mark");
        }
        file->big_endian = order == BYTE_ORDER_MAGIC;
    }
    uint32_t size = fog_capture_u32(file, &header);
    if (size == 0 && *type == 0) {
        return fog_capture_end_at_zeros(file);
    }
    if (size < BLOCK_FRAMING || size % 4 || size > FOG_LARGEST_RECORD) {
        return fog_capture_damaged(file, err, "a block claims %u bytes, not a multiple of 4 from %d to %d", size,
                                   BLOCK_FRAMING, FOG_LARGEST_RECORD);
    }
    read = fog_capture_need(file, size, err);
    if (read != FOG_READ_FRAME) {
        return read;
    }
    struct fog_cursor block = file->window;
    fog_cursor_take(&block, 8);
    *body = fog_cursor_over(fog_cursor_take(&block, size - BLOCK_FRAMING), size - BLOCK_FRAMING);
    if (fog_capture_u32(file, &block) != size) {
        return fog_capture_damaged(file, err, "a block of %u bytes ends with another length", size);
    }
    return FOG_READ_FRAME;
}

static enum fog_read read_section(struct fog_capture_file *file, struct fog_cursor body, struct fog_error *err)
{
    fog_cursor_take(&body, 4);
    unsigned version = fog_capture_u16(file, &body);
    file->interface_count = 0;
    return version == 1 ? FOG_READ_FRAME : fog_capture_damaged(file, err, "a section has version %u, not 1", version);
}

/* 0 when it does not fit. */
static uint64_t ticks_per_second(uint8_t resolution)
{
    uint64_t ticks = 1;
    for (int power = resolution & 0x7f; power > 0; power--) {
        if (__builtin_mul_overflow(ticks, resolution & 0x80 ? 2 : 10, &ticks)) {
            return 0;
        }
    }
    return ticks;
}

static enum fog_read read_interface(struct fog_capture_file *file, struct fog_cursor body, struct fog_error *err)
{
    struct fog_interface interface = {.link_type = fog_capture_u16(file, &body), .ticks_per_second = 1000000};
    fog_cursor_take(&body, 2);
    interface.snap_length = fog_capture_u32(file, &body);
    if (body.overrun) {
        return fog_capture_damaged(file, err, "an interface block is too short");
    }
    for (uint16_t code; (code = fog_capture_u16(file, &body));) {
        size_t size = fog_capture_u16(file, &body);
        struct fog_cursor value = body;
        fog_cursor_take(&body, (size + 3) / 4 * 4);
        if (code == OPTION_RESOLUTION && size == 1) {
            interface.ticks_per_second = ticks_per_second(fog_cursor_u8(&value));
        } else if (code == OPTION_OFFSET && size == 8) {
            interface.offset_seconds = (int64_t)(file->big_endian ? fog_cursor_be64(&value) : fog_cursor_le64(&value));
        }
    }
    if (interface.ticks_per_second == 0) {
        return fog_capture_damaged(file, err, "an interface's clock is too fine to count one second in 64 bits");
    }
    if (file->interface_count == MOST_INTERFACES) {
        return fog_capture_damaged(file, err, "a section has more than %d interfaces", MOST_INTERFACES);
    }
    fog_capture_add_interface(file, interface);
    return FOG_READ_FRAME;
}

static int64_t time_of(const struct fog_interface *interface, uint64_t ticks)
{
    __extension__ __int128 time = ticks;
    time = interface->tick ? time * interface->tick : time * FOG_SECOND / interface->ticks_per_second;
    time += __extension__(__int128) interface->offset_seconds * FOG_SECOND;
    return time < 0 ? 0 : (int64_t)FOG_MIN(time, FOG_LAST_SECOND * FOG_SECOND);
}

static enum fog_read read_packet(struct fog_capture_file *file, uint32_t type, struct fog_cursor body,
                                 struct fog_link_frame *frame, struct fog_error *err)
{
    uint32_t index = 0;
    if (type == BLOCK_ENHANCED_PACKET) {
        index = fog_capture_u32(file, &body);
    } else if (type == BLOCK_OBSOLETE_PACKET) {
        index = fog_capture_u16(file, &body);
        fog_cursor_take(&body, 2);
    }
    if (index >= file->interface_count) {
        return fog_capture_damaged(file, err, "a packet is from interface %u, but the section has %zu", index,
                                   file->interface_count);
    }
    const struct fog_interface *interface = &file->interfaces[index];

    if (type == BLOCK_SIMPLE_PACKET) {
        frame->on_wire = fog_capture_u32(file, &body);
        frame->captured = FOG_MIN(frame->on_wire, interface->snap_length ? interface->snap_length : UINT32_MAX);
        frame->captured = (uint32_t)FOG_MIN(frame->captured, body.left);
    } else {
        uint64_t high = fog_capture_u32(file, &body);
        file->last_time = time_of(interface, high << 32 | fog_capture_u32(file, &body));
        frame->captured = fog_capture_u32(file, &body);
        frame->on_wire = fog_capture_u32(file, &body);
    }
    frame->time = file->last_time;
    frame->link_type = interface->link_type;
    frame->bytes = fog_cursor_take(&body, frame->captured);
    if (body.overrun) {
        return fog_capture_damaged(file, err, "a packet of %u bytes does not fit its block", frame->captured);
    }
    return FOG_READ_FRAME;
}

static enum fog_read next_frame(struct fog_capture_file *file, struct fog_link_frame *frame, struct fog_error *err)
{
    for (;;) {
        uint32_t type;
        struct fog_cursor body = {0};
        enum fog_read read = peek_block(file, &type, &body, err);
        if (read != FOG_READ_FRAME) {
            return read;
        }
        bool is_packet = type == BLOCK_ENHANCED_PACKET || type == BLOCK_SIMPLE_PACKET || type == BLOCK_OBSOLETE_PACKET;
        if (is_packet) {
            read = read_packet(file, type, body, frame, err);
        } else if (type == BLOCK_INTERFACE) {
            read = read_interface(file, body, err);
        } else if (type == BLOCK_SECTION) {
            read = read_section(file, body, err);
        }
        fog_cursor_take(&file->window, body.left + BLOCK_FRAMING);
        if (is_packet || read != FOG_READ_FRAME) {
            return read;
        }
    }
}

enum fog_read fog_pcapng_start(struct fog_capture_file *file, struct fog_error *err)
{
    uint32_t type;
    struct fog_cursor body;
    file->next = next_frame;
    return peek_block(file, &type, &body, err);
}
