/* Time.  An int64_t counts nanoseconds: since 1970 in UTC for a moment, or from one moment to another. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define FOG_MICROSECOND INT64_C(1000)
#define FOG_MILLISECOND INT64_C(1000000)
#define FOG_SECOND INT64_C(1000000000)
#define FOG_MINUTE (60 * FOG_SECOND)
#define FOG_HOUR (60 * FOG_MINUTE)
#define FOG_DAY (24 * FOG_HOUR)
#define FOG_YEAR (366 * FOG_DAY)

enum { FOG_TIME_TEXT = sizeof "2026-03-01T10:00:02.120000+0000" };

static inline double fog_seconds(int64_t nanoseconds)
{
    return (double)nanoseconds / FOG_SECOND;
}

/* A clock that never steps, for measuring. */
int64_t fog_clock_steady(void);
/* The date and time, which can step. */
int64_t fog_clock_wall(void);
/* The sensor's clock: it starts at the wall clock and never steps.  Call it once before any fork or thread. */
int64_t fog_clock_live(void);

/* "90s", "10 min", "1.5h", "7d", up to a year.  A bare number is seconds. */
bool fog_duration_parse(const char *text, int64_t *out);

/* Writes a moment since 1970 as Suricata's EVE does, and returns 'text'. */
const char *fog_time_text(int64_t time, char text[FOG_TIME_TEXT]);
/* Reads that, and the other usual forms of ISO 8601, from 1970 to 2190.  One without an offset is UTC. */
bool fog_time_parse(const char *text, int64_t *time);
