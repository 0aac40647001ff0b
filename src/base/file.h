/* Small files, read and written whole. */
#pragma once

#include "base/buffer.h"

/* As open(2), but through the opener, if a process that has given up its rights has set one. */
int fog_file_open(const char *path, int flags);
void fog_file_set_opener(int (*new_opener)(void *context, const char *path, int flags), void *context);

/* Adds the file, decompressed, to 'out'.  Fails on one of more than 'most' bytes. */
bool fog_file_read(const char *path, size_t most, struct fog_buffer *out, struct fog_error *err);

/* The same, but it stops early in a file that does not start with 'magic', which the caller then refuses. */
bool fog_file_read_marked(const char *path, const char *magic, size_t most, struct fog_buffer *out,
                          struct fog_error *err);
/* After a failure or a crash, 'path' holds what it held before.  "-" is standard output. */
bool fog_file_write(const char *path, const struct fog_buffer *contents, struct fog_error *err);
/* Fails where fog_file_write() is sure to, so that a long job can stop before it starts.  NULL passes. */
bool fog_file_check_writable(const char *path, struct fog_error *err);
/* Makes the folders that lead to a path, as far as it can. */
void fog_file_make_parents(const char *whole_path);
