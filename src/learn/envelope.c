#include "learn/envelope.h"

#include "base/hash.h"

bool fog_envelope_recognise(const struct fog_envelope *envelope, struct fog_cursor head)
{
    return head.left >= sizeof envelope->magic && memcmp(head.next, envelope->magic, sizeof envelope->magic) == 0;
}

bool fog_envelope_open(const struct fog_envelope *envelope, struct fog_cursor *file, const char *name,
                       struct fog_error *err)
{
    if (!fog_envelope_recognise(envelope, *file)) {
        return fog_fail_at(err, name, 0, "this is not a fogbell %s", envelope->noun);
    }
    struct fog_cursor whole = *file;
    size_t size = file->left - sizeof(uint64_t);
    uint64_t checksum = fog_hash(fog_cursor_take(&whole, size), size, 0);
    fog_cursor_limit(file, size);
    fog_cursor_take(file, sizeof envelope->magic);
    uint32_t version = fog_cursor_le32(file);
    if (!file->overrun && version != envelope->version) {
        return fog_fail_at(err, name, 0, "the %s has format %u, but this fogbell reads format %u%s", envelope->noun,
                           version, envelope->version, version > envelope->version ? "; use a newer fogbell" : "");
    }
    return checksum == fog_cursor_le64(&whole) ||
           fog_fail_at(err, name, 0, "the %s is damaged or cut short: its checksum does not match", envelope->noun);
}

uint64_t fog_envelope_checksum(const void *bytes, size_t size)
{
    struct fog_cursor end = fog_cursor_over((const char *)bytes + size - sizeof(uint64_t), sizeof(uint64_t));
    return fog_cursor_le64(&end);
}

size_t fog_envelope_begin(const struct fog_envelope *envelope, struct fog_buffer *out)
{
    size_t start = out->size;
    uint32_t version = htole32(envelope->version);
    fog_buffer_add(out, envelope->magic, sizeof envelope->magic);
    fog_buffer_add(out, &version, sizeof version);
    return start;
}

void fog_envelope_seal(struct fog_buffer *out, size_t start)
{
    uint64_t checksum = htole64(fog_hash(out->bytes + start, out->size - start, 0));
    fog_buffer_add(out, &checksum, sizeof checksum);
}
