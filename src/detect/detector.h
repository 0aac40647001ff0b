/* The whole path from packets to incidents:
 *
 *   packets -> flow table -+-> activity -> a model per scope -+-> incidents
 *                          +-> ended flows -> a flow model ---+
 *                          +-> ARP rule ----------------------+
 */
#pragma once

#include "detect/incidents.h"
#include "detect/models.h"
#include "traffic/flow/table.h"

struct fog_detector;

/* 'models' must outlast the detector and its incidents. */
struct fog_detector *fog_detector_new(const struct fog_models *models, fog_incident_handler *on_incident,
                                      void *context);
void fog_detector_free(struct fog_detector *detector);

void fog_detector_add(struct fog_detector *detector, const struct fog_packet *packets, size_t count);
/* Scores what is pending, and closes every incident. */
void fog_detector_finish(struct fog_detector *detector);

struct fog_flow_totals fog_detector_totals(const struct fog_detector *detector);
