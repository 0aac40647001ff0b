/* 802.11 data frames, and the radiotap header that monitor mode puts before them. */
#include "traffic/decode/walk.h"

enum {
    /* Frame control */
    VERSION_AND_TYPE = 0x000f,
    TYPE_DATA = 0x0008,
    NO_BODY = 0x0040,
    HAS_QOS = 0x0080,
    TO_DS = 0x0100,
    FROM_DS = 0x0200,
    PROTECTED = 0x4000,
    HAS_HT_CONTROL = 0x8000,
    /* QoS control */
    AGGREGATE = 0x0080,
    /* Radiotap's fields, then its flags */
    HAS_TIMER = 0x01,
    HAS_FLAGS = 0x02,
    PADDED = 0x20,
    BAD_CHECKSUM = 0x40,
};

static enum fog_skip walk_frame(struct fog_walk *walk, bool padded)
{
    struct fog_cursor *cur = &walk->cur;
    struct fog_mac *mac = walk->packet->mac;
    size_t had = cur->left;
    unsigned control = fog_cursor_le16(cur);
    if (cur->overrun) {
        return fog_walk_short(walk);
    }
    if ((control & (VERSION_AND_TYPE | NO_BODY)) != TYPE_DATA) {
        return FOG_SKIP_NOT_IP;
    }
    if (control & PROTECTED) {
        return FOG_SKIP_ENCRYPTED;
    }

    struct fog_mac address[4] = {0};
    fog_cursor_take(cur, 2);
    fog_cursor_copy(cur, address, 3 * sizeof *address);
    fog_cursor_take(cur, 2);
    if (control & TO_DS && control & FROM_DS) {
        fog_cursor_copy(cur, &address[3], sizeof *address);
    }
    mac[FOG_DESTINATION] = address[control & TO_DS ? 2 : 0];
    mac[FOG_SOURCE] = address[control & FROM_DS ? (control & TO_DS ? 3 : 2) : 1];

    unsigned qos = 0;
    if (control & HAS_QOS) {
        qos = fog_cursor_le16(cur);
        fog_cursor_take(cur, control & HAS_HT_CONTROL ? 4 : 0);
    }
    if (padded) {
        fog_cursor_take(cur, (cur->left - had) % 4);
    }
    if (qos & AGGREGATE) { /* A frame is one packet, so its first subframe stands for it. */
        fog_cursor_copy(cur, &mac[FOG_DESTINATION], sizeof *mac);
        fog_cursor_copy(cur, &mac[FOG_SOURCE], sizeof *mac);
        fog_cursor_take(cur, 2);
    }
    return cur->overrun ? fog_walk_short(walk) : fog_walk_llc(walk);
}

enum fog_skip fog_walk_wifi(struct fog_walk *walk)
{
    return walk_frame(walk, false);
}

enum fog_skip fog_walk_radiotap(struct fog_walk *walk)
{
    struct fog_cursor ahead = walk->cur, header;
    size_t size = fog_cursor_le32(&ahead) >> 16;
    if (size < 8 || !fog_walk_header(walk, size, &header)) {
        return fog_walk_short(walk);
    }
    fog_cursor_take(&header, 4);
    uint32_t present = fog_cursor_le32(&header);
    for (uint32_t word = present; word >> 31;) {
        word = fog_cursor_le32(&header);
    }
    if (present & HAS_TIMER) { /* Eight bytes, aligned to eight. */
        fog_cursor_take(&header, (header.left - size) % 8 + 8);
    }
    unsigned flags = present & HAS_FLAGS ? fog_cursor_u8(&header) : 0;
    return flags & BAD_CHECKSUM ? FOG_SKIP_MALFORMED : walk_frame(walk, flags & PADDED);
}
