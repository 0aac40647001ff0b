/* The source that is a growing log file.  It reads each line once, across rotation by renaming or by truncation, and
 * opens the path through fog_file_open(). */
#pragma once

#include "base/error.h"
#include "traffic/source.h"

/* It starts at the top of the log or, if it has followed that file before, where it stopped.  It keeps that place in
 * the folder that is current while it runs.  A log that does not exist yet is waited for. */
struct fog_source *fog_follower_open(const char *path, struct fog_error *err);
