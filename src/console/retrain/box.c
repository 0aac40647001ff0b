#include "console/retrain/box.h"

#include <float.h>

#define SHARE_MARGIN 0.2F
#define AMOUNT_MARGIN 3.0F /* A factor. */

float fog_input_value(const struct fog_model_column *input, const json_t *value)
{
    if (input->n_categories) {
        return json_is_string(value) ? fog_model_code(input, json_string_value(value)) : NAN;
    }
    return json_is_number(value) ? (float)fmax(fmin(json_number_value(value), FLT_MAX), -FLT_MAX) : NAN;
}

static struct fog_condition condition_of(const struct fog_model *model, size_t input, const json_t *extremes)
{
    struct fog_condition condition = {input, FLT_MAX, -FLT_MAX, false};
    for (size_t i = 0; i < json_array_size(extremes); i++) {
        float value = fog_input_value(&model->inputs[input], json_array_get(extremes, i));
        condition.low = fminf(condition.low, value);
        condition.high = fmaxf(condition.high, value);
        condition.takes_missing |= isnan(value) != 0;
    }
    return condition;
}

static bool is_share(const struct fog_model *model, size_t input)
{
    const struct fog_column_profile *profile = &model->profile.columns[input];
    return strstr(model->inputs[input].name, "_share") || strstr(model->inputs[input].name, "_change") ||
           (profile->n_edges && profile->edges[0] >= 0 && profile->edges[profile->n_edges - 1] <= 1);
}

/* An average over packets, names or sessions, which a longer window leaves as it is. */
static bool is_average(const char *name)
{
    static const char *const signs[] = {"payload_per_", "reply_per_", "session_", "_length", "_label", "_size"};
    for (size_t i = 0; i < FOG_COUNT(signs); i++) {
        if (strstr(name, signs[i])) {
            return true;
        }
    }
    return false;
}

static void add_margin(struct fog_condition *condition, const struct fog_model *model)
{
    if (is_share(model, condition->input)) {
        condition->low -= SHARE_MARGIN;
        condition->high += SHARE_MARGIN;
    } else {
        condition->low = fmaxf(fminf(condition->low / AMOUNT_MARGIN, condition->low * AMOUNT_MARGIN) - 1, -FLT_MAX);
        condition->high = fminf(fmaxf(condition->high, 1) * AMOUNT_MARGIN, FLT_MAX);
    }
}

/* A window can cut the traffic anywhere.  So it may hold less of anything, even too little to take an average of, and a
 * longer one holds more.  A rate is over a second at least. */
static void allow_any_window(struct fog_condition *condition, const struct fog_model *model, float span,
                             float longest_span)
{
    const char *name = model->inputs[condition->input].name;
    condition->takes_missing = true;
    if (condition->low > condition->high) {
        condition->low = -FLT_MAX;
        condition->high = FLT_MAX;
    } else if (!is_share(model, condition->input) && !is_average(name)) {
        float reach = strstr(name, "_rate") ? fminf(longest_span, 1) : longest_span;
        condition->low = -FLT_MAX;
        condition->high = fminf(condition->high * fmaxf(reach / span, 1), FLT_MAX);
    }
}

void fog_box_of(struct fog_box *box, const struct fog_model *model, unsigned witness, const json_t *ranges,
                bool takes_any_window)
{
    const json_t *spans = json_object_get(ranges, "span");
    double span = fmax(json_number_value(json_array_get(spans, 0)), json_number_value(json_array_get(spans, 1)));
    float longest_span = witness < FOG_N_SCOPES ? (float)fog_seconds(fog_scopes[witness]->long_window) : 0;
    box->count = 0;
    for (size_t input = 0; input < model->n_inputs && box->count < FOG_MOST_FEATURES; input++) {
        const json_t *extremes = json_object_get(ranges, model->inputs[input].name);
        if (!json_array_size(extremes)) {
            continue;
        }
        struct fog_condition condition = box->seen[box->count] = condition_of(model, input, extremes);
        bool is_number = !model->inputs[input].n_categories;
        if (is_number && condition.low <= condition.high) {
            add_margin(&condition, model);
        }
        if (is_number && takes_any_window) {
            allow_any_window(&condition, model, (float)fmin(fmax(span, 1e-4), FLT_MAX), longest_span);
        }
        box->allowed[box->count++] = condition;
    }
}

/* In parts of one for small numbers, and as a ratio's logarithm for large ones. */
static float distance_from(const struct fog_condition *seen, float value)
{
    if (isnan(value) || seen->low > seen->high) {
        return 0;
    }
    return fmaxf(asinhf(seen->low) - asinhf(value), asinhf(value) - asinhf(seen->high));
}

void fog_box_avoid(struct fog_box *box, const float *row)
{
    size_t best = FOG_NONE;
    float farthest = 0.1F; /* What is nearer than that is the same traffic. */
    for (size_t i = 0; i < box->count; i++) {
        float value = row[box->seen[i].input], distance = distance_from(&box->seen[i], value);
        if (!fog_condition_holds(&box->allowed[i], value)) {
            return;
        }
        best = distance > farthest ? i : best;
        farthest = fmaxf(farthest, distance);
    }
    if (best != FOG_NONE) {
        const struct fog_condition *seen = &box->seen[best];
        float value = row[seen->input];
        if (value > seen->high) {
            box->allowed[best].high = seen->high / 2 + value / 2;
        } else {
            box->allowed[best].low = seen->low / 2 + value / 2;
        }
    }
}
