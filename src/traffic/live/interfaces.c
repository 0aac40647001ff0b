#include "traffic/live/interfaces.h"

#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/message.h"
#include "traffic/live/tap.h"

enum {
    MESSAGES_PER_RUN = 64,
    LONGEST_BACKLOG = 512 << 10, /* Past this many bytes, an interface no longer waits for a quiet one. */
};

struct interface {
    char name[IF_NAMESIZE];
    int socket;      /* -1 while it has no tap. */
    bool is_greeted; /* The tap has said that it works. */
    bool is_lost;
    int64_t next_try;
    struct fog_source_totals earlier; /* Of the taps before this one. */
    struct fog_tap_message message;
    size_t next; /* Its first packet that has not been passed on. */
};

struct interfaces {
    struct fog_source source;
    struct fog_source_part parts[FOG_MOST_INTERFACES];
    struct fog_interface_settings settings;
    struct interface all[];
};

static bool has_packets(const struct interface *interface)
{
    return interface->next < interface->message.count;
}

/* The earliest time at which it can still yield a packet. */
static int64_t front(const struct interface *interface)
{
    return has_packets(interface)  ? interface->message.packets[interface->next].time
           : interface->socket < 0 ? INT64_MAX
                                   : interface->message.through;
}

static struct fog_source_totals totals_of(const struct interface *interface)
{
    struct fog_source_totals totals = interface->earlier;
    fog_source_totals_add(&totals, &interface->message.totals);
    return totals;
}

static void drop_tap(struct interface *interface)
{
    close(interface->socket);
    interface->socket = -1;
    interface->earlier = totals_of(interface);
    interface->message.totals = (struct fog_source_totals){0};
    interface->next_try = fog_clock_live() + (interface->is_greeted ? 0 : FOG_SECOND);
}

/* Returns whether there was a message.  If it was the tap's last, its 'problem' is set. */
static bool receive(struct interface *interface, int flags)
{
    struct fog_tap_message *message = &interface->message;
    ssize_t size = fog_message_receive(interface->socket, message, sizeof *message, NULL, flags);
    if (size < 0) {
        return false;
    }
    interface->next = 0;
    if ((size_t)size != offsetof(struct fog_tap_message, packets) + message->count * sizeof *message->packets) {
        message->count = 0;
        strcpy(message->problem, "the capture process ended");
    }
    message->problem[sizeof message->problem - 1] = '\0';
    if (message->problem[0]) {
        drop_tap(interface);
    } else {
        interface->is_greeted = true;
    }
    return true;
}

static void tell_change(struct interface *interface)
{
    bool is_lost = interface->socket < 0;
    if (is_lost && !interface->is_lost) {
        fog_warn("%s: %s; waiting for it", interface->name, interface->message.problem);
    } else if (!is_lost && interface->is_lost) {
        fog_note("%s: capturing again", interface->name);
    }
    interface->is_lost = is_lost;
}

static bool start_tap(struct interfaces *interfaces, struct interface *interface, struct fog_error *err)
{
    interface->is_greeted = false;
    interface->message.through = fog_clock_live();
    interface->socket = interfaces->settings.start_tap(interfaces->settings.context, interface->name, err);
    return interface->socket >= 0;
}

static bool is_up(const struct interface *interface)
{
    struct ifreq request = {0};
    memcpy(request.ifr_name, interface->name, sizeof request.ifr_name);
    int asker = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool up = ioctl(asker, SIOCGIFFLAGS, &request) == 0 && request.ifr_flags & IFF_UP;
    close(asker);
    return up || strcmp(interface->name, "any") == 0;
}

static void refill(struct interface *interface, size_t number, size_t *allowance)
{
    while (*allowance && interface->socket >= 0 && !has_packets(interface) && receive(interface, MSG_DONTWAIT)) {
        --*allowance;
        tell_change(interface);
        for (size_t i = 0; number && i < interface->message.count; i++) {
            interface->message.packets[i].interface = (uint8_t)number;
        }
    }
}

static bool is_backed_up(const struct interface *interface)
{
    int backlog = 0;
    ioctl(interface->socket, FIONREAD, &backlog);
    return backlog > LONGEST_BACKLOG;
}

