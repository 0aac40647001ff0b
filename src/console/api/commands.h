/* Sends an analyst's order to sensors, and keeps track of it in the log. */
#pragma once

#include "console/api/call.h"

/* Returns the names that 'chosen' stands for: it is a list of sensors, or "all".  NULL after a refusal. */
json_t *fog_commands_choose(struct fog_call *call, json_t *chosen);
/* For the log: "gw-07" or "12 sensors". */
const char *fog_commands_whom(struct fog_call *call, const json_t *sensors);
/* Commits the log's entry 'action', sends 'command' to each sensor, and returns the entry. */
json_t *fog_commands_send(struct fog_call *call, json_int_t action, const json_t *sensors, const json_t *command);
