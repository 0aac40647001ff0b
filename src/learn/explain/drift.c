#include "learn/explain/drift.h"

#include "base/hash.h"
#include "base/sort.h"

enum { MOST_SAMPLED = 20000, MOST_NAMED = 5 };

struct fog_drift {
    const struct fog_model *model;
    struct fog_drift_rules rules;
    float **counts; /* By input and band. */
    float total;
    struct fog_arena arena;
};

static size_t count_bands(const struct fog_drift *drift, size_t input)
{
    return drift->model->profile.columns[input].n_edges + 2;
}

struct fog_drift *fog_drift_new(const struct fog_model *model, struct fog_drift_rules rules)
{
    struct fog_drift *drift = fog_alloc(1, sizeof *drift);
    *drift = (struct fog_drift){.model = model, .rules = rules};
    drift->counts = fog_arena_take(&drift->arena, model->n_inputs, sizeof *drift->counts);
    for (size_t i = 0; i < model->n_inputs; i++) {
        drift->counts[i] = fog_arena_alloc(&drift->arena, count_bands(drift, i), sizeof(float));
    }
    return drift;
}

void fog_drift_free(struct fog_drift *drift)
{
    if (drift) {
        fog_arena_free(&drift->arena);
        free(drift);
    }
}

void fog_drift_add(struct fog_drift *drift, const float *const *inputs, size_t row)
{
    for (size_t i = 0; i < drift->model->n_inputs; i++) {
        drift->counts[i][fog_model_profile_band(&drift->model->profile.columns[i], inputs[i][row])]++;
    }
    drift->total++;
}

void fog_drift_fade(struct fog_drift *drift, size_t rows)
{
    if (drift->total < (float)rows) {
        return;
    }
    for (size_t i = 0; i < drift->model->n_inputs; i++) {
        for (size_t band = 0; band < count_bands(drift, i); band++) {
            drift->counts[i][band] /= 2;
        }
    }
    drift->total /= 2;
}

/* NaN for a column that has not drifted. */
static float distance_of(const struct fog_drift *drift, size_t input)
{
    const struct fog_model_profile *profile = &drift->model->profile;
    double distance = 0, spread = 0;
    for (size_t band = 0; band < count_bands(drift, input); band++) {
        double benign = profile->columns[input].shares[FOG_BENIGN_ROWS][band];
        double other = profile->columns[input].shares[FOG_OTHER_ROWS][band];
        double share = drift->rules.any_mix ? fmax(benign, other) : other + profile->benign_share * (benign - other);
        distance += fmax(drift->counts[input][band] / drift->total - drift->rules.crowding * share, 0);
        spread += sqrt(share * (1 - share));
    }
    /* Two samples of one distribution are 0.4 'spread' apart on average, with a deviation of at most 0.5. */
    double chance = (0.4 * spread + 3 * 0.5) * sqrt(1 / drift->total + 1 / (double)profile->n_sampled);
    return distance > drift->rules.limit + chance / drift->rules.crowding ? (float)distance : NAN;
}

json_t *fog_drift_json(const struct fog_drift *drift)
{
    const struct fog_model *model = drift->model;
    bool is_known = drift->total >= (float)drift->rules.least_rows;
    struct fog_arena scratch = {0};
    float *distances = fog_arena_take(&scratch, model->n_inputs, sizeof *distances);
    for (size_t i = 0; i < model->n_inputs; i++) {
        distances[i] = is_known ? distance_of(drift, i) : NAN;
    }
    size_t count;
    const struct fog_ranked *ranked = fog_sort_floats(distances, model->n_inputs, &scratch, &count);
    count = count == 1 && model->n_inputs > 1 && drift->rules.spares_one ? 0 : count;
    json_t *columns = json_array();
    for (size_t i = count; i-- > 0;) {
        json_array_append_new(columns, json_pack("{ss sf}", "name", model->inputs[ranked[i].index].name, "distance",
                                                 round(1000.0 * ranked[i].value) / 1000));
    }
    fog_arena_free(&scratch);
    return json_pack("{ss so}", "state", count ? "drifted" : is_known ? "steady" : "too few rows", "columns", columns);
}

json_t *fog_drift_of_table(const struct fog_model *model, struct fog_frame inputs)
{
    struct fog_drift *drift =
        fog_drift_new(model, (struct fog_drift_rules){.crowding = 1, .limit = 0.1, .least_rows = 30});
    size_t n_rows = inputs.n_rows, count = FOG_MIN(n_rows, MOST_SAMPLED);
    for (size_t i = 0; i < count; i++) {
        fog_drift_add(drift, inputs.columns, count == n_rows ? i : (i * n_rows + fog_hash_number(i) % n_rows) / count);
    }
    json_t *result = fog_drift_json(drift);
    fog_drift_free(drift);
    return result;
}

void fog_drift_name_columns(const json_t *result, struct fog_buffer *out)
{
    const json_t *columns = json_object_get(result, "columns");
    size_t count = json_array_size(columns);
    for (size_t i = 0; i < FOG_MIN(count, MOST_NAMED); i++) {
        const json_t *column = json_array_get(columns, i);
        fog_buffer_printf(out, "%s'%s' (%.2f)", i ? ", " : "", json_string_value(json_object_get(column, "name")),
                          json_number_value(json_object_get(column, "distance")));
    }
    if (count > MOST_NAMED) {
        fog_buffer_printf(out, " and %zu more", count - MOST_NAMED);
    }
}
