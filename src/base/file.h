/* Small files, read and written whole. */
#pragma once

#include "base/buffer.h"

/* Adds the file, decompressed, to 'out'.  Fails on one of more than 'most' bytes. */
bool fog_file_read(const char *path, size_t most, struct fog_buffer *out, struct fog_error *err);

/* After a failure or a crash, 'path' holds what it held before.  "-" is standard output. */
bool fog_file_write(const char *path, const struct fog_buffer *contents, struct fog_error *err);
/* Fails where fog_file_write() is sure to, so that a long job can stop before it starts.  NULL passes. */
bool fog_file_check_writable(const char *path, struct fog_error *err);
