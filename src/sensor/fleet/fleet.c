#include "sensor/fleet/fleet.h"

#include "respond/blocking/requests.h"
#include "sensor/fleet/book.h"
#include "sensor/fleet/effects.h"
#include "sensor/fleet/orders.h"
#include "sensor/fleet/status.h"
#include "sensor/fleet/uplink.h"
#include "wire/control.h"

bool fog_fleet_start(struct fog_sensor *sensor, struct fog_error *err)
{
    if (!(sensor->book = fog_book_load(err))) {
        return false;
    }
    sensor->refusals = json_array();
    fog_effects_resume(sensor);
    sensor->orders = fog_orders_start(sensor);
    return !sensor->first_config->fleet.broker || (sensor->uplink = fog_uplink_start(sensor, err));
}

static json_t *answer(void *context, json_t *request)
{
    struct fog_sensor *sensor = context;
    const char *verb;
    json_int_t stamp;
    if (json_unpack(request, "{ss sI}", "do", &verb, "stamp", &stamp) == 0 && strcmp(verb, "status") == 0) {
        return fog_sensor_status(sensor, stamp);
    }
    return fog_blocker_answer(sensor->responder.blocker, request);
}

static void take_command(void *context, const json_t *request, struct fog_span message)
{
    fog_orders_offer(((struct fog_sensor *)context)->orders, message,
                     json_string_value(json_object_get(request, "key")));
}

void fog_fleet_run(struct fog_sensor *sensor, bool has_request)
{
    if (has_request) {
        fog_control_serve(sensor->control, &(struct fog_control_server){sensor, answer, take_command});
    }
    fog_errands_run(&sensor->errands);
}

void fog_fleet_stop(struct fog_sensor *sensor)
{
    fog_errands_close(&sensor->errands);
    fog_uplink_stop(sensor->uplink);
    fog_orders_stop(sensor->orders);
    json_decref(sensor->book);
    json_decref(sensor->refusals);
}
