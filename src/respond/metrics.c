#include "respond/metrics.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/text.h"

/* In seconds.  The last count is of delays past them all. */
static const double delay_bounds[] = {0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 5, 30};
_Static_assert(FOG_COUNT(delay_bounds) + 1 == FOG_COUNT((struct fog_delays){0}.counts), "a count for each bound");

void fog_delays_add(struct fog_delays *delays, int64_t delay)
{
    size_t at = 0;
    while (at < FOG_COUNT(delay_bounds) && fog_seconds(delay) > delay_bounds[at]) {
        at++;
    }
    delays->counts[at]++;
    delays->sum += FOG_MAX(delay, 0);
}

static json_t *number_of(double value)
{
    return value >= 0 && value < 0x1p62 && value == (double)(json_int_t)value ? json_integer((json_int_t)value)
                                                                              : json_real(value);
}

static const char *type_of(const char *name)
{
    const char *ending = strrchr(name, '_');
    return ending && strcmp(ending, "_total") == 0 ? "counter" : "gauge";
}

static void begin(struct fog_metrics *metrics, const char *name, const char *help, const char *type, json_t *value)
{
    if (!metrics->values) {
        metrics->values = json_object();
    }
    json_object_set_new(metrics->values, name, value);
    fog_buffer_printf(&metrics->text, "# HELP fogbell_%s %s\n# TYPE fogbell_%s %s\n", name, help, name, type);
}

void fog_metrics_add(struct fog_metrics *metrics, const char *name, const char *help, double value)
{
    begin(metrics, name, help, type_of(name), number_of(value));
    fog_buffer_printf(&metrics->text, "fogbell_%s %.16g\n", name, value);
}

void fog_metrics_add_labelled(struct fog_metrics *metrics, const char *name, const char *help, const char *label,
                              const char *label_value, double value)
{
    if (!json_object_get(metrics->values, name)) {
        begin(metrics, name, help, type_of(name), json_object());
    }
    struct fog_buffer clean = {0};
    label_value = fog_text_clean(fog_span_of(label_value), &clean);
    json_object_set_new(json_object_get(metrics->values, name), label_value, number_of(value));

    fog_buffer_printf(&metrics->text, "fogbell_%s{%s=\"", name, label);
    for (const char *at = label_value; *at; at++) {
        fog_buffer_add_text(&metrics->text, *at == '"' || *at == '\\' ? "\\" : "");
        fog_buffer_add_char(&metrics->text, *at);
    }
    fog_buffer_printf(&metrics->text, "\"} %.16g\n", value);
    fog_buffer_free(&clean);
}

void fog_metrics_add_delays(struct fog_metrics *metrics, const char *name, const char *help,
                            const struct fog_delays *delays)
{
    json_t *summary = json_object();
    begin(metrics, name, help, "histogram", summary);
    json_int_t count = 0;
    for (size_t i = 0; i < FOG_COUNT(delays->counts); i++) {
        char bound[16] = "+Inf";
        if (i < FOG_COUNT(delay_bounds)) {
            snprintf(bound, sizeof bound, "%g", delay_bounds[i]);
        }
        count += (json_int_t)delays->counts[i];
        fog_buffer_printf(&metrics->text, "fogbell_%s_bucket{le=\"%s\"} %lld\n", name, bound, count);
    }
    fog_buffer_printf(&metrics->text, "fogbell_%s_sum %.16g\nfogbell_%s_count %lld\n", name, fog_seconds(delays->sum),
                      name, count);
    json_object_set_new(summary, "count", json_integer(count));
    json_object_set_new(summary, "sum", json_real(fog_seconds(delays->sum)));
}

void fog_metrics_free(struct fog_metrics *metrics)
{
    fog_buffer_free(&metrics->text);
    json_decref(metrics->values);
    *metrics = (struct fog_metrics){0};
}
