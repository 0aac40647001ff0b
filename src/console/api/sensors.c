/* The sensors, and how each is doing. */
#include "console/api/handlers.h"

json_t *fog_api_sensor_list(struct fog_call *call)
{
    return fog_db_run(call->db,
                      "SELECT name, CASE WHEN name IN (SELECT sensor FROM silences) THEN 'silent'"
                      "  WHEN way = 'broker' AND 'outage' IN (SELECT name FROM facts) THEN 'cut-off'"
                      "  WHEN heard ISNULL THEN 'unheard' WHEN dropped_at > unixepoch() - 600 THEN 'dropping'"
                      "  ELSE 'well' END AS health,"
                      " heard AS 'heard:time', version, packets, dropped, dropped_at AS 'dropped_at:time', enforcer,"
                      " ifnull(paused_until > unixepoch(), 0) AS 'paused:bool', refusals AS 'refusals:json'"
                      " FROM sensors ORDER BY name",
                      "");
}

json_t *fog_api_sensors(struct fog_call *call)
{
    struct fog_link *link = call->site->link;
    return fog_pack(call, "{sO so ss?}", "sensors", fog_api_sensor_list(call), "ways",
                    link ? fog_link_ways(link) : json_array(), "console_key", link ? fog_link_key(link) : NULL);
}

json_t *fog_api_forget(struct fog_call *call)
{
    const char *sensor;
    if (!fog_call_read(call, "{\"sensor\"}", "{ss}", "sensor", &sensor)) {
        return NULL;
    }
    if (!fog_db_row(call->db, "DELETE FROM sensors WHERE name = ? RETURNING name", "s", sensor)) {
        return fog_refuse(call, 404, "There is no sensor '%s'.", sensor);
    }
    if (call->site->link) {
        fog_link_forget(call->site->link, sensor);
    }
    return fog_api_action(call, fog_call_log(call, "forget", 0, "forgot the sensor %s", sensor));
}
