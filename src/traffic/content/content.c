#include "traffic/content/content.h"

#include "base/hash.h"
#include "base/memory.h"

enum {
    DIGESTED_BYTES = 64
};

void fog_content_read(struct fog_packet *packet, struct fog_cursor payload)
{
    packet->content.digest = (uint32_t)fog_hash(payload.next, FOG_MIN(payload.left, DIGESTED_BYTES), 0);
    packet->content.lead = payload.next[0];
}
