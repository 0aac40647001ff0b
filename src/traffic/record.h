/* What a flow export, a switch or a log says of a flow: one direction of it or both, for all of its life or a part. */
#pragma once

#include "traffic/packet.h"

struct fog_record {
    struct fog_tuple tuple;
    int64_t first, last;
    /* Sent by the tuple's source and by its destination, scaled up where the exporter samples. */
    uint64_t packets[2];
    uint64_t bytes[2];
    uint8_t tcp_flags[2];
    bool has_tcp_flags;
};
