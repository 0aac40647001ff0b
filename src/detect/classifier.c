#include "detect/classifier.h"

enum { MOST_LISTED = 8 };

struct input {
    size_t place; /* In the row, or FOG_NONE. */
    bool is_category;
    float *codes; /* The model's code for each of the row's. */
    float values[FOG_CLASSIFIER_BATCH];
};

struct fog_classifier {
    const struct fog_model *model;
    struct input *inputs;
    const float **columns;
    float *probabilities;
    float leans[FOG_CLASSIFIER_BATCH];
    struct fog_arena scratch;
};

/* A number cannot stand in for a category, nor a category for a number. */
static size_t place_of(const struct fog_model_column *wanted, const struct fog_feature_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(columns[i].name, wanted->name) == 0 && !columns[i].categories == !wanted->n_categories) {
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

struct fog_classifier *fog_classifier_new(const struct fog_model *model, const struct fog_feature_column *columns,
                                          size_t count)
{
    struct fog_classifier *classifier = fog_alloc(1, sizeof *classifier);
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
        size_t n_codes = 0;
        while (texts && texts[n_codes]) {
            n_codes++;
        }
        input->codes = fog_alloc(n_codes, sizeof *input->codes);
        for (size_t code = 0; code < n_codes; code++) {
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
    fog_arena_free(&classifier->scratch);
    free(classifier->probabilities);
    free(classifier->columns);
    free(classifier->inputs);
    free(classifier);
}

void fog_classifier_set(struct fog_classifier *classifier, size_t place, const float *values, float lean)
{
    classifier->leans[place] = lean;
    for (struct input *input = classifier->inputs; input < classifier->inputs + classifier->model->n_inputs; input++) {
        float value = input->place == FOG_NONE ? NAN : values[input->place];
        input->values[place] = input->is_category && !isnan(value) ? input->codes[(size_t)value] : value;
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
        };
    }
}
