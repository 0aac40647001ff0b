#include "traffic/capture/file.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "traffic/capture/foreign.h"
#include "traffic/capture/format.h"
#include "traffic/decode/decoder.h"

static uint64_t offset_of_window(const struct fog_capture_file *file)
{
    return file->window_offset + file->peeked - file->window.left;
}

enum fog_read fog_capture_refill(struct fog_capture_file *file, size_t size, struct fog_error *err)
{
    fog_input_skip(file->input, file->peeked - file->window.left);
    file->window_offset = offset_of_window(file);
    if (!fog_input_peek_within(file->input, size, file->patience, &file->window, err)) {
        return FOG_READ_FAILED;
    }
    file->peeked = file->window.left;
    if (file->window.left >= size) {
        return FOG_READ_FRAME;
    }
    if (!fog_input_ended(file->input)) {
        return FOG_READ_LATER;
    }
    file->cut_short = file->window.left || fog_input_cut_short(file->input);
    return fog_capture_check_links(file, err) ? FOG_READ_END : FOG_READ_FAILED;
}

void fog_capture_add_interface(struct fog_capture_file *file, struct fog_interface interface)
{
    if (FOG_SECOND % interface.ticks_per_second == 0) {
        interface.tick = (int64_t)(FOG_SECOND / interface.ticks_per_second);
    }
    file->interfaces =
        fog_grow(file->interfaces, &file->interface_capacity, file->interface_count + 1, sizeof interface);
    file->interfaces[file->interface_count++] = interface;
    file->any_interface = true;
    if (fog_link_is_supported(interface.link_type)) {
        file->any_supported = true;
    } else {
        file->unsupported = interface.link_type;
    }
}

bool fog_capture_check_links(const struct fog_capture_file *file, struct fog_error *err)
{
    if (file->any_interface && !file->any_supported) {
        return fog_fail_at(err, fog_input_name(file->input), 0, "link type %u (%s) is not supported", file->unsupported,
                           fog_foreign_link(file->unsupported));
    }
    return true;
}

enum fog_read fog_capture_damaged(const struct fog_capture_file *file, struct fog_error *err, const char *format, ...)
{
    char cause[200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    fog_error_set_at(err, fog_input_name(file->input), 0, "damaged at byte %" PRIu64 ": %s", offset_of_window(file),
                     cause);
    return FOG_READ_FAILED;
}

enum fog_read fog_capture_end_at_zeros(struct fog_capture_file *file)
{
    file->cut_short = true;
    return FOG_READ_END;
}

static bool read_header(struct fog_capture_file *file, struct fog_error *err)
{
    const char *name = fog_input_name(file->input);
    if (fog_capture_need(file, FOG_FOREIGN_HEAD, err) == FOG_READ_FAILED) {
        return false;
    }
    if (file->window.left == 0) {
        return fog_fail_at(err, name, 0, "is empty");
    }
    if (!fog_capture_recognise(file->window)) {
        const char *what = fog_foreign_file(file->window);
        return fog_fail_at(err, name, 0,
                           "is not a pcap or pcapng capture, nor a flow log of Zeek, Suricata or fogbell%s%s",
                           what ? ": it looks like " : "", what ? what : "");
    }
    struct fog_cursor head = file->window;
    enum fog_read read =
        fog_pcap_matches(fog_cursor_le32(&head)) ? fog_pcap_start(file, err) : fog_pcapng_start(file, err);
    if (read == FOG_READ_END) {
        return fog_fail_at(err, name, 0, "is cut short inside its header, before any packet");
    }
    return read == FOG_READ_FRAME;
}

struct fog_capture_file *fog_capture_open(struct fog_input *input, struct fog_error *err)
{
    struct fog_capture_file *file = fog_alloc(1, sizeof *file);
    file->input = input;
    file->patience = FOG_FOREVER;
    if (!read_header(file, err)) {
        fog_capture_close(file);
        return NULL;
    }
    return file;
}

void fog_capture_close(struct fog_capture_file *file)
{
    if (file) {
        fog_input_close(file->input);
        free(file->interfaces);
        free(file);
    }
}

enum fog_read fog_capture_next(struct fog_capture_file *file, int patience, struct fog_link_frame *frame,
                               struct fog_error *err)
{
    file->patience = patience;
    enum fog_read read = file->next(file, frame, err);
    fog_prefetch(file->window.next, 3 * FOG_CACHE_LINE); /* The next frame's headers, while this one is decoded. */
    return read;
}

void fog_capture_warn_if_cut(const struct fog_capture_file *file)
{
    if (file->cut_short) {
        fog_warn("%s: cut short after byte %" PRIu64 "; the packets before that were read", fog_input_name(file->input),
                 offset_of_window(file));
    }
}

bool fog_capture_recognise(struct fog_cursor head)
{
    uint32_t magic = fog_cursor_le32(&head);
    return fog_pcap_matches(magic) || fog_pcapng_matches(magic);
}
