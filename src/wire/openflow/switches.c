#include "wire/openflow/switches.h"

#include <errno.h>
#include <inttypes.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "wire/endpoint.h"

#define LISTING_GAP FOG_SECOND
#define LONGEST_SILENCE (15 * FOG_SECOND)
#define LAST_METER 0xffff0000 /* OFPM_MAX: the numbers above it are of virtual meters. */

enum {
    LISTING_XID = 1,
    READ_SIZE = 64 << 10,
    READS_PER_RUN = 4,
    LARGEST_BACKLOG = 2 << 20, /* Of bytes that a switch has not taken. */
    REPLY_HAS_MORE = 1,
    CAN_DROP = 1 << 1,
    CAN_COUNT_PACKETS = 1 << 1,
};

struct link {
    struct fog_switch public;
    int descriptor;
    enum { GREETING, NAMING, IDLE, LISTING } stage;
    int64_t asked_at, heard_at, next_listing;
    struct fog_buffer in;
    const char *fault; /* Why it is about to be closed. */
};

struct fog_switches {
    int listeners[FOG_MOST_LISTENERS];
    size_t n_listeners;
    struct link *links[FOG_MOST_SWITCHES];
    struct fog_switch_observer *observers;
    size_t n_refused;
    int64_t next_complaint;
};

static void tell(struct fog_switches *switches, struct link *link, struct fog_switch_news news)
{
    for (struct fog_switch_observer *observer = switches->observers; observer; observer = observer->next) {
        observer->hear(observer, &link->public, &news);
    }
}

/* A switch tries again every few seconds, so one warning a minute is enough. */
static void complain(struct fog_switches *switches, const struct sockaddr_storage *peer, const char *fault)
{
    char host[INET6_ADDRSTRLEN] = "";
    if (fog_clock_steady() >= switches->next_complaint) {
        getnameinfo((const struct sockaddr *)peer, sizeof *peer, host, sizeof host, NULL, 0, NI_NUMERICHOST);
        fog_warn("the switch at %s %s", host, fault);
        switches->next_complaint = fog_clock_steady() + FOG_MINUTE;
    }
}

static void free_link(struct link *link)
{
    if (link) {
        close(link->descriptor);
        fog_buffer_free(&link->in);
        fog_buffer_free(&link->public.out);
        free(link);
    }
}

static void discard_front(struct fog_buffer *buffer, size_t size)
{
    buffer->size -= size;
    memmove(buffer->bytes, buffer->bytes + size, buffer->size);
}

static void flush(struct link *link)
{
    struct fog_buffer *out = &link->public.out;
    ssize_t sent = out->size ? send(link->descriptor, out->bytes, out->size, MSG_NOSIGNAL) : 0;
    if (sent > 0) {
        discard_front(out, (size_t)sent);
    }
    if (out->size > LARGEST_BACKLOG) {
        link->fault = "does not take what it is sent";
    }
}

static void greet(struct fog_switches *switches, struct link *link, struct fog_of_message hello)
{
    if (hello.type != FOG_OF_HELLO || !fog_of_hello_agrees(hello)) {
        fog_of_write_hello_failed(&link->public.out, hello);
        link->fault = "does not speak OpenFlow 1.3 without TLS";
        switches->n_refused++;
        return;
    }
    fog_of_write(&link->public.out, FOG_OF_FEATURES_REQUEST, 0, (struct fog_cursor){0});
    link->stage = NAMING;
}

static void join(struct fog_switches *switches, struct link *link, struct fog_cursor features)
{
    struct fog_switch *public = &link->public;
    public->id = fog_cursor_be64(&features);
    fog_cursor_take(&features, 5); /* Buffers and tables. */
    if (fog_cursor_u8(&features) || features.overrun) {
        link->fault = "has opened an auxiliary connection, which is of no use here";
        return;
    }
    for (struct fog_switch *other = NULL; (other = fog_switches_next(switches, other));) {
        if (other->id == public->id) {
            switches->links[other->number]->fault = "has connected anew";
        }
    }
    snprintf(public->name, sizeof public->name, "%016" PRIx64, public->id);
    public->known_until = fog_clock_steady();
    fog_of_write_set_async(&public->out);
    fog_of_write_request(&public->out, 0, FOG_OF_METER_FEATURES);
    link->stage = IDLE;
    tell(switches, link, (struct fog_switch_news){.event = FOG_SWITCH_JOINED});
}

