/* The HTML report: one file that holds its data as JSON, and the scripts in page/ that draw it. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* 'data' is {"command", "inputs", "result"}, and whatever else page/report.js has a section for.  The command
 * "scan" is drawn by page/scan.js. */
bool fog_page_write(const char *path, const json_t *data, struct fog_error *err);
