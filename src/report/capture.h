/* What a capture holds: its time, its size, and its flows by protocol and service. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* Reads the whole file.  The caller owns the result. */
json_t *fog_describe_capture(const char *path, size_t threads, struct fog_error *err);
void fog_print_capture(const json_t *description);
