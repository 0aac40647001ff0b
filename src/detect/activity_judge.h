/* Scores activity rows, and turns those that look like an attack into verdicts. */
#pragma once

#include "detect/incidents.h"
#include "detect/models.h"
#include "traffic/activity/activity.h"

struct fog_activity_judge;

struct fog_activity_judge *fog_activity_judge_new(const struct fog_models *models, struct fog_incidents *incidents);
void fog_activity_judge_free(struct fog_activity_judge *judge);

/* As a fog_judge.  'lean' is from fog_vertical_bar(). */
void fog_activity_judge_rows(struct fog_activity_judge *judge, struct fog_activity_row *rows, size_t count, float lean);

/* NULL for a scope that has no model. */
const struct fog_classifier *fog_activity_judge_classifier(const struct fog_activity_judge *judge, size_t scope);
