/* An incident as an alert record of Suricata's EVE, which SIEM pipelines already read. */
#pragma once

#include <jansson.h>

#include "detect/incidents.h"

/* 'host' names the sensor.  The caller owns the result. */
json_t *fog_eve_alert(const struct fog_incident *incident, const char *host);
