/* The thread that writes the store and commands the couriers and the printer.  It waits for none of them. */
#pragma once

#include "respond/reporter.h"

struct fog_keeper;

struct fog_keeper *fog_keeper_open(const struct fog_reporter_setup *setup, const struct fog_reporter_settings *settings,
                                   struct fog_error *err);
void fog_keeper_close(struct fog_keeper *keeper);

/* None of these waits. */
void fog_keeper_reload(struct fog_keeper *keeper, const struct fog_reporter_settings *settings);
void fog_keeper_add(struct fog_keeper *keeper, const json_t *record);
/* Adds its own metrics, and then offers them all to the outputs as a health record. */
void fog_keeper_report_health(struct fog_keeper *keeper, struct fog_metrics *metrics);
