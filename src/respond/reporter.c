#include "respond/reporter.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/arena.h"
#include "respond/keeper.h"
#include "respond/prometheus.h"

struct fog_reporter {
    struct fog_keeper *keeper;
    struct fog_prometheus *prometheus;
    struct fog_anonymizer *anonymizer;

    struct fog_arena memory; /* Of the suppressions. */
    struct fog_suppression *suppressions;
    size_t n_suppressions;
    struct fog_pattern *patterns;
    size_t n_patterns;
    json_t *suppressed; /* A count for each suppression's name. */
    json_t *open;       /* For each open incident's key, whether it was reported. */
};

struct key {
    char text[17];
};

static struct key key_of(const struct fog_incident *incident)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "%" PRIx64, incident->id);
    return key;
}

static const char *copy_text(struct fog_reporter *reporter, const char *text)
{
    return text ? fog_arena_text(&reporter->memory, text, strlen(text)) : NULL;
}

static void count_suppressed(struct fog_reporter *reporter, const char *name, json_int_t more)
{
    json_int_t count = json_integer_value(json_object_get(reporter->suppressed, name));
    json_object_set_new_nocheck(reporter->suppressed, name, json_integer(count + more));
}

static void set_suppressions(struct fog_reporter *reporter, const struct fog_reporter_settings *settings)
{
    fog_arena_free(&reporter->memory);
    reporter->n_suppressions = settings->n_suppressions;
    reporter->suppressions = fog_arena_copy(&reporter->memory, settings->suppressions, settings->n_suppressions,
                                            sizeof *settings->suppressions);
    for (size_t i = 0; i < reporter->n_suppressions; i++) {
        struct fog_suppression *own = &reporter->suppressions[i];
        own->name = copy_text(reporter, own->name);
        own->kind = copy_text(reporter, own->kind);
        count_suppressed(reporter, own->name, 0);
    }
}

struct fog_reporter *fog_reporter_open(const struct fog_reporter_setup *setup,
                                       const struct fog_reporter_settings *settings, struct fog_error *err)
{
    struct fog_reporter *reporter = fog_alloc(1, sizeof *reporter);
    reporter->suppressed = json_object();
    reporter->open = json_object();
    reporter->anonymizer = setup->anonymizer;
    set_suppressions(reporter, settings);
    if ((setup->metrics_address && !(reporter->prometheus = fog_prometheus_open(setup->metrics_address, err))) ||
        !(reporter->keeper = fog_keeper_open(setup, settings, err))) {
        fog_reporter_close(reporter);
        return NULL;
    }
    return reporter;
}

void fog_reporter_close(struct fog_reporter *reporter)
{
    if (reporter) {
        fog_prometheus_close(reporter->prometheus);
        fog_keeper_close(reporter->keeper);
        fog_arena_free(&reporter->memory);
        free(reporter->patterns);
        json_decref(reporter->suppressed);
        json_decref(reporter->open);
        free(reporter);
    }
}

void fog_reporter_reload(struct fog_reporter *reporter, const struct fog_reporter_settings *settings)
{
    set_suppressions(reporter, settings);
    fog_keeper_reload(reporter->keeper, settings);
}

void fog_reporter_set_patterns(struct fog_reporter *reporter, struct fog_pattern *patterns, size_t count)
{
    free(reporter->patterns);
    reporter->patterns = patterns;
    reporter->n_patterns = count;
}

/* The name that it is counted under, or NULL. */
static const char *suppression_of(const struct fog_reporter *reporter, const struct fog_incident *incident)
{
    int64_t now = fog_clock_wall();
    for (size_t i = 0; i < reporter->n_suppressions; i++) {
        if (fog_suppression_covers(&reporter->suppressions[i], incident, now)) {
            return reporter->suppressions[i].name;
        }
    }
    for (size_t i = 0; i < reporter->n_patterns; i++) {
        if (fog_pattern_covers(&reporter->patterns[i], incident, reporter->anonymizer)) {
            return "marked false";
        }
    }
    return NULL;
}

/* Notes the incident's new state, and returns whether to report it. */
static bool admit(struct fog_reporter *reporter, const struct fog_incident *incident)
{
    struct key key = key_of(incident);
    const json_t *earlier = json_object_get(reporter->open, key.text);
    const char *suppression = suppression_of(reporter, incident);
    /* A suppression that ends after the traffic did must not bring the incident out when it closes. */
    bool is_reported = incident->is_open || !earlier ? !suppression || json_is_true(earlier) : json_is_true(earlier);
    if (suppression && !earlier) {
        count_suppressed(reporter, suppression, 1);
    }
    if (incident->is_open) {
        json_object_set_new(reporter->open, key.text, json_boolean(is_reported));
    } else {
        json_object_del(reporter->open, key.text);
    }
    return is_reported;
}

void fog_reporter_add(struct fog_reporter *reporter, const struct fog_incident *incident, json_t *record)
{
    if (record && (!incident || admit(reporter, incident))) {
        record = fog_anonymize_record(reporter->anonymizer, record);
        fog_keeper_add(reporter->keeper, record);
    }
    json_decref(record);
}

enum fog_quiet fog_reporter_quiet(const struct fog_reporter *reporter, const struct fog_incident *incident)
{
    if (suppression_of(reporter, incident)) {
        return FOG_QUIET;
    }
    return json_is_false(json_object_get(reporter->open, key_of(incident).text)) ? FOG_OVERDUE : FOG_LOUD;
}

void fog_reporter_publish(struct fog_reporter *reporter, struct fog_metrics *metrics)
{
    for (void *at = json_object_iter(reporter->suppressed); at; at = json_object_iter_next(reporter->suppressed, at)) {
        fog_metrics_add_labelled(metrics, "suppressed_total", "Incidents that a suppression kept quiet.", "suppression",
                                 json_object_iter_key(at), (double)json_integer_value(json_object_iter_value(at)));
    }
    fog_keeper_report_health(reporter->keeper, metrics);
    if (reporter->prometheus) {
        fog_prometheus_show(reporter->prometheus, &metrics->text);
    }
    fog_metrics_free(metrics);
}
