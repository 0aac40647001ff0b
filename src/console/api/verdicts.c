/* The analyst's two acts on an incident: "I have seen it", and "this is what it was". */
#include "console/api/commands.h"
#include "console/api/handlers.h"
#include "console/data/incidents.h"
#include "console/silence.h"

static const char *title_of(struct fog_call *call, const json_t *incident)
{
    const char *attacker = json_string_value(json_array_get(json_object_get(incident, "attackers"), 0));
    return json_string_value(
        fog_db_hold(call->db, json_sprintf("%s%s%s at %s", fog_member_text(incident, "kind"), attacker ? " from " : "",
                                           attacker ? attacker : "", fog_member_text(incident, "sensor"))));
}

json_t *fog_api_acknowledge(struct fog_call *call)
{
    json_t *numbers;
    int acknowledges = true;
    if (!fog_call_read(call, "{\"incidents\": [numbers], \"acknowledged\"}", "{so s?b}", "incidents", &numbers,
                       "acknowledged", &acknowledges)) {
        return NULL;
    }
    if (!json_array_size(numbers) || json_array_size(numbers) > FOG_LARGEST_PAGE) {
        return fog_refuse(call, 400, "'incidents' must be a list of 1 to %d numbers.", FOG_LARGEST_PAGE);
    }
    json_int_t changed = 0;
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        json_int_t number = json_integer_value(json_array_get(numbers, i));
        const json_t *incident = fog_incident_summary(call->db, number);
        if (!incident) {
            return fog_refuse(call, 404, "Item %zu of the list is no incident's number.", i + 1);
        }
        if (fog_incident_acknowledge(call->db, number, acknowledges ? call->user : NULL)) {
            fog_call_log(call, acknowledges ? "acknowledge" : "unacknowledge", number, "%s %s",
                         acknowledges ? "acknowledged" : "took back the acknowledgement of", title_of(call, incident));
            changed++;
        }
    }
    return fog_pack(call, "{sI}", "changed", changed);
}

static bool check_mark(struct fog_call *call, const json_t *incident, const char *mark, const char *kind)
{
    if (!fog_is_among("true,false,other,none", mark) || (strcmp(mark, "other") == 0) != (kind != NULL)) {
        return fog_deny(call, 400, "'mark' is \"true\", \"false\", \"none\", or \"other\" with a 'kind'.");
    }
    if (kind && (!*kind || strlen(kind) > 63 || fog_is_among("benign," FOG_OWN_KINDS, kind) ||
                 strcmp(kind, fog_member_text(incident, "kind")) == 0)) {
        return fog_deny(call, 400, "'kind' must name another kind of attack, in at most 63 bytes.");
    }
    return !fog_is_among(FOG_OWN_KINDS, fog_member_text(incident, "kind")) ||
           fog_deny(call, 409, "This is no attack, so no model learns from it. Acknowledge it instead.");
}

/* What the sensor must hear of a new mark, or NULL. */
static json_t *command_for(struct fog_call *call, const json_t *incident, const char *mark)
{
    const char *before = fog_member_text(incident, "mark");
    if (strcmp(mark, "false") == 0) {
        return fog_pack(call, "{ss sO}", "do", "suppress", "alert", json_object_get(incident, "record"));
    }
    bool was_false = before && strcmp(before, "false") == 0;
    return was_false ? fog_pack(call, "{ss sO}", "do", "unsuppress", "id", json_object_get(incident, "id")) : NULL;
}

json_t *fog_api_mark(struct fog_call *call)
{
    const char *mark, *kind = NULL;
    if (!fog_call_read(call, "{\"mark\", \"kind\"}", "{ss s?s}", "mark", &mark, "kind", &kind)) {
        return NULL;
    }
    fog_db_lock(call->db);
    json_int_t number = fog_call_part_number(call);
    const json_t *incident = fog_incident_get(call->db, number);
    if (!incident) {
        return fog_refuse(call, 404, "There is no such incident.");
    }
    if (!check_mark(call, incident, mark, kind)) {
        return NULL;
    }
    bool takes_back = strcmp(mark, "none") == 0;
    fog_incident_mark(call->db, number, takes_back ? NULL : mark, kind, call->user);
    json_int_t action =
        takes_back
            ? fog_call_log(call, "unmark", number, "took back the mark on %s", title_of(call, incident))
            : fog_call_log(call, "mark", number, "marked %s as %s", title_of(call, incident), kind ? kind : mark);
    const json_t *command = call->site->link ? command_for(call, incident, mark) : NULL;
    return command
               ? fog_commands_send(call, action, fog_pack(call, "[O]", json_object_get(incident, "sensor")), command)
               : fog_api_action(call, action);
}
