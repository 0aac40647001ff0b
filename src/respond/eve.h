/* EVE records on their way to the store and the outputs: alerts, and the two that prove the path. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"

/* An alert of kind "test", which passes every output's filters.  The caller owns each result. */
json_t *fog_test_alert(const char *host);
json_t *fog_eve_health(json_t *metrics, const char *host);
/* On one line. */
char *fog_eve_text(const json_t *record);
/* That, and a line feed. */
void fog_eve_add_line(struct fog_buffer *out, const json_t *record);

/* "alert" or "health". */
const char *fog_eve_type(const json_t *record);
/* 1 is the highest, and a health record has 0. */
unsigned fog_eve_severity(const json_t *record);
bool fog_eve_is_test(const json_t *record);

/* The incident's own number, which is the second half of its record's id; or 0. */
uint64_t fog_eve_incident_id(const char *id);

/* Turns an opening into the closing that a crash prevented. */
void fog_eve_interrupt(json_t *alert);
