/* Incidents as a table for a terminal, each with its reasons beneath it. */
#pragma once

#include "detect/incidents.h"
#include "traffic/anonymize/anonymizer.h"

/* 'anonymizer' may be NULL. */
void fog_report_incidents(struct fog_buffer *out, const struct fog_incident *incidents, size_t count,
                          struct fog_anonymizer *anonymizer);
