/* The fleet: reports come from the broker, and each gets its receipt once the console has stored it. */
#include "base/clock.h"
#include "console/link/way.h"
#include "wire/fleet/broker.h"

#define IDLE_PAUSE (FOG_SECOND / 4)

enum { LARGEST_REPORT = 16 << 20 };

/* The topic says who sent it, since the broker lets a sensor write no other. */
static void take_report(struct fog_way *way, struct fog_broker *broker, const struct fog_letter *letter)
{
    struct fog_span text = letter->payload;
    json_t *report = text.size <= LARGEST_REPORT ? json_loadb(text.bytes, text.size, 0, NULL) : NULL;
    json_t *number = json_object_get(report, "number");
    if (json_is_integer(number) && fog_way_deliver(way, letter->sensor, json_object_get(report, "messages"))) {
        json_t *receipt = json_pack("{sO}", "number", number);
        fog_broker_send_json(broker, letter->sensor, FOG_CHANNEL_RECEIPT, receipt);
        json_decref(receipt);
    }
    json_decref(report);
}

static void send_command(struct fog_way *way, struct fog_broker *broker)
{
    struct fog_buffer command = {0};
    char *sensor = fog_outbox_next(way->hub->outbox, way, &command);
    if (sensor) {
        fog_broker_send(broker, sensor, FOG_CHANNEL_COMMAND, (struct fog_span){command.bytes, command.size});
    }
    free(sensor);
    fog_buffer_free(&command);
}

void *fog_broker_way(void *context)
{
    struct fog_way *way = context;
    struct fog_broker broker;
    fog_broker_init(&broker, &way->hub->setup.fleet, NULL, &(struct fog_error){0}); /* The link has checked that. */
    while (fog_worker_sleep(&way->worker, broker.client ? 0 : IDLE_PAUSE)) {
        struct fog_letter letter;
        if (fog_broker_reach(&broker)) {
            send_command(way, &broker);
        }
        if (fog_broker_receive(&broker, &letter)) {
            take_report(way, &broker, &letter);
            free(letter.message);
        } else {
            fog_way_deliver(way, NULL, NULL); /* For the commands that are given up. */
        }
        fog_way_set_problem(way, broker.problem.message);
    }
    fog_broker_close(&broker);
    return NULL;
}
