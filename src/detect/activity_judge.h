/* Scores activity rows, and turns those that look like an attack into verdicts. */
#pragma once

#include "detect/incidents.h"
#include "detect/models.h"
#include "traffic/activity/activity.h"

struct fog_activity_judge;

struct fog_activity_judge *fog_activity_judge_new(const struct fog_models *models, struct fog_incidents *incidents);
void fog_activity_judge_free(struct fog_activity_judge *judge);

/* Its context is a struct fog_activity_judge. */
fog_judge fog_activity_judge_rows;
