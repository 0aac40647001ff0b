/* Which hosts were in good use before an attack, and which answer DNS, so that blocking can spare them. */
#pragma once

#include "detect/offence.h"

struct fog_standing_table;

struct fog_standing_table *fog_standing_new(size_t budget);
void fog_standing_free(struct fog_standing_table *table);

/* Takes the flow table's reports. */
void fog_standing_add(struct fog_standing_table *table, const struct fog_flow *flow);
/* Fills 'has_standing' and 'is_resolver'.  An attacker without standing cannot earn it afterwards. */
void fog_standing_judge(struct fog_standing_table *table, struct fog_offence *offence);
