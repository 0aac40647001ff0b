/* The source that is a UDP socket, to which routers and switches export NetFlow, IPFIX or sFlow. */
#pragma once

#include "base/error.h"
#include "traffic/source.h"

/* Listens at 'endpoint', as fog_endpoint_listen() does.  It takes datagrams from loopback and from 'exporters', which
 * are copied, and counts the others as skipped. */
struct fog_source *fog_collector_open(const char *endpoint, const struct fog_prefix *exporters, size_t n_exporters,
                                      struct fog_error *err);
