/* Jobs in which each worker runs the driver's own command line on its input, and the driver prints what they print. */
#pragma once

#include "cluster/spread.h"

/* Prints the parts' predictions in order, or saves them where the cluster's 'output' says. */
bool fog_spread_predict(struct fog_spread_table *spread, bool has_header, struct fog_error *err);
/* Workers get every small file that the driver has opened.  This opens one that only they will read. */
bool fog_cluster_carry(const char *path, struct fog_error *err);
/* One task for each sensor.  What the others found is printed also when one fails. */
bool fog_cluster_scan(struct fog_cluster *cluster, const char *const *operands, size_t count, bool json,
                      struct fog_error *err);

/* Runs a command line, and returns its exit status. */
typedef int fog_command_runner(size_t argc, const char *const *argv);
bool fog_work_predict(struct fog_work *work, fog_command_runner *run, struct fog_error *err);
bool fog_work_scan(struct fog_work *work, fog_command_runner *run, struct fog_error *err);
/* For what such a command prints, and a file that it writes. */
void fog_work_print(struct fog_work *work, const char *bytes, size_t size);
void fog_work_write(struct fog_work *work, const char *path, const struct fog_buffer *contents);
