#include "sensor/health.h"

#include "base/phrase.h"
#include "learn/explain/drift.h"

/* Such as "ports", or "lights/ports" for a vertical's own. */
static const char *name_model(const json_t *model, struct fog_buffer *name)
{
    const char *vertical = json_string_value(json_object_get(model, "vertical"));
    name->size = 0;
    fog_buffer_printf(name, "%s%s%s", vertical ? vertical : "", vertical ? "/" : "",
                      json_string_value(json_object_get(model, "rows")));
    return fog_buffer_text(name);
}

static const json_t *drifted_columns(const json_t *model)
{
    return json_object_get(json_object_get(model, "drift"), "columns");
}

static void measure_drift(const json_t *models, struct fog_metrics *metrics)
{
    struct fog_buffer name = {0};
    const json_t *model, *column;
    size_t m, c;
    json_array_foreach (models, m, model) {
        fog_metrics_add_labelled(metrics, "model_drifted", "1 while a model's input is unlike its training rows.",
                                 "model", name_model(model, &name), json_array_size(drifted_columns(model)) > 0);
    }
    json_array_foreach (models, m, model) {
        json_array_foreach (drifted_columns(model), c, column) {
            name_model(model, &name);
            fog_buffer_printf(&name, "/%s", json_string_value(json_object_get(column, "name")));
            fog_metrics_add_labelled(metrics, "drift_distance",
                                     "The share of a drifted column's rows that are new to its model.", "column",
                                     fog_buffer_text(&name), json_number_value(json_object_get(column, "distance")));
        }
    }
    fog_buffer_free(&name);
}

static void warn_of_drift(struct fog_sensor *sensor, const json_t *models)
{
    struct fog_buffer name = {0}, columns = {0};
    const json_t *model;
    size_t m;
    json_array_foreach (models, m, model) {
        const json_t *digest = json_object_get(model, "digest");
        if (json_array_size(drifted_columns(model)) &&
            !json_equal(json_object_get(sensor->drift_told, name_model(model, &name)), digest)) {
            sensor->drift_told = sensor->drift_told ? sensor->drift_told : json_object();
            json_object_set_new(sensor->drift_told, fog_buffer_text(&name), json_deep_copy(digest));
            columns.size = 0;
            fog_drift_name_columns(json_object_get(model, "drift"), &columns);
            fog_warn("drift: the input of the model '%s' has left its training distribution, in %s; "
                     "its verdicts are less sure than they seem",
                     fog_buffer_text(&name), fog_buffer_text(&columns));
        }
    }
    fog_buffer_free(&name);
    fog_buffer_free(&columns);
}

void fog_sensor_publish_metrics(struct fog_sensor *sensor)
{
    struct fog_metrics metrics = {0};
    struct fog_flow_totals flows = fog_detector_totals(sensor->detector);
    fog_sources_measure(&sensor->sources, &metrics);
    fog_metrics_add(&metrics, "flows_total", "Flows begun.", (double)flows.flows);
    fog_metrics_add(&metrics, "flows_held", "Flows in the table.", (double)flows.held);
    fog_metrics_add(&metrics, "flows_evicted_total", "Flows that were ended early to make room.",
                    (double)flows.evicted);
    fog_metrics_add(&metrics, "incidents_total", "Incidents opened, suppressed ones included.",
                    (double)sensor->responder.n_incidents);
    fog_metrics_add(&metrics, "lag_seconds", "How far the detector is behind the traffic.",
                    fog_seconds(fog_clock_live() - sensor->through));
    fog_metrics_add_delays(&metrics, "detection_delay_seconds", "From an incident's first packet until it opened.",
                           &sensor->responder.delays);
    json_t *models = fog_detector_models(sensor->detector);
    warn_of_drift(sensor, models);
    measure_drift(models, &metrics);
    json_decref(models);
    fog_blocker_measure(sensor->responder.blocker, &metrics);
    fog_metrics_add(&metrics, "commands_total", "Commands taken from consoles.", (double)sensor->n_commands);
    fog_metrics_add(&metrics, "commands_refused_total", "Commands that were unsigned, replayed, late or for another.",
                    (double)sensor->n_refused);
    json_decref(sensor->metrics);
    sensor->metrics = json_incref(metrics.values);
    fog_reporter_publish(sensor->responder.reporter, &metrics);
}

void fog_sensor_warn_of_drops(struct fog_sensor *sensor, int64_t now)
{
    uint64_t drops = fog_sources_totals(&sensor->sources).dropped;
    if (drops > sensor->drops_told && now >= sensor->next_drop_warning) {
        fog_warn("%s packets or records were dropped before they could be read",
                 fog_phrase_count((double)(drops - sensor->drops_told)).text);
        sensor->next_drop_warning = now + FOG_MINUTE;
        sensor->drops_told = drops;
    }
    sensor->drops_told = FOG_MIN(sensor->drops_told, drops); /* A source that is opened anew counts from 0. */
}

static void add_count(struct fog_buffer *out, uint64_t count, const char *what, bool is_always_told)
{
    if (count || is_always_told) {
        bool is_noun = what[strlen(what) - 1] == 's';
        fog_buffer_printf(out, "%s%s %.*s", out->size ? ", " : "", fog_phrase_count((double)count).text,
                          (int)strlen(what) - (is_noun && count == 1), what);
    }
}

void fog_sensor_tell_totals(const struct fog_sensor *sensor, const struct fog_source_totals *totals)
{
    struct fog_buffer text = {0};
    add_count(&text, totals->packets, "packets", !totals->records);
    add_count(&text, totals->records, "records", false);
    add_count(&text, totals->dropped, "dropped", true);
    add_count(&text, totals->skipped, "skipped", false);
    add_count(&text, fog_detector_totals(sensor->detector).flows, "flows", true);
    add_count(&text, sensor->responder.n_incidents, "incidents", true);
    fog_note("stopped after %s", fog_buffer_text(&text));
    fog_buffer_free(&text);
}
