/* What a compromised device does quietly.  These are spliced into the traffic of real devices, and train nothing. */
#pragma once

#include "sim/protocols.h"

/* Plays "beacon", "upload" or "lateral" by the scene's attacker from 'start' on.  Returns false for another name. */
bool play_intrusion(struct scene *scene, const char *name, double start);
