/* The whole path from packets to incidents:
 *
 *   packets -> flow table -+-> activity -> a model per scope -+-> incidents
 *                          +-> ended flows -> a flow model ---+
 *                          +-> devices and their habits ----+
 *                          +-> ARP rule ----------------------+
 */
#pragma once

#include <jansson.h>

#include "detect/devices/baseline.h"
#include "detect/models.h"
#include "detect/offence.h"
#include "detect/volume.h"
#include "traffic/activity/activity.h"
#include "traffic/flow/table.h"
#include "traffic/home.h"

/* Only 'closed' is required.  What they are passed is valid during the call, in which they must not use the detector.
 */
struct fog_listener {
    void *context;
    fog_incident_handler *opened;
    fog_incident_handler *closed;
    /* After 'opened', and again every few seconds while the attack goes on. */
    void (*offence)(void *context, const struct fog_offence *offence);
};

struct fog_detector;

enum { FOG_DETECTOR_BUDGET = FOG_FLOW_TABLE_BUDGET + FOG_ACTIVITY_BUDGET };

/* 'models' must last until the detector is freed or given others.  'budget' is for its flows, activity and devices. */
struct fog_detector *fog_detector_new(const struct fog_models *models, size_t budget,
                                      const struct fog_listener *listener);
void fog_detector_free(struct fog_detector *detector);

/* Open incidents stay open. */
void fog_detector_set_models(struct fog_detector *detector, const struct fog_models *models);
/* From now on it counts packets and slices in 'volume', which must outlast it. */
void fog_detector_count_volume(struct fog_detector *detector, struct fog_volume *volume);
/* Copies 'home'. */
void fog_detector_set_home(struct fog_detector *detector, const struct fog_home *home);

#define FOG_USUAL_LEARNING_TIME (3 * FOG_DAY)

struct fog_learning {
    const char *path;    /* A baseline to start from, or NULL. */
    int64_t time;        /* How long a device is watched before it is judged. */
    size_t most_devices; /* 0 for as many as the budget holds. */
};

/* Before any traffic: makes it keep a profile of each device, and so find anomalies and new beacons. */
bool fog_detector_learn(struct fog_detector *detector, const struct fog_learning *learning, struct fog_error *err);
/* Without fog_detector_learn() it has the devices, and no profiles. */
struct fog_baseline *fog_detector_baseline(const struct fog_detector *detector);
/* {"devices": [...]}.  The caller owns the result. */
json_t *fog_detector_devices(const struct fog_detector *detector);

void fog_detector_add(struct fog_detector *detector, const struct fog_packet *packets, size_t count);
/* Live records, which may come late, out of order and one direction at a time.  They count a few seconds later. */
void fog_detector_add_records(struct fog_detector *detector, const struct fog_record *records, size_t count);
/* Records of files, which come as the slices of a fog_slicer and move the clock as packets do. */
void fog_detector_add_slices(struct fog_detector *detector, const struct fog_record *slices, size_t count);
/* For live traffic, at least ten times a second: all packets up to 'now' have been added. */
void fog_detector_advance(struct fog_detector *detector, int64_t now);
/* Closes now the open incidents that 'test' picks. */
void fog_detector_close_incidents(struct fog_detector *detector, fog_incident_test *test, void *context);
/* Scores what is pending, and closes every incident. */
void fog_detector_finish(struct fog_detector *detector);

/* Until it is given other models, or made to learn. */
struct fog_flow_table *fog_detector_flows(const struct fog_detector *detector);
struct fog_flow_totals fog_detector_totals(const struct fog_detector *detector);
/* What runs: [{"rows", "recipe", "digest", "scored", "drift": as fog_drift_json()}], with "vertical" for a vertical's
 * own model.  The caller owns it. */
json_t *fog_detector_models(const struct fog_detector *detector);
