/* The handlers, by file.  routes.c gives each its path, and docs/api.md describes them. */
#pragma once

#include "console/api/call.h"

/* session.c */
fog_handler fog_api_session, fog_api_login, fog_api_logout, fog_api_welcome, fog_api_password;
/* users.c */
fog_handler fog_api_users, fog_api_add_user, fog_api_set_role, fog_api_reset_user, fog_api_remove_user;
/* tokens.c */
fog_handler fog_api_tokens, fog_api_add_token, fog_api_revoke_token;
/* overview.c */
fog_handler fog_api_status, fog_api_overview, fog_api_choices;
/* incidents.c */
fog_handler fog_api_incidents, fog_api_incidents_csv, fog_api_incident;
/* verdicts.c */
fog_handler fog_api_acknowledge, fog_api_mark;
/* devices.c */
fog_handler fog_api_devices, fog_api_devices_csv;
/* blocks.c */
fog_handler fog_api_blocks, fog_api_block, fog_api_release, fog_api_suppressions, fog_api_lift;
/* sensors.c */
fog_handler fog_api_sensors, fog_api_forget;
/* models.c */
fog_handler fog_api_models, fog_api_retrain, fog_api_promote, fog_api_rollback;
/* log.c */
fog_handler fog_api_log, fog_api_log_entry;

/* What handlers borrow from each other. */

bool fog_api_check_name(struct fog_call *call, const char *name);
bool fog_api_check_role(struct fog_call *call, const char *role);
/* The incidents that wait for someone, gravest first, with each group folded into one. */
json_t *fog_api_waiting(struct fog_call *call, size_t most);
json_t *fog_api_sensor_list(struct fog_call *call);
/* An entry of the log with its commands, or NULL. */
json_t *fog_api_action(struct fog_call *call, json_int_t number);
json_t *fog_api_history(struct fog_call *call, json_int_t incident);
