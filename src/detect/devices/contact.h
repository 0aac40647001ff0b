/* A flow as one of its two ends sees it: which service, with whom, and when. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "detect/devices/device.h"
#include "traffic/flow/flow.h"
#include "traffic/service.h"

/* A use is a service in one word: the port, the protocol above it, and these. */
enum {
    FOG_USE_LOCAL = 1 << 24,  /* The other end is on a local network. */
    FOG_USE_SERVED = 1 << 25, /* The other end is the client. */
    FOG_USE_ANY = 1 << 26,    /* Always set, so that no use is 0. */
    FOG_HIGH_PORTS = 0xffff,  /* Stands for all ports that are picked at random. */
};

struct fog_contact {
    const struct fog_flow *flow;
    unsigned side;
    struct fog_device *device, *neighbour; /* This end and the other; NULL where that is no known device. */
    uint32_t use;
    uint32_t peer;   /* A digest of the neighbour, or of the outside host's network. */
    uint32_t domain; /* That DNS gave for an outside host; or 0. */
    int64_t began;
    uint32_t minute; /* Since 1970, and never 0. */
};

static inline uint32_t fog_minute_of(int64_t time)
{
    return (uint32_t)FOG_MAX(time / FOG_MINUTE, 1);
}

static inline uint8_t fog_use_protocol(uint32_t use)
{
    return (uint8_t)(use >> 16);
}

static inline enum fog_service fog_use_service(uint32_t use)
{
    return fog_service_of_port[(uint16_t)use];
}

static inline bool fog_use_is_housekeeping(uint32_t use)
{
    return fog_service_is_housekeeping(fog_use_service(use));
}

/* Calls and live video go straight to whoever is watching, on ports that the two ends agree on. */
static inline bool fog_use_is_peer_to_peer(uint32_t use)
{
    return fog_use_protocol(use) == IPPROTO_UDP && (uint16_t)use == FOG_HIGH_PORTS;
}

uint32_t fog_use_of(const struct fog_flow *flow, unsigned side, bool is_local);
/* Adds "TCP port 23 (telnet)" or the like. */
void fog_use_describe(uint32_t use, struct fog_buffer *out);

/* Whether the device connects to an address that it never asked DNS for, though its look-ups have long been in view. */
bool fog_contact_is_unlooked(const struct fog_contact *contact);
/* Adds the other end's address, and its name if it has one.  'domain' may be NULL. */
void fog_contact_describe_peer(const struct fog_contact *contact, const char *domain, struct fog_buffer *out);
