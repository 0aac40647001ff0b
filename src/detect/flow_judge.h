/* Scores ended flows with a model of flow rows, and turns those that look like an attack into verdicts. */
#pragma once

#include "detect/incidents.h"
#include "learn/model.h"
#include "traffic/flow/detail.h"

struct fog_flow_judge;

struct fog_flow_judge *fog_flow_judge_new(const struct fog_model *model, struct fog_incidents *incidents);
void fog_flow_judge_free(struct fog_flow_judge *judge);

/* Flows wait for a batch to fill, or for a flush.  'lean' is from fog_vertical_bar(). */
void fog_flow_judge_add(struct fog_flow_judge *judge, const struct fog_flow *flow, const struct fog_flow_detail *detail,
                        float lean);
void fog_flow_judge_flush(struct fog_flow_judge *judge);

const struct fog_classifier *fog_flow_judge_classifier(const struct fog_flow_judge *judge);
