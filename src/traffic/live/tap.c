#include "traffic/live/tap.h"

#include <pcap.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/lazy_library.h"
#include "base/memory.h"
#include "base/message.h"
#include "traffic/decode/decoder.h"

/* clang-format off */
#define PCAP_FUNCTIONS(F)                                                                                              \
    F(pcap_create) F(pcap_set_snaplen) F(pcap_set_promisc) F(pcap_set_timeout) F(pcap_set_buffer_size)                 \
    F(pcap_activate) F(pcap_datalink) F(pcap_compile) F(pcap_setfilter) F(pcap_freecode) F(pcap_setnonblock)           \
    F(pcap_get_selectable_fd) F(pcap_dispatch) F(pcap_stats) F(pcap_geterr) F(pcap_statustostr) F(pcap_open_dead)      \
    F(pcap_set_datalink) F(pcap_close)
/* clang-format on */
FOG_LAZY_LIBRARY(pcap, "libpcap.so.0.8", PCAP_FUNCTIONS)

enum {
    SNAP_LENGTH = 1024, /* Sizes come from the headers, and only the start of a payload is read. */
    RING_PATIENCE = 25, /* Milliseconds after which the kernel hands over frames, however few... */
    HEARTBEAT = 50,
    MOST_AT_ONCE = 4096,
};
/* ...though it can take twice as long. */
#define RING_DELAY ((2 * RING_PATIENCE + 5) * FOG_MILLISECOND)

struct tap {
    pcap_t *handle;
    uint16_t link_type;
    int socket;
    bool is_heard;
    struct fog_decoder *decoder;
    int64_t now, wall;
    unsigned drops_counted;
    struct fog_tap_message message;
};

static bool set_filter(pcap_t *handle, const char *filter, bool is_live, struct fog_error *err)
{
    struct bpf_program program = {0};
    bool ok = pcap.pcap_compile(handle, &program, filter, 1, PCAP_NETMASK_UNKNOWN) == 0 &&
              (!is_live || pcap.pcap_setfilter(handle, &program) == 0);
    pcap.pcap_freecode(&program);
    return ok || fog_fail(err, "bad filter '%s': %s", filter, pcap.pcap_geterr(handle));
}

bool fog_tap_check_filter(const char *filter, struct fog_error *err)
{
    if (!load_pcap(err)) {
        return false;
    }
    pcap_t *handle = pcap.pcap_open_dead(DLT_EN10MB, SNAP_LENGTH);
    bool ok = set_filter(handle, filter, false, err);
    pcap.pcap_close(handle);
    return ok;
}

static bool open_interface(struct tap *tap, const struct fog_tap_settings *settings, struct fog_error *err)
{
    char cause[PCAP_ERRBUF_SIZE];
    if (!load_pcap(err)) {
        return false;
    }
    pcap_t *handle = tap->handle = pcap.pcap_create(settings->interface, cause);
    if (!handle) {
        return fog_fail(err, "%s", cause);
    }
    pcap.pcap_set_snaplen(handle, SNAP_LENGTH);
    pcap.pcap_set_promisc(handle, settings->promiscuous);
    pcap.pcap_set_timeout(handle, RING_PATIENCE);
    pcap.pcap_set_buffer_size(handle, (int)settings->ring);
    int status = pcap.pcap_activate(handle);
    if (status < 0) {
        tap->message.is_down = status == PCAP_ERROR_IFACE_NOT_UP;
        return fog_fail(err, "%s",
                        status == PCAP_ERROR_PERM_DENIED      ? "capturing needs root"
                        : status == PCAP_ERROR_NO_SUCH_DEVICE ? "no such interface"
                        : status == PCAP_ERROR                ? pcap.pcap_geterr(handle)
                                                              : pcap.pcap_statustostr(status));
    }
    if (strcmp(settings->interface, "any") == 0) {
        pcap.pcap_set_datalink(handle, DLT_LINUX_SLL2); /* It names each frame's interface. */
    }
    tap->link_type = (uint16_t)pcap.pcap_datalink(handle);
    if (!fog_link_is_supported(tap->link_type)) {
        return fog_fail(err, "link type %u is not supported", tap->link_type);
    }
    /* Without a filter, even an empty one, the kernel would copy whole frames. */
    return set_filter(handle, settings->filter ? settings->filter : "", true, err) &&
           (pcap.pcap_setnonblock(handle, true, cause) == 0 || fog_fail(err, "%s", cause));
}

