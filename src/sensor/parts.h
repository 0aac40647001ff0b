/* A running sensor.  sensor.c starts, turns and stops it; setup.c applies its configuration; health.c measures it. */
#pragma once

#include "sensor/fleet/errands.h"
#include "sensor/habits.h"
#include "sensor/responder.h"
#include "sensor/sources.h"

struct fog_sensor {
    const struct fog_config_origin *origin;
    struct fog_config *config;
    struct fog_config *first_config; /* It holds what only a restart changes. */
    struct fog_models *models;
    struct fog_warden *warden;
    struct fog_anonymizer *anonymizer; /* NULL unless it is wanted. */
    struct fog_sources sources;
    struct fog_enforcer *switch_enforcer;
    struct fog_detector *detector;
    struct fog_habit_keeper habits;
    struct fog_responder responder;
    int signals, state_lock, control;
    int64_t through;   /* All traffic up to here has been added. */
    int64_t stop_time; /* 0 until a signal says so. */
    int64_t next_chores, next_drop_warning;
    uint64_t drops_told;
    json_t *drift_told; /* By a model's name, the digest of the one that was warned of. */
    json_t *metrics;    /* The latest, which no longer change. */

    /* For consoles; see fleet/fleet.h. */
    struct fog_errands errands;
    struct fog_orders *orders;
    struct fog_uplink *uplink; /* NULL without a broker. */
    json_t *book;              /* Replaced whole, and only while the orders' thread waits. */
    json_t *refusals;
    uint64_t n_commands, n_refused;
};
