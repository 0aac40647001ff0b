/* Listens as one more controller of one or more switches.  It greets each, keeps it connected, reads its flow tables
 * about once a second, and tells its observers.  It stays in the role "equal", asks for no packets, and changes nothing
 * by itself.  Nothing here blocks, and times are on the steady clock. */
#pragma once

#include <poll.h>
#include <sys/socket.h>

#include "wire/openflow/messages.h"

enum {
    FOG_MOST_SWITCHES = 60,
    FOG_MOST_LISTENERS = 4,
    FOG_FIRST_FREE_XID = 16 /* Observers number their requests from here. */
};

struct fog_switch {
    unsigned number; /* Below FOG_MOST_SWITCHES, and used again after it has left. */
    uint64_t id;
    char name[17]; /* The id as Open vSwitch shows it. */
    struct sockaddr_storage peer;
    uint32_t n_meters;     /* That can drop by a rate of packets. */
    int64_t known_until;   /* Rules older than this have been listed before, or are older than the connection. */
    struct fog_buffer out; /* Add messages here, and call fog_switches_flush(). */
};

enum fog_switch_event {
    FOG_SWITCH_JOINED,
    FOG_SWITCH_LISTS,    /* 'flow' */
    FOG_SWITCH_LISTED,   /* That was all. */
    FOG_SWITCH_REMOVED,  /* 'flow' */
    FOG_SWITCH_REFUSED,  /* 'xid', 'reason' */
    FOG_SWITCH_FINISHED, /* With all before the barrier 'xid'. */
};

struct fog_switch_news {
    enum fog_switch_event event;
    const struct fog_of_flow *flow;
    uint32_t xid;
    const char *reason;
};

/* The first member of whatever observes. */
struct fog_switch_observer {
    void (*hear)(struct fog_switch_observer *observer, struct fog_switch *from, const struct fog_switch_news *news);
    bool (*admits)(struct fog_switch_observer *observer, const struct sockaddr_storage *peer); /* Optional. */
    struct fog_switch_observer *next;
};

struct fog_switches;

struct fog_switches *fog_switches_listen(const char *const *addresses, size_t count, struct fog_error *err);
/* Tells no observer. */
void fog_switches_close(struct fog_switches *switches);
void fog_switches_observe(struct fog_switches *switches, struct fog_switch_observer *observer);
void fog_switches_forget(struct fog_switches *switches, struct fog_switch_observer *observer);

/* Fills in at most one for each listener and each switch. */
size_t fog_switches_waits(const struct fog_switches *switches, struct pollfd *waits);
/* Does a bounded amount of what is ready.  Returns how many messages and peers it has had to refuse. */
size_t fog_switches_run(struct fog_switches *switches);
void fog_switches_flush(struct fog_switches *switches);
/* Goes through those that have joined, from NULL to NULL. */
struct fog_switch *fog_switches_next(struct fog_switches *switches, const struct fog_switch *previous);
