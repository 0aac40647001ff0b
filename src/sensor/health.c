#include "sensor/health.h"

#include "base/phrase.h"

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
    fog_blocker_measure(sensor->responder.blocker, &metrics);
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
