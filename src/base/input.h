/* A file or standard input ("-"), read through a window and decompressed when its content is gzip or zstd.  Readers
 * parse in place: they peek at the bytes, then skip those that they used. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

enum { FOG_FOREVER = -1 };

struct fog_input;

struct fog_input *fog_input_open(const char *path, struct fog_error *err);
void fog_input_close(struct fog_input *input);

/* For messages: the path, or "standard input". */
const char *fog_input_name(const struct fog_input *input);

/* Whether it is a file on disk, so that no read waits for another program. */
bool fog_input_is_file(const struct fog_input *input);

/* Points 'out' at all the unread bytes in the window: at least 'wanted', unless the input ends first.  They are valid
 * until the next peek.  The window grows to 'wanted', so cap it.  Fails on a read error or damaged compression. */
bool fog_input_peek(struct fog_input *input, size_t wanted, struct fog_cursor *out, struct fog_error *err);
/* The same, but it also settles for less once a pipe has been silent for 'patience' milliseconds, or FOG_FOREVER. */
bool fog_input_peek_within(struct fog_input *input, size_t wanted, int patience, struct fog_cursor *out,
                           struct fog_error *err);
/* Consumes 'size' bytes of the last peek. */
void fog_input_skip(struct fog_input *input, size_t size);
/* Keeps the bytes of the last peek valid until the next hold, so that more can be read while they are parsed. */
void fog_input_hold(struct fog_input *input);

bool fog_input_is_packed(const struct fog_input *input);
/* Whether nothing follows the bytes of the last peek. */
bool fog_input_ended(const struct fog_input *input);
/* Whether the input ended in the middle of a compressed stream.  What came before that was delivered. */
bool fog_input_cut_short(const struct fog_input *input);
