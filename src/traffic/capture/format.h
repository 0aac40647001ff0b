/* What the readers of pcap and pcapng share with file.c, which chooses between them.  A reader consumes a record only
 * once it has all of it, so it can stop at any point and be called again. */
#pragma once

#include "base/clock.h"
#include "base/input.h"
#include "traffic/capture/read.h"
#include "traffic/packet.h"

enum { FOG_LARGEST_RECORD = 16 << 20 };

/* Later times are cut to this one, in the year 2106, so that sums of times cannot overflow. */
#define FOG_LAST_SECOND ((int64_t)UINT32_MAX)

struct fog_interface {
    uint16_t link_type;
    uint32_t snap_length;
    uint64_t ticks_per_second;
    int64_t tick;           /* In nanoseconds, or 0 when that is no whole number. */
    int64_t offset_seconds; /* Added to each time. */
};

struct fog_capture_file {
    struct fog_input *input;
    enum fog_read (*next)(struct fog_capture_file *file, struct fog_link_frame *frame, struct fog_error *err);
    struct fog_cursor window; /* The unread part of the last peek. */
    size_t peeked;
    uint64_t window_offset; /* Of the start of the last peek, in the unpacked file. */
    int patience;
    bool big_endian;
    bool cut_short;

    struct fog_interface *interfaces; /* pcap has one; pcapng, those of the current section. */
    size_t interface_count, interface_capacity;
    bool any_interface, any_supported;
    uint16_t unsupported;

    size_t record_header; /* pcap */
    int64_t last_time;    /* pcapng, for packets that have none */
};

enum fog_read fog_capture_refill(struct fog_capture_file *file, size_t size, struct fog_error *err);

/* Yields FOG_READ_FRAME once the window holds 'size' bytes. */
static inline enum fog_read fog_capture_need(struct fog_capture_file *file, size_t size, struct fog_error *err)
{
    return file->window.left >= size ? FOG_READ_FRAME : fog_capture_refill(file, size, err);
}

static inline uint16_t fog_capture_u16(const struct fog_capture_file *file, struct fog_cursor *cur)
{
    return file->big_endian ? fog_cursor_be16(cur) : fog_cursor_le16(cur);
}

static inline uint32_t fog_capture_u32(const struct fog_capture_file *file, struct fog_cursor *cur)
{
    return file->big_endian ? fog_cursor_be32(cur) : fog_cursor_le32(cur);
}

void fog_capture_add_interface(struct fog_capture_file *file, struct fog_interface interface);
/* Fails if the file has interfaces and none can be decoded. */
bool fog_capture_check_links(const struct fog_capture_file *file, struct fog_error *err);
/* Fails with the place of the record at the start of the window. */
enum fog_read fog_capture_damaged(const struct fog_capture_file *file, struct fog_error *err, const char *format, ...)
    FOG_PRINTF(3, 4);
/* Ends at a record of zeros, which is what a crash leaves where the disk had not yet been written. */
enum fog_read fog_capture_end_at_zeros(struct fog_capture_file *file);

/* Each says whether a file's first four bytes, read as little-endian, are its format's; and reads the file's header. */
bool fog_pcap_matches(uint32_t magic);
enum fog_read fog_pcap_start(struct fog_capture_file *file, struct fog_error *err);
bool fog_pcapng_matches(uint32_t magic);
enum fog_read fog_pcapng_start(struct fog_capture_file *file, struct fog_error *err);
