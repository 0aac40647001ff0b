/* A live alert in words, for a terminal or a journal. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"

/* 'record' is an EVE alert. */
void fog_report_alert(struct fog_buffer *out, const json_t *record);
