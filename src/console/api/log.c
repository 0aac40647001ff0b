/* The log of who did what, and what became of the commands that it sent. */
#include "console/api/handlers.h"

#define ACTIONS                                                                                                        \
    "SELECT number, time AS 'time:time', user, token, address, action, detail, incident,"                              \
    " (SELECT json_group_array(json_object('sensor', sensor, 'do', verb, 'state', state, 'error', error))"             \
    "  FROM commands WHERE commands.action = actions.number) AS 'commands:json' FROM actions WHERE "
#define NEWEST " ORDER BY number DESC LIMIT ?2"

json_t *fog_api_action(struct fog_call *call, json_int_t number)
{
    return fog_db_row(call->db, ACTIONS "number = ?", "I", number);
}

json_t *fog_api_history(struct fog_call *call, json_int_t incident)
{
    return fog_db_run(call->db, ACTIONS "incident = ?1" NEWEST, "Ii", incident, FOG_USUAL_PAGE);
}

json_t *fog_api_log(struct fog_call *call)
{
    json_int_t limit = FOG_USUAL_PAGE, before = INT64_MAX;
    if (!fog_call_number(call, "limit", 1, FOG_LARGEST_PAGE, &limit) ||
        !fog_call_number(call, "before", 0, INT64_MAX, &before)) {
        return NULL;
    }
    const char *user = fog_member_text(call->query, "user");
    json_t *actions =
        fog_db_run(call->db, user ? ACTIONS "number < ?1 AND user = ?3" NEWEST : ACTIONS "number < ?1" NEWEST, "IIs*",
                   before, limit + 1, user);
    bool has_more = json_array_remove(actions, (size_t)limit) == 0;
    return fog_pack(call, "{sO sO?}", "actions", actions, "next",
                    has_more ? json_object_get(json_array_get(actions, (size_t)limit - 1), "number") : NULL);
}

json_t *fog_api_log_entry(struct fog_call *call)
{
    json_t *action = fog_api_action(call, fog_call_part_number(call));
    return action ? action : fog_refuse(call, 404, "The log has no such entry.");
}
