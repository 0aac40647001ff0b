#include "support/records.h"

#include <stdio.h>

#include "base/error.h"

struct kept kept;

static void keep_records(void *context, const struct fog_record *records, size_t count)
{
    (void)context;
    for (size_t i = 0; i < count; i++) {
        kept.records[kept.count++ % MOST_KEPT] = records[i];
    }
}

static void keep_warning(const char *message)
{
    kept.warnings++;
    snprintf(kept.warning, sizeof kept.warning, "%s", message);
}

const struct fog_traffic_sink keeper = {.records = keep_records};

void start_keeping(void)
{
    kept = (struct kept){0};
    fog_on_warning(keep_warning);
}
