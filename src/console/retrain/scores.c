#include "console/retrain/scores.h"

#include "learn/columns.h"

#define NOTABLE_LOSS 0.005

enum { ROWS, CURRENT, CANDIDATE, N_COUNTS };

static void count_right(const struct fog_model *model, const struct fog_reference *reference, json_int_t *by_label)
{
    const struct fog_reference_half *half = &reference->scored;
    struct fog_arena scratch = {0};
    const float *probs = fog_model_predict(model, half->inputs, &scratch);
    for (size_t row = 0; row < half->inputs.n_rows; row++) {
        const char *given = model->classes.names[fog_model_decide(model, probs + row * model->classes.count)];
        by_label[half->labels[row]] += strcmp(given, reference->classes.names[half->labels[row]]) == 0;
    }
    fog_arena_free(&scratch);
}

void fog_scores_add(json_t *tallies, const struct fog_model *current, const struct fog_model *candidate,
                    const struct fog_reference *reference)
{
    json_int_t counts[N_COUNTS][FOG_MOST_CLASSES] = {0};
    for (size_t row = 0; row < reference->scored.inputs.n_rows; row++) {
        counts[ROWS][reference->scored.labels[row]]++;
    }
    count_right(current, reference, counts[CURRENT]);
    count_right(candidate, reference, counts[CANDIDATE]);
    for (size_t k = 0; k < reference->classes.count; k++) {
        const char *kind = k == reference->classes.benign ? "benign" : reference->classes.names[k];
        json_t *before = json_object_get(tallies, kind), *sums = json_array();
        for (size_t which = 0; which < N_COUNTS; which++) {
            json_array_append_new(sums,
                                  json_integer(counts[which][k] + json_integer_value(json_array_get(before, which))));
        }
        json_object_set_new(tallies, kind, sums);
    }
}

json_t *fog_scores_json(json_t *tallies, const char *name, json_t *warnings)
{
    json_t *kinds = json_array(), *sums;
    json_int_t total = 0;
    const char *kind;
    json_object_foreach(tallies, kind, sums)
    {
        json_int_t rows = json_integer_value(json_array_get(sums, ROWS));
        if (!rows) {
            continue;
        }
        double current = json_number_value(json_array_get(sums, CURRENT)) / (double)rows;
        double candidate = json_number_value(json_array_get(sums, CANDIDATE)) / (double)rows;
        total += rows;
        json_array_append_new(
            kinds, json_pack("{ss sI sf sf}", "kind", kind, "rows", rows, "current", current, "candidate", candidate));
        if (current - candidate >= NOTABLE_LOSS) {
            json_array_append_new(warnings, json_sprintf("The candidate gets %.1f%% of the reference set's %s rows "
                                                         "right, where the current models get %.1f%%.",
                                                         100 * candidate, kind, 100 * current));
        }
    }
    struct fog_buffer clean = {0};
    json_t *scores =
        json_pack("{ss sI so}", "name", fog_text_clean(fog_span_of(name), &clean), "rows", total, "kinds", kinds);
    fog_buffer_free(&clean);
    return scores;
}
