/* Model files with their checksum put right.  One that loads must score and explain any row. */
#include <float.h>
#include <math.h>

#include "fuzz.h"
#include "learn/explain/drift.h"
#include "learn/explain/explainer.h"

static void score(const struct fog_model *model)
{
    static const float odd[] = {0, 1, 2, NAN, -1, 0.5F, 80, 1e6F, FLT_MAX, -FLT_MAX, 3, 0};
    enum { ROWS = 5 };
    struct fog_arena arena = {0};
    const float **inputs = fog_arena_take(&arena, model->n_inputs, sizeof *inputs);
    for (size_t i = 0; i < model->n_inputs; i++) {
        float *values = fog_arena_copy(&arena, odd + i % (FOG_COUNT(odd) - ROWS), ROWS, sizeof *odd);
        for (size_t row = 0, n_codes = model->inputs[i].n_categories; n_codes && row < ROWS; row++) {
            values[row] = row ? (float)((n_codes - row) % n_codes) : NAN;
        }
        inputs[i] = values;
    }
    float *probs = fog_arena_take(&arena, ROWS * model->classes.count, sizeof *probs);
    fog_model_score(model, inputs, ROWS, &arena, probs);
    for (size_t row = 0; row < ROWS; row++) {
        REQUIRE(fog_model_decide(model, probs + row * model->classes.count) < model->classes.count);
    }
    struct fog_explainer *explainer = fog_explainer_new(model);
    fog_explain_all(explainer, (struct fog_frame){inputs, 1}, probs, &arena);
    fog_explainer_free(explainer);
    json_decref(fog_drift_of_table(model, (struct fog_frame){inputs, ROWS}));
    fog_arena_free(&arena);
}

void fuzz(struct fog_cursor input)
{
    struct fog_buffer file = with_checksum(input);
    struct fog_error err;
    struct fog_model *model = fog_model_from_bytes(file.bytes, file.size, "fuzz", &err);
    if (model) {
        score(model);
        fog_model_to_bytes(model, &file);
    }
    fog_model_free(model);
    fog_buffer_free(&file);
}
