#include "console/retrain/lessons.h"

#include "console/retrain/box.h"
#include "learn/columns.h"

enum {
    LEAST_CONDITIONS = 6, /* However little the reference set holds, one mark must not silence a whole kind. */
    MARK_WEIGHT = 1000    /* In reference rows. */
};

struct teacher {
    struct fog_model *model;
    const struct fog_lesson *lessons;
    size_t count;
    const struct fog_reference_half *reference;
    bool *is_right; /* For each reference row: the trained model gets it right. */
    /* The rows that an amendment would spoil. */
    struct guard {
        uint64_t excluded_by; /* A bit for each condition of the box. */
        uint32_t weight;
    } * guards;
    size_t n_guards;
};

size_t fog_class_of_row(const struct fog_model *model, const float *row)
{
    struct fog_arena scratch = {0};
    const float **inputs = fog_row_columns(row, model->n_inputs, &scratch);
    float probs[FOG_MOST_CLASSES];
    fog_model_score(model, inputs, 1, &scratch, probs);
    fog_arena_free(&scratch);
    return fog_model_decide(model, probs);
}

size_t fog_class_of_label(const struct fog_model *model, const char *label)
{
    return strcmp(label, "benign") == 0 ? model->classes.benign : fog_classes_find(&model->classes, label);
}

static size_t add_class(struct fog_model *model, const char *label)
{
    size_t class = fog_class_of_label(model, label);
    if (class == FOG_NONE && model->classes.count < FOG_MOST_CLASSES) {
        class = model->classes.count++;
        model->classes.names[class] = fog_arena_text(&model->arena, label, strlen(label));
    }
    return class;
}

static bool contradicts(const struct fog_lesson *other, const struct fog_lesson *lesson)
{
    return other->row && strcmp(other->label, lesson->label) != 0;
}

static void find_guards(struct teacher *teacher, const struct fog_lesson *lesson, const struct fog_box *box,
                        size_t class)
{
    const struct fog_reference_half *reference = teacher->reference;
    size_t benign = teacher->model->classes.benign;
    teacher->n_guards = 0;
    for (size_t row = 0; row < reference->inputs.n_rows; row++) {
        size_t label = reference->labels[row];
        if (teacher->is_right[row] && label != class && label != benign) {
            uint64_t bits = 0;
            for (size_t i = 0; i < box->count; i++) {
                float value = reference->inputs.columns[box->allowed[i].input][row];
                bits |= (uint64_t)!fog_condition_holds(&box->allowed[i], value) << i;
            }
            teacher->guards[teacher->n_guards++] = (struct guard){bits, 1};
        }
    }
    for (const struct fog_lesson *other = teacher->lessons; other < teacher->lessons + teacher->count; other++) {
        if (contradicts(other, lesson)) {
            uint64_t bits = 0;
            for (size_t i = 0; i < box->count; i++) {
                bits |= (uint64_t)!fog_condition_holds(&box->allowed[i], other->row[box->allowed[i].input]) << i;
            }
            teacher->guards[teacher->n_guards++] = (struct guard){bits, MARK_WEIGHT};
        }
    }
}

/* The condition outside 'chosen' that leaves out most of the guards which 'counted' lets in, or FOG_NONE. */
static size_t best_condition(const struct teacher *teacher, uint64_t chosen, uint64_t counted)
{
    uint64_t weights[FOG_MOST_FEATURES] = {0};
    for (const struct guard *guard = teacher->guards; guard < teacher->guards + teacher->n_guards; guard++) {
        for (uint64_t bits = guard->excluded_by & counted ? 0 : guard->excluded_by & ~chosen; bits; bits &= bits - 1) {
            weights[__builtin_ctzll(bits)] += guard->weight;
        }
    }
    size_t best = 0;
    for (size_t i = 1; i < FOG_MOST_FEATURES; i++) {
        best = weights[i] > weights[best] ? i : best;
    }
    return weights[best] ? best : FOG_NONE;
}