/* Passes on the packets of one interface that come before all others'.  Returns false if that means waiting. */
static bool pass_earliest(struct interfaces *interfaces, const struct fog_traffic_sink *sink)
{
    struct interface *earliest = NULL, *end = interfaces->all + interfaces->settings.count;
    for (struct interface *each = interfaces->all; each < end; each++) {
        earliest = has_packets(each) && (!earliest || front(each) < front(earliest)) ? each : earliest;
    }
    if (!earliest) {
        return false;
    }
    int64_t limit = INT64_MAX;
    for (const struct interface *each = interfaces->all; each < end; each++) {
        limit = each == earliest ? limit : FOG_MIN(limit, front(each));
    }
    if (front(earliest) > limit && is_backed_up(earliest)) {
        limit = INT64_MAX;
    }
    size_t first = earliest->next;
    while (has_packets(earliest) && front(earliest) <= limit) {
        earliest->next++;
    }
    sink->packets(sink->context, earliest->message.packets + first, earliest->next - first);
    return earliest->next > first;
}

/* What is left over when the allowance ends has more behind it, which ends the sensor's next wait at once. */
static void merge(struct interfaces *interfaces, const struct fog_traffic_sink *sink)
{
    size_t allowance = MESSAGES_PER_RUN;
    do {
        for (size_t i = 0; i < interfaces->settings.count; i++) {
            refill(&interfaces->all[i], i, &allowance);
        }
    } while (pass_earliest(interfaces, sink));
}

static int64_t run(struct fog_source *source, int64_t now, const struct fog_traffic_sink *sink)
{
    struct interfaces *interfaces = (struct interfaces *)source;
    merge(interfaces, sink);
    int64_t through = now;
    source->totals = (struct fog_source_totals){0};
    for (size_t i = 0; i < interfaces->settings.count; i++) {
        struct interface *interface = &interfaces->all[i];
        struct fog_error err;
        if (interface->socket < 0 && now >= interface->next_try && is_up(interface) &&
            !start_tap(interfaces, interface, &err)) {
            fog_warn("%s: %s", interface->name, err.message);
            interface->next_try = now + FOG_MINUTE;
        }
        interfaces->parts[i] = (struct fog_source_part){interface->name, totals_of(interface)};
        fog_source_totals_add(&source->totals, &interfaces->parts[i].totals);
        through = FOG_MIN(through, front(interface));
    }
    return through;
}

static size_t list_waits(struct fog_source *source, struct pollfd waits[FOG_SOURCE_DESCRIPTORS])
{
    const struct interfaces *interfaces = (struct interfaces *)source;
    for (size_t i = 0; i < interfaces->settings.count; i++) {
        const struct interface *interface = &interfaces->all[i];
        bool waits_for_another = has_packets(interface) && !is_backed_up(interface);
        waits[i] = (struct pollfd){waits_for_another ? -1 : interface->socket, POLLIN, 0};
    }
    return interfaces->settings.count;
}

static void close_all(struct fog_source *source)
{
    struct interfaces *interfaces = (struct interfaces *)source;
    for (size_t i = 0; i < interfaces->settings.count; i++) {
        if (interfaces->all[i].socket >= 0) {
            close(interfaces->all[i].socket);
        }
    }
    free(interfaces);
}

static bool open_one(struct interfaces *interfaces, const char *name, struct fog_error *err)
{
    struct interface *interface = &interfaces->all[interfaces->settings.count++];
    interface->socket = -1;
    if (snprintf(interface->name, sizeof interface->name, "%s", name) >= IF_NAMESIZE) {
        return fog_fail_at(err, name, 0, "no such interface");
    }
    if (!start_tap(interfaces, interface, err)) {
        return false;
    }
    receive(interface, 0);
    bool may_come = interface->message.is_down || (interfaces->settings.may_be_missing && !is_up(interface));
    if (interface->socket < 0 && !may_come) {
        return fog_fail_at(err, name, 0, "%s", interface->message.problem);
    }
    tell_change(interface);
    return true;
}

struct fog_source *fog_interfaces_open(const struct fog_interface_settings *settings, struct fog_error *err)
{
    if (settings->count > FOG_MOST_INTERFACES) {
        fog_error_set(err, "at most %d interfaces can be watched", FOG_MOST_INTERFACES);
        return NULL;
    }
    struct interfaces *interfaces = fog_alloc(1, sizeof *interfaces + settings->count * sizeof *interfaces->all);
    interfaces->source = (struct fog_source){.name = "interfaces",
                                             .parts = interfaces->parts,
                                             .n_parts = settings->count,
                                             .waits = list_waits,
                                             .run = run,
                                             .close = close_all};
    interfaces->settings = *settings;
    interfaces->settings.count = 0;
    for (size_t i = 0; i < settings->count; i++) {
        if (!open_one(interfaces, settings->names[i], err)) {
            close_all(&interfaces->source);
            return NULL;
        }
        interfaces->parts[i].name = interfaces->all[i].name;
    }
    return &interfaces->source;
}
