#include "traffic/activity/scopes/holding.h"

#include "base/phrase.h"

static const unsigned fact_of[] = {
    [FOG_HELD] = FOG_FLOW_HELD,
    [FOG_HELD_SILENT] = FOG_FLOW_SILENT,
    [FOG_HELD_WAITING] = FOG_FLOW_WAITING,
    [FOG_HELD_STALLED] = FOG_FLOW_STALLED,
};

static void pass_time(struct fog_holding *holding, float *peak, int64_t now)
{
    holding->gauge[FOG_HELD_SECONDS] +=
        holding->gauge[FOG_HELD] * (float)fog_seconds(FOG_MAX(now - holding->updated, 0));
    holding->updated = now;
    for (int i = 0; i < FOG_N_HOLDS; i++) {
        peak[i] = FOG_MAX(peak[i], holding->gauge[i]);
    }
}

void fog_holding_add(struct fog_holding *holding, float *peak, const struct fog_event *event, int64_t now)
{
    if (!((event->flow->facts | event->flow->previous) & FOG_FLOW_HELD)) {
        return;
    }
    pass_time(holding, peak, now);
    /* A subject can be younger than the flows that it sees closing, so the gauges stop at zero. */
    float *gauge = holding->gauge;
    for (size_t i = 0; i < FOG_COUNT(fact_of); i++) {
        gauge[i] = FOG_MIN(FOG_MAX(gauge[i] + fog_event_change(event, fact_of[i]), 0), gauge[FOG_HELD] + !i);
    }
    float age = fog_event_change(event, FOG_FLOW_HELD) * (float)fog_seconds(now - event->flow->first);
    gauge[FOG_HELD_SECONDS] = gauge[FOG_HELD] > 0 ? FOG_MAX(gauge[FOG_HELD_SECONDS] + age, 0) : 0;
}

bool fog_holding_goes_on(struct fog_holding *holding, float *peak, int64_t now)
{
    pass_time(holding, peak, now);
    return fog_holding_has_evidence(holding->gauge);
}

bool fog_holding_has_evidence(const float *peak)
{
    return FOG_MAX(peak[FOG_HELD_SILENT], FOG_MAX(peak[FOG_HELD_WAITING], peak[FOG_HELD_STALLED])) >= FOG_LEAST_HELD ||
           peak[FOG_HELD] >= 8 * FOG_LEAST_HELD;
}

void fog_holding_describe(const struct fog_window *window, struct fog_features *row)
{
    const float *peak = window->peak;
    fog_feature(row, "held", fog_unless(window, FOG_LACKS_UNSAMPLED, peak[FOG_HELD]));
    fog_feature(row, "held_silent", fog_unless(window, FOG_LACKS_UNSAMPLED, peak[FOG_HELD_SILENT]));
    fog_feature(row, "held_waiting", fog_unless(window, FOG_LACKS_PACKETS, peak[FOG_HELD_WAITING]));
    fog_feature(row, "held_stalled", fog_unless(window, FOG_LACKS_PACKETS, peak[FOG_HELD_STALLED]));
    fog_feature(row, "silent_share", fog_share(peak[FOG_HELD_SILENT], peak[FOG_HELD]));
    fog_feature(row, "waiting_share",
                fog_unless(window, FOG_LACKS_PACKETS, fog_share(peak[FOG_HELD_WAITING], peak[FOG_HELD])));
    fog_feature(row, "held_seconds", fog_per(peak[FOG_HELD_SECONDS], peak[FOG_HELD]));
}

void fog_holding_explain(const float *peak, struct fog_buffer *lines)
{
    static const char *const states[] = {
        [FOG_HELD_SILENT] = "never got as far as a request and its answer",
        [FOG_HELD_WAITING] = "had a request left unfinished",
        [FOG_HELD_STALLED] = "would not take the server's answer",
    };
    fog_buffer_printf(lines, "held %s connections open at once, for %s each\n", fog_phrase_count(peak[FOG_HELD]).text,
                      fog_phrase_duration(peak[FOG_HELD_SECONDS] / FOG_MAX(peak[FOG_HELD], 1)).text);
    int most = FOG_HELD_SILENT;
    for (int i = FOG_HELD_WAITING; i <= FOG_HELD_STALLED; i++) {
        most = peak[i] > peak[most] ? i : most;
    }
    if (peak[most] > 0) {
        fog_buffer_printf(lines, "%s of them %s\n", fog_phrase_count(peak[most]).text, states[most]);
    }
}
