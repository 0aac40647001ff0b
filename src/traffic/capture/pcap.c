/* pcap: a file header, then a header and the bytes of each frame. */
#include "base/branches.h"
#include "base/memory.h"
#include "traffic/capture/format.h"

enum { FILE_HEADER = 24, RECORD_HEADER = 16 };

static const struct variant {
    uint32_t magic;
    uint32_t ticks_per_second;
    size_t record_header;
} variants[] = {
    {0xa1b2c3d4, 1000000, RECORD_HEADER},
    {0xa1b23c4d, 1000000000, RECORD_HEADER},
    {0xa1b2cd34, 1000000, RECORD_HEADER + 8}, /* Kuznetzov's, which some routers still write. */
};

static const struct variant *variant_of(uint32_t magic)
{
    for (size_t i = 0; i < FOG_COUNT(variants); i++) {
        if (magic == variants[i].magic || magic == __builtin_bswap32(variants[i].magic)) {
            return &variants[i];
        }
    }
    return NULL;
}

bool fog_pcap_matches(uint32_t magic)
{
    return variant_of(magic);
}

/* Whether the window starts with another file's header, as `cat` of several files leaves it.  A frame's header could
 * start with a magic number, in 2055, but not with the version and a length of 0 too. */
static bool at_file_header(const struct fog_capture_file *file)
{
    struct fog_cursor header = file->window;
    uint32_t magic = fog_cursor_le32(&header), version = fog_cursor_le32(&header);
    return fog_pcap_matches(magic) && (version == 0x00040002 || version == 0x04000200);
}

struct record {
    uint32_t seconds, ticks, captured, on_wire;
};

/* The window must hold its header. */
static inline struct record peek_record(const struct fog_capture_file *file)
{
    struct record record;
    memcpy(&record, file->window.next, RECORD_HEADER);
    if (file->big_endian) {
        record = (struct record){be32toh(record.seconds), be32toh(record.ticks), be32toh(record.captured),
                                 be32toh(record.on_wire)};
    }
    return record;
}

/* Reads on, and past the headers of other files, until the window starts with a whole record. */
FOG_RARE static enum fog_read find_record(struct fog_capture_file *file, struct fog_error *err)
{
    enum fog_read read;
    while ((read = fog_capture_need(file, RECORD_HEADER, err)) == FOG_READ_FRAME) {
        struct record record = peek_record(file);
        if ((record.captured && record.captured <= FOG_LARGEST_RECORD) || !at_file_header(file)) {
            if (record.captured > FOG_LARGEST_RECORD) {
                return fog_capture_damaged(file, err, "a packet claims %u bytes, and the limit is %d", record.captured,
                                           FOG_LARGEST_RECORD);
            }
            bool is_blank = !(record.seconds | record.ticks | record.captured | record.on_wire);
            return is_blank ? fog_capture_end_at_zeros(file)
                            : fog_capture_need(file, file->record_header + record.captured, err);
        }
        if ((read = fog_pcap_start(file, err)) != FOG_READ_FRAME) {
            break;
        }
    }
    return read;
}

static bool has_plain_record(const struct fog_capture_file *file)
{
    uint32_t captured = file->window.left >= RECORD_HEADER ? peek_record(file).captured : 0;
    return captured && captured <= FOG_LARGEST_RECORD && file->window.left >= file->record_header + captured;
}

static enum fog_read next_frame(struct fog_capture_file *file, struct fog_link_frame *frame, struct fog_error *err)
{
    enum fog_read read = has_plain_record(file) ? FOG_READ_FRAME : find_record(file, err);
    if (read == FOG_READ_FRAME) {
        struct record record = peek_record(file);
        *frame = (struct fog_link_frame){
            .time = record.seconds * FOG_SECOND + record.ticks * file->interfaces->tick,
            .bytes = fog_cursor_take(&file->window, file->record_header + record.captured) + file->record_header,
            .captured = record.captured,
            .on_wire = record.on_wire,
            .link_type = file->interfaces->link_type,
        };
    }
    return read;
}

enum fog_read fog_pcap_start(struct fog_capture_file *file, struct fog_error *err)
{
    enum fog_read read = fog_capture_need(file, FILE_HEADER, err);
    if (read != FOG_READ_FRAME) {
        return read;
    }
    uint32_t magic = fog_cursor_le32(&file->window);
    const struct variant *variant = variant_of(magic);
    file->big_endian = magic != variant->magic;
    file->record_header = variant->record_header;
    file->next = next_frame;

    fog_cursor_take(&file->window, 16);
    uint16_t link_type = (uint16_t)fog_capture_u32(file, &file->window); /* The upper bits describe checksums. */
    file->interface_count = 0;
    fog_capture_add_interface(
        file, (struct fog_interface){.link_type = link_type, .ticks_per_second = variant->ticks_per_second});
    return fog_capture_check_links(file, err) ? FOG_READ_FRAME : FOG_READ_FAILED;
}
