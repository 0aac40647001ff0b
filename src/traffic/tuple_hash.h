/* The hash by which flows are found.  It is the same for both directions, and keyed at random for each process. */
#pragma once

#include "traffic/packet.h"

uint32_t fog_tuple_hash(const struct fog_tuple *tuple);
