#include "detect/classifier.h"

#include <inttypes.h>

#include "base/text.h"
#include "detect/dialect/dialect.h"
#include "learn/explain/drift.h"

enum { MOST_LISTED = 8 };

/* Drift is judged on about the last DRIFT_ROWS.  Once it has had that many, a batch adds only a few. */
enum { DRIFT_ROWS = 2048, DRIFT_ROWS_A_BATCH = 4 };

/* One busy device can give all of a scope's rows for hours, so only values that training hardly had count there.  And
 * one column will do that on a healthy network: the age of connections that stay open for days. */
static const struct fog_drift_rules drift_of_activity = {
    .crowding = 500, .any_mix = true, .limit = 0.25, .least_rows = 200, .spares_one = true};
static const struct fog_drift_rules drift_of_flows = {.crowding = 5, .any_mix = true, .limit = 0.25, .least_rows = 200};

struct input {
    size_t place; /* In the row, or FOG_NONE. */
    bool is_category;
    float *codes; /* The model's code for each of the row's. */
    size_t n_codes;
    float values[FOG_CLASSIFIER_BATCH];
};

struct fog_classifier {
    const struct fog_model *model;
    struct input *inputs;
    const float **columns;
    float *probabilities;
    float leans[FOG_CLASSIFIER_BATCH];
    struct fog_arena scratch;
    unsigned witness, dialect;
    uint64_t scored;
    struct fog_drift *drift;
    struct fog_explainer *explainer; /* Made when it is first needed. */
};

/* A number cannot stand in for a category, nor a category for a number. */
static size_t place_of(const struct fog_model_column *wanted, const struct fog_feature_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (fog_text_same_name(fog_span_of(columns[i].name), fog_span_of(wanted->name)) &&
            !columns[i].categories == !wanted->n_categories) {
            return i;
        }
    }
    return FOG_NONE;
}

size_t fog_columns_lacking(const struct fog_model *model, const struct fog_feature_column *columns, size_t count,
                           struct fog_buffer *names)
{
    size_t lacking = 0;
    for (size_t i = 0; i < model->n_inputs; i++) {
        if (place_of(&model->inputs[i], columns, count) == FOG_NONE && ++lacking <= MOST_LISTED && names) {
            fog_buffer_printf(names, "%s'%s'", lacking > 1 ? ", " : "", model->inputs[i].name);
        }
    }
    if (lacking > MOST_LISTED && names) {
        fog_buffer_printf(names, " and %zu more", lacking - MOST_LISTED);
    }
    return lacking;
}

struct fog_classifier *fog_classifier_new(const struct fog_model *model, unsigned witness)
{
    struct fog_feature_column columns[FOG_MOST_FEATURES];
    unsigned dialect = witness == FOG_WITNESS_FLOW ? fog_dialect_of_model(model) : FOG_OWN_DIALECT;
    size_t count = fog_witness_columns(witness, dialect, columns);
    struct fog_classifier *classifier = fog_alloc(1, sizeof *classifier);
    classifier->witness = witness;
    classifier->dialect = dialect;
    classifier->drift = fog_drift_new(model, witness == FOG_WITNESS_FLOW ? drift_of_flows : drift_of_activity);
    classifier->model = model;
    classifier->inputs = fog_alloc(model->n_inputs, sizeof *classifier->inputs);
    classifier->columns = fog_alloc(model->n_inputs, sizeof(const float *));
    classifier->probabilities = fog_alloc(FOG_CLASSIFIER_BATCH * model->classes.count, sizeof(float));
    for (size_t i = 0; i < model->n_inputs; i++) {
        struct input *input = &classifier->inputs[i];
        classifier->columns[i] = input->values;
        input->place = place_of(&model->inputs[i], columns, count);
        const char *const *texts = input->place == FOG_NONE ? NULL : columns[input->place].categories;
        input->is_category = texts;
        while (texts && texts[input->n_codes]) {
            input->n_codes++;
        }
        input->codes = fog_alloc(input->n_codes, sizeof *input->codes);
        for (size_t code = 0; texts && code < input->n_codes; code++) {
            input->codes[code] = fog_model_code(&model->inputs[i], texts[code]);
        }
    }
    return classifier;
}

void fog_classifier_free(struct fog_classifier *classifier)
{
    if (!classifier) {
        return;
    }
    for (size_t i = 0; i < classifier->model->n_inputs; i++) {
        free(classifier->inputs[i].codes);
    }
    fog_explainer_free(classifier->explainer);
    fog_drift_free(classifier->drift);
    fog_arena_free(&classifier->scratch);
    free(classifier->probabilities);
    free(classifier->columns);
    free(classifier->inputs);
    free(classifier);
}

