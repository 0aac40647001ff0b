/* What an operator can ask of the blocker, as JSON:
 *
 *   {"do": "list"}
 *   {"do": "add", "address": "203.0.113.0/24", "seconds": 600, "limit": false}
 *   {"do": "remove", "address": "203.0.113.9"}
 *   {"do": "pause", "seconds": 3600}      0 seconds resumes
 *
 * The answer is {"error": "..."}, or else the list: {"enforcer", "paused_seconds", "blocks": [...]}. */
#pragma once

#include "respond/blocking/blocker.h"

/* The caller owns the result. */
json_t *fog_blocker_answer(struct fog_blocker *blocker, json_t *request);
