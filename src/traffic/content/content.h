/* Reads the few things in a payload that tell attacks from normal use.  It keeps digests and marks, never the text. */
#pragma once

#include "base/cursor.h"
#include "traffic/packet.h"

/* Fills 'content' and, for DNS, 'dns' and 'role'.  The rest of 'packet' is already decoded and those are zero.
 * 'payload' is the captured part of its payload, and is not empty. */
void fog_content_read(struct fog_packet *packet, struct fog_cursor payload);
