/* A sink that keeps the records and warnings of a test. */
#pragma once

#include "traffic/source.h"

enum { MOST_KEPT = 64 };

extern struct kept {
    struct fog_record records[MOST_KEPT];
    size_t count; /* Also of those that did not fit. */
    size_t warnings;
    char warning[1024];
} kept;

extern const struct fog_traffic_sink keeper;

void start_keeping(void);