unsigned fog_classifier_dialect(const struct fog_classifier *classifier)
{
    return classifier->dialect;
}

static float encode(const struct input *input, const float *values)
{
    float value = input->place == FOG_NONE ? NAN : values[input->place];
    return input->is_category && !isnan(value) ? input->codes[(size_t)value] : value;
}

static float decode(const struct input *input, float value)
{
    for (size_t code = 0; code < input->n_codes; code++) {
        if (input->codes[code] == value) {
            return (float)code;
        }
    }
    return input->is_category ? NAN : value;
}

void fog_classifier_set(struct fog_classifier *classifier, size_t place, const float *values, float lean)
{
    classifier->leans[place] = lean;
    for (struct input *input = classifier->inputs; input < classifier->inputs + classifier->model->n_inputs; input++) {
        input->values[place] = encode(input, values);
    }
}

static size_t decide(const struct fog_model *model, const float *probabilities, float lean)
{
    if (lean == 0) {
        return fog_model_decide(model, probabilities);
    }
    const struct fog_classes *classes = &model->classes;
    float leaning[FOG_MOST_CLASSES], factor = expf(lean);
    float total = probabilities[classes->benign] +
                  factor * fog_attack_probability(probabilities, classes->count, classes->benign);
    for (size_t k = 0; k < classes->count; k++) {
        leaning[k] = probabilities[k] * (k == classes->benign ? 1 : factor) / total;
    }
    return fog_model_decide(model, leaning);
}

static void note_drift(struct fog_classifier *classifier, size_t count)
{
    size_t step = classifier->scored < DRIFT_ROWS ? 1 : 1 + count / DRIFT_ROWS_A_BATCH;
    for (size_t row = 0; row < count; row += step) {
        fog_drift_add(classifier->drift, classifier->columns, row);
    }
    fog_drift_fade(classifier->drift, DRIFT_ROWS);
    classifier->scored += count;
}

void fog_classifier_run(struct fog_classifier *classifier, size_t count, struct fog_opinion *opinions)
{
    const struct fog_model *model = classifier->model;
    const struct fog_classes *classes = &model->classes;
    fog_model_score(model, classifier->columns, count, &classifier->scratch, classifier->probabilities);
    for (size_t row = 0; row < count; row++) {
        const float *probabilities = classifier->probabilities + row * classes->count;
        size_t decided = decide(model, probabilities, classifier->leans[row]);
        opinions[row] = (struct fog_opinion){
            .kind = decided == classes->benign ? NULL : classes->names[decided],
            .probability = fog_attack_probability(probabilities, classes->count, classes->benign),
            .class = decided,
        };
    }
    note_drift(classifier, count);
}

struct fog_evidence fog_classifier_explain(struct fog_classifier *classifier, const struct fog_scored_row *row,
                                           size_t class)
{
    const struct fog_model *model = classifier->model;
    classifier->explainer = classifier->explainer ? classifier->explainer : fog_explainer_new(model);
    float *values = fog_alloc(model->n_inputs, sizeof *values);
    for (size_t i = 0; i < model->n_inputs; i++) {
        values[i] = encode(&classifier->inputs[i], row->values);
    }
    struct fog_drivers drivers;
    fog_explain_drivers(classifier->explainer, values, 1, fog_contrast_between(model, class, model->classes.benign),
                        &classifier->scratch, &drivers);
    free(values);

    struct fog_evidence evidence = {.row = *row};
    evidence.row.dialect = classifier->dialect;
    for (const struct fog_driver *driver = drivers.items; driver < drivers.items + drivers.count; driver++) {
        const struct input *input = &classifier->inputs[driver->input];
        if (input->place != FOG_NONE) {
            evidence.drivers[evidence.n_drivers++] = (struct fog_evidence_driver){
                input->place, decode(input, model->profile.columns[driver->input].usual), driver->contribution};
        }
    }
    return evidence;
}

json_t *fog_classifier_json(const struct fog_classifier *classifier)
{
    return json_pack("{ss ss so sI so}", "rows", fog_witness_rows(classifier->witness), "recipe",
                     classifier->model->recipe, "digest", json_sprintf("%016" PRIx64, classifier->model->digest),
                     "scored", (json_int_t)classifier->scored, "drift", fog_drift_json(classifier->drift));
}
