/* One reading of the sensor's counters, in two forms: Prometheus's text, and the JSON of a health record.  Start from
 * {0}.  Names get the prefix "fogbell_" in the text; by Prometheus's rule a counter's name ends in "_total", and that
 * is what makes it one here. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"

struct fog_metrics {
    struct fog_buffer text;
    json_t *values;
};

/* A histogram of delays.  Start from {0}. */
struct fog_delays {
    uint64_t counts[10];
    int64_t sum;
};

void fog_delays_add(struct fog_delays *delays, int64_t delay);

void fog_metrics_add(struct fog_metrics *metrics, const char *name, const char *help, double value);
/* Add all values of one name in a row:  (metrics, "packets_total", "...", "source", "eth0", 12). */
void fog_metrics_add_labelled(struct fog_metrics *metrics, const char *name, const char *help, const char *label,
                              const char *label_value, double value);
/* 'name' ends in "_seconds". */
void fog_metrics_add_delays(struct fog_metrics *metrics, const char *name, const char *help,
                            const struct fog_delays *delays);
void fog_metrics_free(struct fog_metrics *metrics);
