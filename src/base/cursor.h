/* A cursor over untrusted bytes, shared by every decoder.  'overrun' stays set after a short read, so a decoder reads
 * a whole header and tests it once, before it trusts any of the values. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct fog_cursor {
    const uint8_t *next;
    size_t left;
    bool overrun;
};

static inline struct fog_cursor fog_cursor_over(const void *bytes, size_t size)
{
    return (struct fog_cursor){.next = bytes, .left = size};
}

/* Consumes 'size' bytes and returns them, or NULL once the bytes run out. */
static inline const uint8_t *fog_cursor_take(struct fog_cursor *cur, size_t size)
{
    if (cur->left < size) {
        cur->overrun = true;
        cur->left = 0;
        return NULL;
    }
    const uint8_t *taken = cur->next;
    cur->next += size;
    cur->left -= size;
    return taken;
}

/* Consumes 'size' bytes into 'out', which is zeroed once the bytes run out. */
static inline void fog_cursor_copy(struct fog_cursor *cur, void *out, size_t size)
{
    const uint8_t *taken = fog_cursor_take(cur, size);
    if (taken) {
        memcpy(out, taken, size);
    } else {
        memset(out, 0, size);
    }
}

/* Forgets what lies past the next 'size' bytes, such as a frame's padding. */
static inline void fog_cursor_limit(struct fog_cursor *cur, size_t size)
{
    if (size < cur->left) {
        cur->left = size;
    }
}

/* Defines fog_cursor_u8(), fog_cursor_be16() and the like.  Each yields 0 once the bytes run out. */
#define FOG_CURSOR_READER(name, type, to_host)                                                                         \
    static inline type fog_cursor_##name(struct fog_cursor *cur)                                                       \
    {                                                                                                                  \
        type value;                                                                                                    \
        fog_cursor_copy(cur, &value, sizeof value);                                                                    \
        return to_host(value);                                                                                         \
    }

FOG_CURSOR_READER(u8, uint8_t, (uint8_t))
FOG_CURSOR_READER(be16, uint16_t, be16toh)
FOG_CURSOR_READER(be32, uint32_t, be32toh)
FOG_CURSOR_READER(be64, uint64_t, be64toh)
FOG_CURSOR_READER(le16, uint16_t, le16toh)
FOG_CURSOR_READER(le32, uint32_t, le32toh)
FOG_CURSOR_READER(le64, uint64_t, le64toh)
