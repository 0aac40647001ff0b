/* Turns suspicions into verdicts, a minute later.  A scan or a flood is a change of habit too, and by then a model has
 * given it its proper name, so that it makes one incident and not two. */
#pragma once

#include "detect/devices/suspicion.h"
#include "detect/incidents.h"

struct fog_held;

struct fog_held *fog_held_new(struct fog_incidents *incidents);
void fog_held_free(struct fog_held *held);

/* 'kind' must last. */
void fog_held_add(struct fog_held *held, const char *kind, const struct fog_flow *flow,
                  struct fog_suspicion *suspicion);
/* Gives those that are due, unless their client is by now the attacker in another kind of incident. */
void fog_held_release(struct fog_held *held, const struct fog_inventory *inventory, int64_t now);
