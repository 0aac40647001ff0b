#include "learn/archive.h"

#include <math.h>

#include "base/simd.h"
#include "base/text.h"

static uint32_t pass_word(struct fog_archive *archive, uint32_t word)
{
    if (fog_archive_loading(archive)) {
        word = fog_cursor_le32(&archive->in);
        return fog_archive_check(archive, !archive->in.overrun) ? word : 0;
    }
    uint32_t stored = htole32(word);
    fog_buffer_add(archive->out, &stored, sizeof stored);
    return word;
}

void fog_archive_count(struct fog_archive *archive, size_t *count, size_t most)
{
    size_t passed = pass_word(archive, (uint32_t)*count);
    if (fog_archive_loading(archive)) {
        *count = fog_archive_check(archive, passed <= most) ? passed : 0;
    }
}

void fog_archive_length(struct fog_archive *archive, size_t *count)
{
    fog_archive_count(archive, count, archive->in.left);
}

void fog_archive_flag(struct fog_archive *archive, bool *flag)
{
    *flag = pass_word(archive, *flag);
}

void fog_archive_float(struct fog_archive *archive, float *value)
{
    *value = fog_float_from_bits(pass_word(archive, fog_float_bits(*value)));
    fog_archive_check(archive, isfinite(*value));
}

void fog_archive_text(struct fog_archive *archive, const char **text)
{
    size_t size = fog_archive_loading(archive) ? 0 : strlen(*text);
    fog_archive_length(archive, &size);
    if (!fog_archive_loading(archive)) {
        fog_buffer_add(archive->out, *text, size);
        return;
    }
    if (archive->damaged) {
        *text = "";
        return;
    }
    const char *bytes = (const char *)fog_cursor_take(&archive->in, size);
    struct fog_buffer clean = {0};
    fog_text_clean(fog_archive_check(archive, bytes) ? (struct fog_span){bytes, size} : fog_span_of(""), &clean);
    *text = fog_arena_text(archive->arena, clean.bytes, clean.size);
    fog_buffer_free(&clean);
}

static void copy_little_endian(char *to, const char *from, size_t n_words)
{
    for (size_t i = 0; i < n_words; i++) {
        uint32_t word;
        memcpy(&word, from + i * sizeof word, sizeof word);
        word = htole32(word);
        memcpy(to + i * sizeof word, &word, sizeof word);
    }
}

void *fog_archive_words(struct fog_archive *archive, void *items, size_t n_words)
{
    size_t size = n_words * sizeof(uint32_t);
    if (!fog_archive_loading(archive)) {
        copy_little_endian(fog_buffer_room(archive->out, size), items, n_words);
        archive->out->size += size;
        return items;
    }
    if (!fog_archive_check(archive, n_words <= archive->in.left / sizeof(uint32_t))) {
        return NULL;
    }
    items = fog_arena_take(archive->arena, size, 1);
    copy_little_endian(items, (const char *)fog_cursor_take(&archive->in, size), n_words);
    return items;
}

float *fog_archive_floats(struct fog_archive *archive, float *items, size_t count)
{
    items = fog_archive_words(archive, items, count);
    int wild = 0;
    for (size_t i = 0; items && i < count; i++) {
        wild |= !isfinite(items[i]);
    }
    archive->parameters += count;
    fog_archive_check(archive, !wild);
    return items;
}

const char **fog_archive_texts(struct fog_archive *archive, const char **items, size_t count)
{
    items = fog_archive_room(archive, items, count, sizeof *items);
    for (size_t i = 0; i < count; i++) {
        fog_archive_text(archive, &items[i]);
    }
    return items;
}

void *fog_archive_room(struct fog_archive *archive, void *items, size_t count, size_t item_size)
{
    return fog_archive_loading(archive) ? fog_arena_alloc(archive->arena, count, item_size) : items;
}