/* Each further condition is one more way for the same traffic to slip out of the box. */
static uint64_t choose_conditions(const struct teacher *teacher, const struct fog_box *box)
{
    uint64_t chosen = 0;
    for (size_t i = 0; i < box->count; i++) {
        chosen |= (uint64_t)(teacher->model->inputs[box->allowed[i].input].n_categories > 0) << i;
    }
    for (size_t best; (best = best_condition(teacher, chosen, chosen)) != FOG_NONE;) {
        chosen |= UINT64_C(1) << best;
    }
    while (__builtin_popcountll(chosen) < LEAST_CONDITIONS) {
        size_t best = best_condition(teacher, chosen, 0);
        if (best == FOG_NONE) {
            return UINT64_MAX;
        }
        chosen |= UINT64_C(1) << best;
    }
    return chosen;
}

/* What raises incidents stays close to its mark: one window is enough to raise one, but all must be quiet for none. */
static void learn(struct teacher *teacher, const struct fog_lesson *lesson, bool is_missed)
{
    bool is_wide = !lesson->is_confirmation && !is_missed;
    struct fog_box box;
    fog_box_of(&box, teacher->model, lesson->witness, lesson->ranges, is_wide);
    for (const struct fog_lesson *other = teacher->lessons; other < teacher->lessons + teacher->count; other++) {
        if (contradicts(other, lesson)) {
            fog_box_avoid(&box, other->row);
        }
    }
    struct fog_condition conditions[FOG_MOST_FEATURES];
    struct fog_amendment amendment = {.takes_benign = is_missed, .conditions = conditions};
    if (box.count == 0 || (amendment.class = add_class(teacher->model, lesson->label)) == FOG_NONE) {
        return;
    }
    find_guards(teacher, lesson, &box, amendment.class);
    uint64_t chosen = is_wide ? choose_conditions(teacher, &box) : UINT64_MAX;
    for (size_t i = 0; i < box.count; i++) {
        if (chosen >> i & 1) {
            conditions[amendment.n_conditions++] = box.allowed[i];
        }
    }
    fog_amendments_add(teacher->model, &amendment);
}

static void check_reference(struct teacher *teacher)
{
    const struct fog_model *model = teacher->model;
    struct fog_arena scratch = {0};
    const float *probs = fog_model_predict(model, teacher->reference->inputs, &scratch);
    for (size_t row = 0; row < teacher->reference->inputs.n_rows; row++) {
        teacher->is_right[row] =
            fog_model_decide(model, probs + row * model->classes.count) == teacher->reference->labels[row];
    }
    fog_arena_free(&scratch);
}

void fog_teach(struct fog_model *model, const struct fog_lesson *lessons, size_t count,
               const struct fog_reference *reference)
{
    size_t n_rows = reference->fitted.inputs.n_rows;
    struct teacher teacher = {model,
                              lessons,
                              count,
                              &reference->fitted,
                              fog_alloc(n_rows, sizeof(bool)),
                              .guards = fog_alloc(n_rows + count, sizeof(struct guard))};
    fog_amendments_clear(model);
    check_reference(&teacher);
    bool *is_missed = fog_alloc(count, sizeof *is_missed);
    for (size_t i = 0; i < count; i++) {
        is_missed[i] = lessons[i].row && strcmp(lessons[i].label, "benign") != 0 &&
                       fog_class_of_row(model, lessons[i].row) == model->classes.benign;
    }
    for (size_t i = 0; i < count; i++) {
        const struct fog_lesson *lesson = &lessons[i];
        if (!lesson->is_confirmation ||
            (lesson->row && fog_class_of_row(model, lesson->row) != fog_class_of_label(model, lesson->label))) {
            learn(&teacher, lesson, is_missed[i]);
        }
    }
    free(is_missed);
    free(teacher.is_right);
    free(teacher.guards);
}
