/* Serves the latest metrics at /metrics, from a thread of its own. */
#pragma once

#include "base/buffer.h"

struct fog_prometheus;

struct fog_prometheus *fog_prometheus_open(const char *address, struct fog_error *err);
void fog_prometheus_close(struct fog_prometheus *prometheus);
void fog_prometheus_show(struct fog_prometheus *prometheus, const struct fog_buffer *text);
