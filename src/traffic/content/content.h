/* Reads the few things in a payload that tell attacks from normal use.  It keeps digests, marks and names. */
#pragma once

#include "base/cursor.h"
#include "base/hash.h"
#include "base/simd.h"
#include "traffic/packet.h"

enum fog_mark {
    FOG_MARK_REFUSAL = 1 << 0,    /* Of a login. */
    FOG_MARK_ACCEPTANCE = 1 << 1, /* Of a login, or of a request that may have held one. */
    FOG_MARK_FILLER = 1 << 2,     /* An echo that holds a simple pattern, as ping's does. */
};

/* Fills 'content' and, for DNS, 'dns' and 'role'; for DHCP and mDNS, 'kind' and 'naming'.  The rest of 'packet' is
 * already decoded and those are zero. 'bytes' are the captured part of its payload; there is at least one. */
void fog_content_read(struct fog_packet *packet, const uint8_t *bytes, size_t size);

/* The readers behind it.  Each returns whether the payload was its to read. */
bool fog_content_read_dns(struct fog_packet *packet, struct fog_cursor payload);
bool fog_content_read_naming(struct fog_packet *packet, struct fog_cursor payload);
bool fog_content_read_web(struct fog_packet *packet, struct fog_cursor payload);
bool fog_content_read_login(struct fog_packet *packet, struct fog_cursor payload);

/* 'records' follow the question of a response. */
void fog_content_read_answers(struct fog_dns *dns, struct fog_cursor records, unsigned count);

/* Never 0, which stands for none. */
static inline uint32_t fog_digest(const void *bytes, size_t size, uint32_t earlier)
{
    return (uint32_t)fog_hash(bytes, size, earlier) | 1U << 31;
}

/* Inlined, so that the comparison with a literal is too. */
FOG_INLINE bool fog_starts_with(struct fog_cursor payload, const char *text)
{
    return payload.left >= strlen(text) && memcmp(payload.next, text, strlen(text)) == 0;
}
