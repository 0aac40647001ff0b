#include "console/capture.h"

#include "base/text.h"
#include "respond/eve_alert.h"

struct stand_in {
    const char *name;
    json_t *messages;
};

/* Takes over 'message'. */
static void tell(struct stand_in *sensor, const char *type, json_t *message)
{
    json_object_update_new(message, json_pack("{ss ss}", "type", type, "sensor", sensor->name));
    json_array_append_new(sensor->messages, message);
}

static void tell_incident(void *context, const struct fog_incident *incident)
{
    struct stand_in *sensor = context;
    tell(sensor, "alert", json_pack("{so}", "record", fog_eve_alert(incident, sensor->name)));
}

json_t *fog_capture_messages(const char *path, struct fog_inputs *inputs, const struct fog_models *models,
                             const struct fog_home *home, struct fog_error *err)
{
    struct fog_buffer name = {0};
    const char *file = strcmp(path, "-") == 0 ? "standard input" : basename(path);
    struct stand_in sensor = {fog_text_clean(fog_span_of(file), &name), json_array()};
    struct fog_detector *detector =
        fog_detector_new(models, FOG_DETECTOR_BUDGET, &(struct fog_listener){&sensor, .closed = tell_incident});
    fog_detector_set_home(detector, home);
    /* It learns what is normal for each device, but judges none, so that it finds what `scan` does. */
    bool is_whole = fog_detector_learn(detector, &(struct fog_learning){.time = FOG_YEAR}, err) &&
                    fog_detector_scan(detector, inputs, err);
    if (is_whole || json_array_size(sensor.messages)) {
        if (!is_whole) {
            fog_warn("%s; the console shows what came before", err->message);
        }
        tell(&sensor, "devices", fog_detector_devices(detector));
        tell(&sensor, "state", json_pack("{so}", "models", fog_detector_models(detector)));
    } else {
        json_decref(sensor.messages);
        sensor.messages = NULL;
    }
    fog_detector_free(detector);
    fog_buffer_free(&name);
    return sensor.messages;
}
