/* What sensors block, and the patterns that false marks have quieted. */
#include "base/clock.h"
#include "base/phrase.h"
#include "console/api/commands.h"
#include "console/api/handlers.h"

#define MATCHING                                                                                                       \
    " FROM blocks INDEXED BY blocks_in_order WHERE ends > unixepoch() AND (?1 ISNULL OR sensor = ?1)"                  \
    " AND (?2 ISNULL OR instr(lower(traffic), lower(trim(?2))))"

json_t *fog_api_blocks(struct fog_call *call)
{
    json_int_t limit, offset;
    if (!fog_call_page(call, &limit, &offset)) {
        return NULL;
    }
    const char *sensor = fog_member_text(call->query, "sensor"), *words = fog_member_text(call->query, "q");
    return fog_pack(call, "{sO sI}", "blocks",
                    fog_db_run(call->db,
                               "SELECT sensor, ends AS 'ends:time', json AS ':merge'" MATCHING
                               " ORDER BY ends DESC LIMIT ?3 OFFSET ?4",
                               "s?s?II", sensor, words, limit, offset),
                    "count", fog_db_number(call->db, "SELECT count(*)" MATCHING, "s?s?", sensor, words));
}

static bool check_address(struct fog_call *call, const char *address)
{
    return fog_prefix_parse(address, &(struct fog_prefix){0}) ||
           fog_deny(call, 400, "'%.60s' is not an address, or a range such as 203.0.113.0/24.", address);
}

/* A sensor that is not blocking takes the order, but only records it.  Returns a remark on those, or "". */
static const char *where_it_passes(struct fog_call *call, const json_t *sensors)
{
    const json_t *idle = json_object_get(
        fog_db_row(
            call->db,
            "SELECT json_group_array(name) AS 'names:json' FROM sensors WHERE name IN (SELECT value FROM json_each(?))"
            " AND (enforcer ISNULL OR paused_until > unixepoch())",
            "O", sensors),
        "names");
    if (!json_array_size(idle)) {
        return "";
    }
    return json_string_value(fog_db_hold(
        call->db, json_sprintf(", but it still passes %s, where blocking is off", fog_commands_whom(call, idle))));
}

json_t *fog_api_block(struct fog_call *call)
{
    json_t *sensors;
    const char *address;
    json_int_t seconds, incident = 0;
    int limits = false;
    if (!fog_call_read(call, "{\"sensors\", \"address\", \"seconds\", \"limit\", \"incident\"}", "{so ss sI s?b s?I}",
                       "sensors", &sensors, "address", &address, "seconds", &seconds, "limit", &limits, "incident",
                       &incident) ||
        !check_address(call, address) || !(sensors = fog_commands_choose(call, sensors))) {
        return NULL;
    }
    if (seconds < 1 || seconds > FOG_YEAR / FOG_SECOND) {
        return fog_refuse(call, 400, "A block lasts from a second to a year.");
    }
    const char *gap = where_it_passes(call, sensors);
    json_int_t action = fog_call_log(call, *gap ? "unenforced-block" : "block", incident, "%s %s for %s at %s%s",
                                     limits ? "limited" : "blocked", address, fog_phrase_duration((double)seconds).text,
                                     fog_commands_whom(call, sensors), gap);
    return fog_commands_send(
        call, action, sensors,
        fog_pack(call, "{ss ss sI sb}", "do", "block", "address", address, "seconds", seconds, "limit", limits));
}

json_t *fog_api_release(struct fog_call *call)
{
    json_t *sensors;
    const char *address;
    json_int_t incident = 0;
    if (!fog_call_read(call, "{\"sensors\", \"address\", \"incident\"}", "{so ss s?I}", "sensors", &sensors, "address",
                       &address, "incident", &incident) ||
        !check_address(call, address) || !(sensors = fog_commands_choose(call, sensors))) {
        return NULL;
    }
    json_int_t action =
        fog_call_log(call, "release", incident, "released %s at %s", address, fog_commands_whom(call, sensors));
    return fog_commands_send(call, action, sensors, fog_pack(call, "{ss ss}", "do", "release", "address", address));
}

json_t *fog_api_suppressions(struct fog_call *call)
{
    json_int_t limit, offset;
    if (!fog_call_page(call, &limit, &offset)) {
        return NULL;
    }
    const char *sensor = fog_member_text(call->query, "sensor");
    return fog_pack(
        call, "{sO sI}", "suppressions",
        fog_db_run(call->db,
                   "SELECT sensor, id, pattern AS 'pattern:json', number AS incident, marked_by"
                   " FROM suppressions LEFT JOIN incidents USING (sensor, id)"
                   " WHERE ?1 ISNULL OR sensor = ?1 ORDER BY sensor, id LIMIT ?2 OFFSET ?3",
                   "s?II", sensor, limit, offset),
        "count",
        fog_db_number(call->db, "SELECT count(*) FROM suppressions WHERE ?1 ISNULL OR sensor = ?1", "s?", sensor));
}

json_t *fog_api_lift(struct fog_call *call)
{
    const char *sensor, *id;
    if (!fog_call_read(call, "{\"sensor\", \"id\"}", "{ss ss}", "sensor", &sensor, "id", &id)) {
        return NULL;
    }
    const json_t *found = fog_db_row(
        call->db, "SELECT number FROM suppressions LEFT JOIN incidents USING (sensor, id) WHERE sensor = ? AND id = ?",
        "ss", sensor, id);
    if (!found) {
        return fog_refuse(call, 404, "That sensor quiets no such pattern.");
    }
    json_int_t action =
        fog_call_log(call, "lift", fog_member_integer(found, "number"), "stopped quieting a pattern at %s", sensor);
    return fog_commands_send(call, action, fog_pack(call, "[s]", sensor),
                             fog_pack(call, "{ss ss}", "do", "unsuppress", "id", id));
}
