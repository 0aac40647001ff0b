#include "corpus/alerts.h"

#include "detect/detector.h"
#include "detect/model_folder.h"
#include "respond/eve_alert.h"

static void keep_alert(void *alerts, const struct fog_incident *incident)
{
    json_array_append_new(json_object_get(alerts, incident->is_open ? "open" : "closed"),
                          fog_eve_alert(incident, "lab"));
}

json_t *trial_alerts(const struct trial *trial, const char *folder, struct fog_error *err)
{
    struct fog_models models;
    json_t *alerts = NULL;
    if (folder ? fog_model_folder_open(&models, folder, err) : fog_models_open(&models, NULL, 0, err)) {
        alerts = json_pack("{s[] s[]}", "open", "closed");
        struct fog_listener listener = {alerts, .opened = keep_alert, .closed = keep_alert};
        struct fog_detector *detector = fog_detector_new(&models, FOG_DETECTOR_BUDGET, &listener);
        for (size_t i = 0; i < trial->count; i++) {
            fog_detector_add(detector, &trial->packets[i].packet, 1);
        }
        fog_detector_finish(detector);
        fog_detector_free(detector);
    }
    fog_models_free(&models);
    return alerts;
}
