/* A tap is a process that captures on one interface with libpcap, decodes, and sends the packets to the sensor.
 * libpcap can only open an interface in the process that reads it, and that takes root.  So each opening gets a new
 * process, which gives up root before it reads. */
#pragma once

#include "base/error.h"
#include "traffic/source.h"

enum { FOG_TAP_BATCH = 320 };

struct fog_tap_settings {
    const char *interface;
    const char *filter; /* NULL for none. */
    bool promiscuous;
    size_t ring; /* Bytes in which the kernel keeps frames for us. */
};

/* The first one comes at once and has no packets.  Later ones come at least twenty times a second. */
struct fog_tap_message {
    int64_t through; /* No later message has an earlier packet. */
    struct fog_source_totals totals;
    bool is_down;
    char problem[256]; /* Set in the last one. */
    uint32_t count;
    struct fog_packet packets[FOG_TAP_BATCH]; /* Only 'count' are sent. */
};

/* Runs until the interface or the other end of 'socket' is gone. */
void fog_tap_run(const struct fog_tap_settings *settings, int socket,
                 bool (*give_up_root)(void *context, struct fog_error *err), void *context);

/* Whether 'filter' is a BPF expression that suits Ethernet. */
bool fog_tap_check_filter(const char *filter, struct fog_error *err);
