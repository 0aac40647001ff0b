#include "learn/explain/explainer.h"

#include "learn/explain/sampled_shapley.h"
#include "learn/explain/tree_shapley.h"

static const double least_share = 0.05; /* Of the strongest contribution.  Less is not worth a reader's time. */

struct fog_explainer {
    const struct fog_model *model;
    const struct fog_tree_shapley *exact; /* Or NULL, and then, as for amended rows: */
    const struct fog_sampled_shapley *sampled;
    struct fog_arena arena;
};

struct fog_explainer *fog_explainer_new(const struct fog_model *model)
{
    struct fog_explainer *explainer = fog_alloc(1, sizeof *explainer);
    explainer->model = model;
    explainer->exact = fog_tree_shapley_new(model, &explainer->arena);
    bool needs_sampling = !explainer->exact || model->amendments.count;
    explainer->sampled = needs_sampling ? fog_sampled_shapley_new(model, &explainer->arena) : NULL;
    return explainer;
}

void fog_explainer_free(struct fog_explainer *explainer)
{
    if (explainer) {
        fog_arena_free(&explainer->arena);
        free(explainer);
    }
}

struct fog_contrast fog_contrast_between(const struct fog_model *model, size_t class, size_t rival)
{
    struct fog_contrast contrast = {class, rival, 0};
    for (size_t r = 0; r < FOG_REFERENCES; r++) {
        size_t own = model->profile.reference_classes[r];
        contrast.references |= (uint64_t)(rival == model->classes.benign ? own == rival : own != class) << r;
    }
    return contrast;
}

struct fog_contrast fog_contrast_of(const struct fog_model *model, const float *probs)
{
    size_t class = fog_model_decide(model, probs), benign = model->classes.benign, runner_up = class;
    for (size_t k = 0; k < model->classes.count; k++) {
        runner_up = k != class && (runner_up == class || probs[k] > probs[runner_up]) ? k : runner_up;
    }
    return fog_contrast_between(model, class, benign != FOG_NONE && class != benign ? benign : runner_up);
}

/* The trees have no say on a row that an amendment covers, and know nothing of a class that one has added. */
static bool is_amended(const struct fog_model *model, const float *row, struct fog_contrast contrast,
                       struct fog_arena *scratch)
{
    const float **inputs = fog_arena_take(scratch, model->n_inputs, sizeof *inputs);
    for (size_t i = 0; i < model->n_inputs; i++) {
        inputs[i] = &row[i];
    }
    return FOG_MAX(contrast.class, contrast.rival) >= model->first->n_classes || fog_amendment_for(model, inputs, 0);
}

void fog_explain(const struct fog_explainer *explainer, const float *row, struct fog_contrast contrast,
                 struct fog_arena *scratch, double *contributions)
{
    struct fog_arena before = *scratch;
    memset(contributions, 0, explainer->model->n_inputs * sizeof *contributions);
    if (contrast.references && explainer->exact && !is_amended(explainer->model, row, contrast, scratch)) {
        fog_tree_shapley_add(explainer->exact, row, contrast, scratch, contributions);
    } else if (contrast.references) {
        fog_sampled_shapley_add(explainer->sampled, row, contrast, scratch, contributions);
    }
    fog_arena_rewind(scratch, before);
}

struct fog_drivers fog_explain_drivers(const struct fog_explainer *explainer, const float *row,
                                       struct fog_contrast contrast, struct fog_arena *scratch)
{
    const struct fog_model *model = explainer->model;
    struct fog_arena before = *scratch;
    double *contributions = fog_arena_take(scratch, model->n_inputs, sizeof *contributions);
    fog_explain(explainer, row, contrast, scratch, contributions);

    /* The usual value can count for an attack, as some benign rows differ from it.  But it tells a reader nothing. */
    for (size_t i = 0; i < model->n_inputs; i++) {
        bool is_attack = contrast.rival == model->classes.benign;
        bool is_usual = fog_same_value(row[i], model->profile.columns[i].usual);
        contributions[i] = (is_attack && is_usual) || !isfinite((float)contributions[i]) ? 0 : contributions[i];
    }
    struct fog_drivers drivers = {0};
    while (drivers.count < FOG_MIN(model->n_inputs, FOG_MOST_DRIVERS)) {
        size_t best = 0;
        for (size_t i = 1; i < model->n_inputs; i++) {
            best = contributions[i] > contributions[best] ? i : best;
        }
        if (contributions[best] <= least_share * drivers.items[0].contribution) {
            break;
        }
        drivers.items[drivers.count++] = (struct fog_driver){best, (float)contributions[best]};
        contributions[best] = 0;
    }
    fog_arena_rewind(scratch, before);
    return drivers;
}

struct fog_drivers *fog_explain_all(const struct fog_explainer *explainer, struct fog_frame inputs, const float *probs,
                                    struct fog_arena *arena)
{
    const struct fog_model *model = explainer->model;
    struct fog_drivers *drivers = fog_arena_take(arena, inputs.n_rows, sizeof *drivers);
    const uint32_t *firsts = fog_first_copies(fog_frame_hashes(inputs, model->n_inputs, arena), inputs.n_rows, arena);
#pragma omp parallel
    {
        struct fog_arena scratch = {0};
        float *values = fog_arena_take(&scratch, model->n_inputs, sizeof *values);
#pragma omp for schedule(dynamic, 8)
        for (size_t row = 0; row < inputs.n_rows; row++) {
            if (firsts[row] != row) {
                continue;
            }
            for (size_t i = 0; i < model->n_inputs; i++) {
                values[i] = inputs.columns[i][row];
            }
            struct fog_contrast contrast = fog_contrast_of(model, probs + row * model->classes.count);
            drivers[row] = fog_explain_drivers(explainer, values, contrast, &scratch);
        }
        fog_arena_free(&scratch);
    }
    for (size_t row = 0; row < inputs.n_rows; row++) {
        drivers[row] = drivers[firsts[row]];
    }
    return drivers;
}
