/* What surrounds the fields of a stored file: the magic and the format's version before, the XXH3 of it all after. */
#pragma once

#include "learn/archive.h"

struct fog_envelope {
    char magic[8];
    uint32_t version;
    const char *noun; /* "model" */
};

/* Whether a file that starts with these bytes is meant to be one of this sort. */
bool fog_envelope_recognise(const struct fog_envelope *envelope, struct fog_cursor head);
/* Leaves 'file' over the fields.  'name' is for messages. */
bool fog_envelope_open(const struct fog_envelope *envelope, struct fog_cursor *file, const char *name,
                       struct fog_error *err);

/* Of a file that has opened. */
uint64_t fog_envelope_checksum(const void *bytes, size_t size);

/* Add the fields between the two.  The first returns what the second needs. */
size_t fog_envelope_begin(const struct fog_envelope *envelope, struct fog_buffer *out);
void fog_envelope_seal(struct fog_buffer *out, size_t start);