/* A switch that is slow to list its rules spends at most a fifth of its time on that. */
static void end_listing(struct link *link)
{
    int64_t now = fog_clock_steady();
    link->stage = IDLE;
    link->next_listing = link->asked_at + FOG_MIN(FOG_MAX(LISTING_GAP, 5 * (now - link->asked_at)), 8 * FOG_SECOND);
}

static void hear_part(struct fog_switches *switches, struct link *link, struct fog_cursor body)
{
    uint16_t part = fog_cursor_be16(&body), flags = fog_cursor_be16(&body);
    fog_cursor_take(&body, 4);
    if (part == FOG_OF_METER_FEATURES) {
        uint32_t count = fog_cursor_be32(&body), bands = fog_cursor_be32(&body), abilities = fog_cursor_be32(&body);
        link->public.n_meters = bands & CAN_DROP && abilities & CAN_COUNT_PACKETS ? FOG_MIN(count, LAST_METER) : 0;
    } else if (part == FOG_OF_FLOWS && link->stage == LISTING) {
        for (struct fog_of_flow flow; body.left;) {
            if (fog_of_read_flow_stats(&body, &flow)) {
                tell(switches, link, (struct fog_switch_news){FOG_SWITCH_LISTS, .flow = &flow});
            } else {
                switches->n_refused++;
            }
        }
        if (!(flags & REPLY_HAS_MORE)) {
            end_listing(link);
            link->public.known_until = link->asked_at;
            tell(switches, link, (struct fog_switch_news){.event = FOG_SWITCH_LISTED});
        }
    }
}

static void hear_error(struct fog_switches *switches, struct link *link, struct fog_of_message message)
{
    struct fog_error reason;
    fog_of_explain_error(message.body, &reason);
    if (message.xid == LISTING_XID) {
        end_listing(link);
        complain(switches, &link->public.peer, "refuses to list its rules");
    }
    tell(switches, link, (struct fog_switch_news){FOG_SWITCH_REFUSED, .xid = message.xid, .reason = reason.message});
}

static void hear(struct fog_switches *switches, struct link *link, struct fog_of_message message)
{
    struct fog_of_flow flow;
    if (link->stage == GREETING) {
        greet(switches, link, message);
    } else if (message.version != FOG_OF_VERSION) {
        switches->n_refused++;
    } else if (message.type == FOG_OF_ECHO_REQUEST) {
        fog_of_write(&link->public.out, FOG_OF_ECHO_REPLY, message.xid, message.body);
    } else if (link->stage == NAMING) {
        if (message.type == FOG_OF_FEATURES_REPLY) {
            join(switches, link, message.body);
        }
    } else if (message.type == FOG_OF_MULTIPART_REPLY) {
        hear_part(switches, link, message.body);
    } else if (message.type == FOG_OF_ERROR) {
        hear_error(switches, link, message);
    } else if (message.type == FOG_OF_BARRIER_REPLY) {
        tell(switches, link, (struct fog_switch_news){FOG_SWITCH_FINISHED, .xid = message.xid});
    } else if (message.type == FOG_OF_FLOW_REMOVED) {
        if (fog_of_read_flow_removed(message.body, &flow)) {
            tell(switches, link, (struct fog_switch_news){FOG_SWITCH_REMOVED, .flow = &flow});
        } else {
            switches->n_refused++;
        }
    }
}

/* Returns whether there may be more. */
static bool receive(struct fog_switches *switches, struct link *link)
{
    ssize_t size = recv(link->descriptor, fog_buffer_room(&link->in, READ_SIZE), READ_SIZE, 0);
    if (size <= 0) {
        link->fault = size < 0 && errno == EAGAIN ? link->fault : "has disconnected";
        return false;
    }
    link->in.size += (size_t)size;
    link->heard_at = link->stage < IDLE ? link->heard_at : fog_clock_steady();
    struct fog_cursor stream = fog_cursor_over(link->in.bytes, link->in.size);
    for (struct fog_of_message message; !link->fault && fog_of_next_message(&stream, &message);) {
        hear(switches, link, message);
    }
    if (stream.overrun) {
        link->fault = "has sent something that is not OpenFlow";
        switches->n_refused++;
    }
    discard_front(&link->in, link->in.size - stream.left);
    return !link->fault;
}

static void serve(struct fog_switches *switches, struct link *link)
{
    for (int i = 0; i < READS_PER_RUN && !link->fault && receive(switches, link); i++) {
    }
    int64_t now = fog_clock_steady();
    if (link->stage == IDLE && now >= link->next_listing) {
        fog_of_write_request(&link->public.out, LISTING_XID, FOG_OF_FLOWS);
        link->stage = LISTING;
        link->asked_at = link->heard_at = now;
    } else if (link->stage != IDLE && now - link->heard_at > LONGEST_SILENCE) {
        link->fault = "does not answer";
    }
    flush(link);
    if (link->fault) {
        complain(switches, &link->public.peer, link->fault);
        switches->links[link->public.number] = NULL;
        free_link(link);
    }
}

