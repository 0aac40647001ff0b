/* A Wireshark display filter for an incident's packets, both ways: their addresses, service, VLAN and time. */
#pragma once

#include "detect/incidents.h"

void fog_incident_filter(const struct fog_incident *incident, struct fog_buffer *out);
