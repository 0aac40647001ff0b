/* The devices that sensors know.  Sites reuse private addresses, so each is a sensor's and an address. */
#include "console/api/csv.h"
#include "console/api/handlers.h"

/* One index holds all that this looks at, so it reads no device that it does not return. */
#define MATCHING                                                                                                       \
    " FROM devices INDEXED BY devices_in_order WHERE sensor >= ifnull(?1, '') AND sensor <= ifnull(?1, x'')"           \
    " AND (?2 ISNULL OR address = ?2) AND (?3 ISNULL OR state = ?3) AND (?4 ISNULL OR instr(words, lower(trim(?4))))"
#define FILTERS(query)                                                                                                 \
    fog_member_text(query, "sensor"), fog_member_text(query, "address"), fog_member_text(query, "state"),              \
        fog_member_text(query, "q")

static json_int_t count_devices(struct fog_call *call)
{
    return fog_db_number(call->db, "SELECT count(*)" MATCHING, "s?s?s?s?", FILTERS(call->query));
}

static json_t *list_devices(struct fog_call *call, json_int_t limit, json_int_t offset)
{
    return fog_db_run(call->db, "SELECT sensor, json AS ':merge'" MATCHING " ORDER BY sensor, place LIMIT ?5 OFFSET ?6",
                      "s?s?s?s?II", FILTERS(call->query), limit, offset);
}

json_t *fog_api_devices(struct fog_call *call)
{
    json_int_t limit, offset;
    if (!fog_call_page(call, &limit, &offset)) {
        return NULL;
    }
    return fog_pack(call, "{sO sI}", "devices", list_devices(call, limit, offset), "count", count_devices(call));
}

json_t *fog_api_devices_csv(struct fog_call *call)
{
    static const char columns[] = "sensor,address,name,mac,vendor,role,first,last,state,normal";
    json_int_t count = count_devices(call);
    if (!fog_csv_begin(call, "devices", columns, (size_t)count)) {
        return NULL;
    }
    const json_t *devices = list_devices(call, count, 0);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        fog_csv_add_row(call, columns, json_array_get(devices, i));
    }
    return NULL;
}
