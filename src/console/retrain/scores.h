/* The current models beside the candidate, kind by kind, on the half of the reference set that is only scored. */
#pragma once

#include "console/retrain/reference.h"

/* Adds one model's rows to 'tallies', an object that starts empty. */
void fog_scores_add(json_t *tallies, const struct fog_model *current, const struct fog_model *candidate,
                    const struct fog_reference *reference);
/* Returns the "reference" of retrain.h, and appends to 'warnings' what the candidate loses. */
json_t *fog_scores_json(json_t *tallies, const char *name, json_t *warnings);
