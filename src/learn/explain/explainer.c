#include "learn/explain/explainer.h"

#include "base/sort.h"
#include "learn/explain/sampled_shapley.h"
#include "learn/explain/tree_shapley.h"

static const double least_share = 0.05; /* Of the strongest contribution.  Less is not worth a reader's time. */

enum { EXACT_BATCH = FOG_BATCH_ROWS, SAMPLED_BATCH = 16 };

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

static bool is_amended(const struct fog_model *model, const float *row, struct fog_arena *scratch)
{
    const float **inputs = fog_row_columns(row, model->n_inputs, scratch);
    return fog_amendment_for(model, inputs, 0);
}

void fog_explain(const struct fog_explainer *explainer, const float *rows, size_t count, struct fog_contrast contrast,
                 struct fog_arena *scratch, double *contributions)
{
    const struct fog_model *model = explainer->model;
    struct fog_arena before = *scratch;
    memset(contributions, 0, count * model->n_inputs * sizeof *contributions);
    if (!contrast.references) {
        return;
    }
    /* The trees know nothing of a class that an amendment has added, and have no say on a row that one covers. */
    bool is_exact = explainer->exact && FOG_MAX(contrast.class, contrast.rival) < model->first->n_classes;
    if (is_exact) {
        fog_tree_shapley_add(explainer->exact, rows, count, contrast, scratch, contributions);
        fog_arena_rewind(scratch, before);
    }
    for (size_t at = 0; explainer->sampled && at < count * model->n_inputs; at += model->n_inputs) {
        if (!is_exact || is_amended(model, rows + at, scratch)) {
            memset(contributions + at, 0, model->n_inputs * sizeof *contributions);
            fog_sampled_shapley_add(explainer->sampled, rows + at, contrast, scratch, contributions + at);
        }
        fog_arena_rewind(scratch, before);
    }
}

/* Uses 'contributions' up. */
static struct fog_drivers strongest_of(const struct fog_model *model, const float *row, bool is_attack,
                                       double *contributions)
{
    /* The usual value can count for an attack, as some benign rows differ from it.  But it tells a reader nothing. */
    for (size_t i = 0; i < model->n_inputs; i++) {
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
    return drivers;
}

void fog_explain_drivers(const struct fog_explainer *explainer, const float *rows, size_t count,
                         struct fog_contrast contrast, struct fog_arena *scratch, struct fog_drivers *drivers)
{
    const struct fog_model *model = explainer->model;
    struct fog_arena before = *scratch;
    double *contributions = fog_arena_take(scratch, count * model->n_inputs, sizeof *contributions);
    fog_explain(explainer, rows, count, contrast, scratch, contributions);
    for (size_t row = 0, at = 0; row < count; row++, at += model->n_inputs) {
        drivers[row] = strongest_of(model, rows + at, contrast.rival == model->classes.benign, contributions + at);
    }
    fog_arena_rewind(scratch, before);
}

/* Rows with the same contrast. */
struct batch {
    const struct fog_ranked *rows;
    size_t count;
    struct fog_contrast contrast;
};

/* Leaves out the rows that are copies. */
static struct batch *make_batches(const struct fog_explainer *explainer, const float *probs, const uint32_t *firsts,
                                  size_t n_rows, struct fog_arena *arena, size_t *n_batches)
{
    const struct fog_model *model = explainer->model;
    size_t n_classes = model->classes.count, most = explainer->exact ? EXACT_BATCH : SAMPLED_BATCH, count;
    float *keys = fog_arena_take(arena, n_rows, sizeof *keys);
    for (size_t row = 0; row < n_rows; row++) {
        struct fog_contrast contrast = fog_contrast_of(model, probs + row * n_classes);
        keys[row] = firsts[row] == row ? (float)(contrast.class * n_classes + contrast.rival) : NAN;
    }
    const struct fog_ranked *sorted = fog_sort_floats(keys, n_rows, arena, &count);
    struct batch *batches = fog_arena_take(arena, count, sizeof *batches);
    *n_batches = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || sorted[i].value != sorted[i - 1].value || batches[*n_batches - 1].count == most) {
            batches[(*n_batches)++] =
                (struct batch){&sorted[i], 0, fog_contrast_of(model, probs + sorted[i].index * n_classes)};
        }
        batches[*n_batches - 1].count++;
    }
    return batches;
}

static void explain_batch(const struct fog_explainer *explainer, struct fog_frame inputs, struct batch batch,
                          struct fog_arena *scratch, struct fog_drivers *by_row)
{
    size_t n_inputs = explainer->model->n_inputs;
    float *rows = fog_arena_take(scratch, batch.count * n_inputs, sizeof *rows);
    struct fog_drivers *drivers = fog_arena_take(scratch, batch.count, sizeof *drivers);
    for (size_t i = 0; i < n_inputs; i++) {
        for (size_t row = 0; row < batch.count; row++) {
            rows[row * n_inputs + i] = inputs.columns[i][batch.rows[row].index];
        }
    }
    fog_explain_drivers(explainer, rows, batch.count, batch.contrast, scratch, drivers);
    for (size_t row = 0; row < batch.count; row++) {
        by_row[batch.rows[row].index] = drivers[row];
    }
}

struct fog_drivers *fog_explain_all(const struct fog_explainer *explainer, struct fog_frame inputs, const float *probs,
                                    struct fog_arena *arena)
{
    struct fog_drivers *drivers = fog_arena_take(arena, inputs.n_rows, sizeof *drivers);
    const uint32_t *firsts = fog_frame_first_copies(inputs, explainer->model->n_inputs, arena);
    size_t n_batches;
    const struct batch *batches = make_batches(explainer, probs, firsts, inputs.n_rows, arena, &n_batches);
#pragma omp parallel
    {
        struct fog_arena scratch = {0};
#pragma omp for schedule(dynamic)
        for (size_t b = 0; b < n_batches; b++) {
            explain_batch(explainer, inputs, batches[b], &scratch, drivers);
            fog_arena_rewind(&scratch, (struct fog_arena){0});
        }
        fog_arena_free(&scratch);
    }
    for (size_t row = 0; row < inputs.n_rows; row++) {
        drivers[row] = drivers[firsts[row]];
    }
    return drivers;
}
