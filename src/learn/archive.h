/* The bytes of a model file.  One function describes a part of a model for both directions: each call here writes a
 * field when saving, and fills it when loading.  Everything is a little-endian 32-bit word, or text.
 *
 * Loading trusts nothing.  A short read or a bad value sets 'damaged', after which counts read as 0 and arrays as
 * NULL, so a loader tests it before it looks into an array. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/cursor.h"

struct fog_archive {
    struct fog_buffer *out;  /* NULL when loading. */
    struct fog_cursor in;    /* When loading, */
    struct fog_arena *arena; /* and where the model goes. */
    bool damaged;
    size_t depth;      /* Of nested recipes. */
    size_t parameters; /* The learned numbers that have passed. */
};

static inline bool fog_archive_loading(const struct fog_archive *archive)
{
    return !archive->out;
}

/* Marks the archive as damaged unless 'holds'.  Returns whether it is still sound. */
static inline bool fog_archive_check(struct fog_archive *archive, bool holds)
{
    archive->damaged |= !holds;
    return !archive->damaged;
}

void fog_archive_count(struct fog_archive *archive, size_t *count, size_t most);
/* A count of things that follow, so that it cannot exceed the bytes that are left. */
void fog_archive_length(struct fog_archive *archive, size_t *count);
void fog_archive_flag(struct fog_archive *archive, bool *flag);
void fog_archive_float(struct fog_archive *archive, float *value);
void fog_archive_text(struct fog_archive *archive, const char **text);

/* Each returns 'items' when saving, and a new array when loading.  Floats must be finite. */
void *fog_archive_words(struct fog_archive *archive, void *items, size_t n_words);
float *fog_archive_floats(struct fog_archive *archive, float *items, size_t count);
const char **fog_archive_texts(struct fog_archive *archive, const char **items, size_t count);
/* Zeroed room for structs whose fields pass next. */
void *fog_archive_room(struct fog_archive *archive, void *items, size_t count, size_t item_size);