static void send_message(struct tap *tap)
{
    struct fog_tap_message *message = &tap->message;
    const struct fog_decoder_totals *decoded = fog_decoder_totals(tap->decoder);
    message->totals.packets = decoded->frames;
    message->totals.skipped = 0;
    for (size_t cause = 0; cause < FOG_SKIP_CAUSES; cause++) {
        message->totals.skipped += decoded->skipped[cause];
    }
    size_t size = offsetof(struct fog_tap_message, packets) + message->count * sizeof *message->packets;
    tap->is_heard = fog_message_send(tap->socket, message, size, -1, 0);
    message->count = 0;
}

static void read_clocks(struct tap *tap)
{
    tap->now = fog_clock_live();
    tap->wall = fog_clock_wall();
}

/* The kernel stamps frames by the wall clock.  One that waited while that was set counts as having come just now. */
static int64_t live_time(struct tap *tap, struct timeval stamp)
{
    int64_t wall = stamp.tv_sec * FOG_SECOND + stamp.tv_usec * FOG_MICROSECOND;
    if (wall > tap->wall) {
        read_clocks(tap);
    }
    int64_t time = tap->now - (tap->wall - wall);
    return time > tap->now || time < tap->message.through - FOG_SECOND ? tap->now : time;
}

static void take_frame(u_char *context, const struct pcap_pkthdr *header, const u_char *bytes)
{
    struct tap *tap = (struct tap *)context;
    struct fog_tap_message *message = &tap->message;
    struct fog_link_frame frame = {live_time(tap, header->ts), bytes, header->caplen, header->len, tap->link_type};
    message->count += fog_decoder_push(tap->decoder, &frame, message->packets + message->count);
    message->through = FOG_MAX(message->through, frame.time);
    if (message->count > FOG_TAP_BATCH - FOG_DECODER_BURST) {
        send_message(tap);
    }
}

static void count_drops(struct tap *tap)
{
    struct pcap_stat counts;
    if (pcap.pcap_stats(tap->handle, &counts) == 0) {
        tap->message.totals.dropped += counts.ps_drop - tap->drops_counted;
        tap->drops_counted = counts.ps_drop;
    }
}

static void capture(struct tap *tap, struct fog_error *err)
{
    struct fog_tap_message *message = &tap->message;
    struct pollfd wait = {pcap.pcap_get_selectable_fd(tap->handle), POLLIN, 0};
    for (int64_t next_count = 0, last_frame = 0; tap->is_heard; poll(&wait, 1, HEARTBEAT)) {
        read_clocks(tap);
        int64_t start = tap->now;
        int count = pcap.pcap_dispatch(tap->handle, MOST_AT_ONCE, take_frame, (u_char *)tap);
        if (count < 0) {
            fog_error_set(err, "%s", pcap.pcap_geterr(tap->handle));
            return;
        }
        if (count) {
            last_frame = start;
        } else {
            message->through = FOG_MAX(message->through, start - RING_DELAY);
        }
        if (start - last_frame > FOG_SECOND) {
            message->count += fog_decoder_flush(tap->decoder, message->packets + message->count);
        }
        if (start >= next_count) {
            next_count = start + FOG_SECOND / 4; /* libpcap reads files in /sys for this. */
            count_drops(tap);
        }
        send_message(tap);
    }
}

void fog_tap_run(const struct fog_tap_settings *settings, int socket,
                 bool (*give_up_root)(void *context, struct fog_error *err), void *context)
{
    struct tap *tap = fog_alloc(1, sizeof *tap);
    tap->socket = socket;
    tap->decoder = fog_decoder_new();
    tap->message.through = fog_clock_live();
    struct fog_error err = {""};
    if (open_interface(tap, settings, &err) && give_up_root(context, &err)) {
        send_message(tap);
        capture(tap, &err);
    }
    snprintf(tap->message.problem, sizeof tap->message.problem, "%.255s", err.message);
    send_message(tap);
    if (tap->handle) {
        pcap.pcap_close(tap->handle);
    }
    fog_decoder_free(tap->decoder);
    free(tap);
}
