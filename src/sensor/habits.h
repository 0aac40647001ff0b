/* The sensor's baseline.  It lives in the state folder as 'baseline', with 'devices.json' beside it for the console. */
#pragma once

#include "base/saver.h"
#include "detect/detector.h"
#include "traffic/anonymize/anonymizer.h"

#define FOG_BASELINE_FILE "baseline"
#define FOG_DEVICES_FILE "devices.json"

struct fog_habit_keeper {
    struct fog_saver *baseline, *devices;
    struct fog_anonymizer *anonymizer; /* Optional, for the list of devices. */
    int64_t next_baseline, next_devices, list_wait;
    uint64_t traffic_in_baseline, traffic_in_list; /* So that an idle sensor writes nothing. */
    bool has_warned;
};

/* From within the state folder.  A stored baseline that cannot be read is set aside, so the sensor still starts. */
void fog_habit_keeper_start(struct fog_habit_keeper *keeper, struct fog_detector *detector, int64_t learning_time,
                            struct fog_anonymizer *anonymizer);
/* Saves what is due. */
void fog_habit_keeper_run(struct fog_habit_keeper *keeper, const struct fog_detector *detector, int64_t now);
/* Saves both.  It may not have started. */
void fog_habit_keeper_stop(struct fog_habit_keeper *keeper, const struct fog_detector *detector);