static bool is_admitted(struct fog_switches *switches, const struct sockaddr_storage *peer)
{
    for (struct fog_switch_observer *observer = switches->observers; observer; observer = observer->next) {
        if (observer->admits && !observer->admits(observer, peer)) {
            return false;
        }
    }
    return true;
}

static void accept_one(struct fog_switches *switches, int listener)
{
    struct sockaddr_storage peer = {0};
    int descriptor =
        accept4(listener, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (descriptor < 0) {
        return;
    }
    unsigned number = 0;
    while (number < FOG_MOST_SWITCHES && switches->links[number]) {
        number++;
    }
    if (number == FOG_MOST_SWITCHES || !is_admitted(switches, &peer)) {
        complain(switches, &peer,
                 number == FOG_MOST_SWITCHES ? "is one too many" : "is refused, since it is not named as an exporter");
        switches->n_refused++;
        close(descriptor);
        return;
    }
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    struct link *link = switches->links[number] = fog_alloc(1, sizeof *link);
    *link = (struct link){{.number = number, .peer = peer}, descriptor, .heard_at = fog_clock_steady()};
    fog_of_write_hello(&link->public.out);
}

struct fog_switches *fog_switches_listen(const char *const *addresses, size_t count, struct fog_error *err)
{
    if (count > FOG_MOST_LISTENERS) {
        fog_error_set(err, "there can be at most %d addresses for OpenFlow", FOG_MOST_LISTENERS);
        return NULL;
    }
    struct fog_switches *switches = fog_alloc(1, sizeof *switches);
    for (size_t i = 0; i < count; i++, switches->n_listeners++) {
        if ((switches->listeners[i] = fog_endpoint_listen(addresses[i], SOCK_STREAM, err)) < 0) {
            fog_switches_close(switches);
            return NULL;
        }
    }
    return switches;
}

void fog_switches_close(struct fog_switches *switches)
{
    if (switches) {
        for (unsigned i = 0; i < FOG_MOST_SWITCHES; i++) {
            free_link(switches->links[i]);
        }
        for (size_t i = 0; i < switches->n_listeners; i++) {
            close(switches->listeners[i]);
        }
        free(switches);
    }
}

void fog_switches_observe(struct fog_switches *switches, struct fog_switch_observer *observer)
{
    observer->next = switches->observers;
    switches->observers = observer;
}

void fog_switches_forget(struct fog_switches *switches, struct fog_switch_observer *observer)
{
    struct fog_switch_observer **link = &switches->observers;
    while (*link != observer) {
        link = &(*link)->next;
    }
    *link = observer->next;
}

size_t fog_switches_waits(const struct fog_switches *switches, struct pollfd *waits)
{
    size_t count = 0;
    for (; count < switches->n_listeners; count++) {
        waits[count] = (struct pollfd){switches->listeners[count], .events = POLLIN};
    }
    for (unsigned i = 0; i < FOG_MOST_SWITCHES; i++) {
        const struct link *link = switches->links[i];
        if (link) {
            waits[count++] =
                (struct pollfd){link->descriptor, .events = link->public.out.size ? POLLIN | POLLOUT : POLLIN};
        }
    }
    return count;
}

size_t fog_switches_run(struct fog_switches *switches)
{
    switches->n_refused = 0;
    for (size_t i = 0; i < switches->n_listeners; i++) {
        accept_one(switches, switches->listeners[i]);
    }
    for (unsigned i = 0; i < FOG_MOST_SWITCHES; i++) {
        if (switches->links[i]) {
            serve(switches, switches->links[i]);
        }
    }
    return switches->n_refused;
}

void fog_switches_flush(struct fog_switches *switches)
{
    for (unsigned i = 0; i < FOG_MOST_SWITCHES; i++) {
        if (switches->links[i]) {
            flush(switches->links[i]);
        }
    }
}

struct fog_switch *fog_switches_next(struct fog_switches *switches, const struct fog_switch *previous)
{
    for (unsigned i = previous ? previous->number + 1 : 0; i < FOG_MOST_SWITCHES; i++) {
        if (switches->links[i] && switches->links[i]->stage >= IDLE) {
            return &switches->links[i]->public;
        }
    }
    return NULL;
}
