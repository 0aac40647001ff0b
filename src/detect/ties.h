/* Which verdicts and leads are about the same attack. */
#pragma once

#include "detect/lead.h"

/* From loose to close. */
enum fog_tie { FOG_TIE_UNRELATED, FOG_TIE_SAME_VICTIM, FOG_TIE_SAME_ATTACKER, FOG_TIE_RELAY };

enum fog_tie fog_tie_between(const struct fog_lead *lead, const struct fog_verdict *verdict);

/* Fast password guessing and busy tunnels load their server like a flood, and a flood leaves connections hanging.  Each
 * is one attack and not two. */
bool fog_lead_is_side_effect(const struct fog_lead *lead, const struct fog_lead *cause);
/* A device that scans or calls home is also out of its habits, but that is one attack and not two. */
bool fog_lead_is_explained_by(const struct fog_lead *lead, const struct fog_incident *cause);
