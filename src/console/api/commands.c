#include "console/api/commands.h"

#include "console/api/handlers.h"

json_t *fog_commands_choose(struct fog_call *call, json_t *chosen)
{
    if (!call->site->link) {
        return fog_refuse(call, 409, "This console shows a capture, so it has no sensor to command.");
    }
    bool is_all = json_is_string(chosen) && strcmp(json_string_value(chosen), "all") == 0;
    if (!is_all && !json_is_array(chosen)) {
        return fog_refuse(call, 400, "'sensors' must be a list of names, or \"all\".");
    }
    json_t *list = is_all ? NULL : chosen;
    const json_t *unknown = fog_db_row(
        call->db, "SELECT value FROM json_each(?) WHERE type != 'text' OR value NOT IN (SELECT name FROM sensors)",
        "O?", list);
    if (unknown) {
        const char *name = fog_member_text(unknown, "value");
        return fog_refuse(call, 404, "There is no sensor '%s'.", name ? name : "");
    }
    json_t *names = json_object_get(fog_db_row(call->db,
                                               "SELECT json_group_array(name) AS 'names:json' FROM sensors"
                                               " WHERE ?1 ISNULL OR name IN (SELECT value FROM json_each(?1))",
                                               "O?", list),
                                    "names");
    return json_array_size(names) ? names : fog_refuse(call, 400, "No sensor is chosen.");
}

const char *fog_commands_whom(struct fog_call *call, const json_t *sensors)
{
    size_t count = json_array_size(sensors);
    return json_string_value(count == 1 ? json_array_get(sensors, 0)
                                        : fog_db_hold(call->db, json_sprintf("%zu sensors", count)));
}

json_t *fog_commands_send(struct fog_call *call, json_int_t action, const json_t *sensors, const json_t *command)
{
    if (!fog_call_commit(call)) {
        return NULL;
    }
    fog_db_lock(call->db); /* No result can then be stored before its command. */
    for (size_t i = 0; i < json_array_size(sensors); i++) {
        const char *sensor = json_string_value(json_array_get(sensors, i));
        struct fog_error err;
        json_int_t number = fog_link_send(call->site->link, sensor, command, &err);
        fog_db_run(call->db, "INSERT INTO commands VALUES (?, ?, ?, ?, ?, ?)", "IIssss?", action, number, sensor,
                   fog_member_text(command, "do"), number ? "pending" : "failed", number ? NULL : err.message);
    }
    return fog_api_action(call, action);
}
