/* Keeps a small file up to date from a thread of its own, for a caller that must not wait for the disk.  After a
 * failure it warns once, and goes on trying. */
#pragma once

#include "base/buffer.h"

struct fog_saver;

/* 'path' must outlast it. */
struct fog_saver *fog_saver_new(const char *path);
/* First writes what is waiting. */
void fog_saver_free(struct fog_saver *saver);

/* Takes over the bytes of 'contents'. */
void fog_saver_put(struct fog_saver *saver, struct fog_buffer *contents);
