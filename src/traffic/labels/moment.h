/* Dates and times as people type them. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

/* "2026-03-01" is a whole day, and "2026-03-01 10:05" a whole minute. */
struct fog_moment {
    int64_t first, last;
};

/* "UTC", an offset such as "+02:00" or "UTC+2", or a name such as "Europe/Prague". */
bool fog_is_time_zone(const char *text);
/* Takes a date with an optional time and zone, or seconds since 1970.  'zone' applies where the text names none.  It
 * sets TZ for a moment, so no other thread may be running. */
bool fog_moment_parse(const char *text, const char *zone, struct fog_moment *moment, struct fog_error *err);
