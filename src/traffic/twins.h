/* A gateway that is watched on both sides sees each forwarded packet twice, and under two names if it does NAT.  This
 * passes each packet once, under its inside address.
 *
 * NAT keeps a packet's remote end, size, TCP numbers and content.  So a packet to or from the gateway's own address
 * waits a moment, and is dropped if one like it was seen that does not involve that address. */
#pragma once

#include "traffic/home.h"
#include "traffic/packet.h"

typedef void fog_packet_handler(void *context, const struct fog_packet *packets, size_t count);

struct fog_twins;

/* 'home' must outlast it, and may change. */
struct fog_twins *fog_twins_new(const struct fog_home *home, fog_packet_handler *pass, void *context);
void fog_twins_free(struct fog_twins *twins);

void fog_twins_add(struct fog_twins *twins, const struct fog_packet *packets, size_t count);
/* Decides on the packets that have waited long enough at 'now'.  INT64_MAX decides on all. */
void fog_twins_advance(struct fog_twins *twins, int64_t now);
