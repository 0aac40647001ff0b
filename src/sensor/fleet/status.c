#include "sensor/fleet/status.h"

#include <unistd.h>

#include "base/hash.h"
#include "respond/blocking/requests.h"

/* Models' counts and drift change all the time, so for them it changes once a minute. */
static json_int_t stamp_of(const struct fog_sensor *sensor)
{
    const struct fog_ledger *ledger = &sensor->responder.blocker->ledger;
    int64_t now = fog_clock_steady();
    int64_t facts[] = {getpid(), now / FOG_MINUTE, (int64_t)(sensor->n_commands + sensor->n_refused),
                       (int64_t)(uintptr_t)sensor->config, ledger->paused_until};
    uint64_t stamp = fog_hash(facts, sizeof facts, 0);
    FOG_EACH_BLOCK (block, ledger) {
        if (block->ends > now) {
            stamp = fog_hash(&block->ends, sizeof block->ends, stamp + block->state);
        }
    }
    return (json_int_t)(stamp >> 12 | 1);
}

static json_t *state_of(struct fog_sensor *sensor)
{
    json_t *request = json_pack("{ss}", "do", "list"), *set;
    json_t *blocking = fog_anonymize_record(sensor->anonymizer, fog_blocker_answer(sensor->responder.blocker, request));
    json_decref(request);
    json_t *installed = json_deep_copy(json_object_get(sensor->book, "installed"));
    size_t i;
    json_array_foreach (installed, i, set) {
        json_object_del(set, "files");
    }
    return json_pack("{ss so so so sO so}", "type", "state", "blocking", blocking, "models",
                     fog_detector_models(sensor->detector), "installed", installed, "suppressions",
                     json_object_get(sensor->book, "suppressions"), "refusals", json_copy(sensor->refusals));
}

json_t *fog_sensor_status(struct fog_sensor *sensor, json_int_t known_stamp)
{
    const struct fog_config *config = sensor->first_config;
    json_int_t stamp = stamp_of(sensor);
    json_t *health = json_pack("{ss ss sI so sO}", "type", "health", "version", FOG_VERSION, "every",
                               (json_int_t)FOG_MAX(config->fleet.health_every / FOG_SECOND, 1), "metrics",
                               sensor->metrics ? json_incref(sensor->metrics) : json_object(), "last",
                               json_object_get(sensor->book, "last"));
    return json_pack("{ss sI so so*}", "sensor", config->name, "stamp", stamp, "health", health, "state",
                     stamp == known_stamp ? NULL : state_of(sensor));
}
