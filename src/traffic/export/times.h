/* Times for output of millions of lines.  They share a few minutes, so the calendar is asked once for each. */
#pragma once

#include <stdint.h>

/* Writes what fog_time_text() does, with no terminator, and returns the end. */
char *fog_export_time(char *to, int64_t time);
