/* The judges of all of a detector's models.  Each row and flow goes to those of its vertical, or else the sensor's. */
#pragma once

#include "detect/activity_judge.h"
#include "detect/flow_judge.h"

struct fog_judges {
    struct fog_verticals verticals;
    /* The sensor's first, and then one for each vertical. */
    struct fog_panel {
        struct fog_activity_judge *of_activity; /* NULL for a vertical with no models of its own. */
        struct fog_flow_judge *of_flows;        /* NULL where no model reads flows. */
    } * panels;
};

/* 'models' must outlast them. */
struct fog_judges *fog_judges_new(const struct fog_models *models, struct fog_incidents *incidents);
void fog_judges_free(struct fog_judges *judges);

void fog_judges_add_rows(struct fog_judges *judges, struct fog_activity_row *rows, size_t count);
/* Flows wait for a batch to fill, or for a flush. */
void fog_judges_add_flow(struct fog_judges *judges, const struct fog_flow *flow, const struct fog_flow_detail *detail);
void fog_judges_flush(struct fog_judges *judges);

/* As fog_detector_models() gives them. */
json_t *fog_judges_models(const struct fog_judges *judges);
