/* The dates and times of a log.  Its rows share a few minutes, so the calendar is asked once for each. */
#pragma once

#include <stdint.h>

#include "base/text.h"

enum { FOG_LONGEST_LOG_TIME = 48 };

/* Start from {0}. */
struct fog_known_minutes {
    struct fog_known_minute {
        char text[FOG_LONGEST_LOG_TIME]; /* With zeros for its seconds. */
        int64_t time;
    } items[64];
};

/* Takes what fog_time_parse() does. */
bool fog_log_time_parse(struct fog_known_minutes *known, struct fog_span value, int64_t *time);
