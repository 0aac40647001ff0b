#include "traffic/content/content.h"

#include "base/memory.h"
#include "traffic/service.h"

enum {
    DIGESTED_BYTES = 64,
    PING_TIMESTAMP = 16, /* Most pings put the time first. */
};

/* Filler repeats a byte or counts upward, so each byte differs from the last by as much as that did. */
static bool is_filler(struct fog_cursor payload)
{
    fog_cursor_take(&payload, PING_TIMESTAMP);
    fog_cursor_limit(&payload, DIGESTED_BYTES);
    size_t breaks = 0;
    for (size_t i = 2; i < payload.left; i++) {
        breaks +=
            (uint8_t)(payload.next[i] - payload.next[i - 1]) != (uint8_t)(payload.next[i - 1] - payload.next[i - 2]);
    }
    return breaks <= payload.left / 4;
}

static bool is_tls_handshake(struct fog_cursor payload)
{
    return payload.left > 5 && payload.next[0] == 0x16 && payload.next[1] == 3 && payload.next[2] <= 4;
}

/* Of the first bytes.  A short payload's last word is read again and again, where xxHash would branch on its size. */
static uint32_t digest_start(const uint8_t *bytes, size_t size)
{
    uint64_t words[DIGESTED_BYTES / sizeof(uint64_t)];
    if (size < sizeof *words) {
        return fog_digest(bytes, size, 0);
    }
    size = FOG_MIN(size, DIGESTED_BYTES);
    uint64_t digest = size;
    for (size_t i = 0; i < FOG_COUNT(words); i++) {
        memcpy(&words[i], bytes + FOG_MIN(i * sizeof *words, size - sizeof *words), sizeof *words);
    }
    for (size_t i = 0; i < FOG_COUNT(words); i += 2) {
        digest += fog_hash_mix(words[i] ^ XXH_PRIME64_1 * (i + 1), words[i + 1] ^ XXH_PRIME64_2 * (i + 1));
    }
    return (uint32_t)(digest ^ digest >> 32) | 1U << 31;
}

/* As one function, since a cursor that is passed on must wait for the stores that made it. */
__attribute__((flatten)) void fog_content_read(struct fog_packet *packet, const uint8_t *bytes, size_t size)
{
    struct fog_cursor payload = fog_cursor_over(bytes, size);
    struct fog_content *content = &packet->content;
    content->digest = digest_start(bytes, size);
    content->lead = payload.next[0];

    if (packet->kind == FOG_PACKET_ECHO) {
        content->marks = is_filler(payload) ? FOG_MARK_FILLER : 0;
    } else if (packet->kind == FOG_PACKET_TCP && is_tls_handshake(payload)) {
        content->service = FOG_SERVICE_TLS;
    } else if (packet->kind != FOG_PACKET_PLAIN ||
               !(fog_content_read_naming(packet, payload) || fog_content_read_dns(packet, payload))) {
        (void)(fog_content_read_web(packet, payload) || fog_content_read_login(packet, payload));
    }
}
