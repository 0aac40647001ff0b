#include "learn/evaluation/metrics.h"

#include "base/sort.h"

enum measure { ACCURACY, PRECISION, RECALL, SPECIFICITY, FALSE_ALARM_RATE, F1, MCC, AUC, LOG_LOSS, N_MEASURES };

static const char *const measure_names[N_MEASURES] = {
    "accuracy", "precision", "recall", "specificity", "false_alarm_rate", "f1", "mcc", "auc", "log_loss"};

/* The places in fog_score_sums().  Each class has a loss against the rest.  The confusion matrix follows. */
enum { SUM_ROWS, SUM_LOSS, SUM_UNSEEN, SUM_UNSEEN_RIGHT, SUM_SIDE_LOSSES };

/* Some classes against the others: one against the rest, or with 'invert' the rest against that one. */
struct side {
    size_t class;
    bool invert;
};

json_t *fog_json_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *fog_json_texts(const char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(array, json_string(texts[i]));
    }
    return array;
}

struct fog_outcomes fog_outcomes_new(const struct fog_classes *classes, size_t n_rows, struct fog_arena *arena)
{
    return (struct fog_outcomes){classes,
                                 n_rows,
                                 fog_arena_alloc(arena, n_rows, 1),
                                 fog_arena_alloc(arena, n_rows, 1),
                                 fog_arena_alloc(arena, n_rows * classes->count, sizeof(float)),
                                 fog_arena_alloc(arena, n_rows, sizeof(bool))};
}

struct fog_outcomes fog_outcomes_slice(struct fog_outcomes outcomes, size_t first, size_t count)
{
    return (struct fog_outcomes){outcomes.classes,
                                 count,
                                 outcomes.truth + first,
                                 outcomes.predicted + first,
                                 outcomes.probs ? outcomes.probs + first * outcomes.classes->count : NULL,
                                 outcomes.seen ? outcomes.seen + first : NULL};
}

void fog_outcomes_fill(struct fog_outcomes outcomes, const struct fog_model *model, const float *probs)
{
    uint8_t renumbered[FOG_MOST_CLASSES] = {0};
    for (size_t k = 0; k < model->classes.count; k++) {
        renumbered[k] = fog_classes_find(outcomes.classes, model->classes.names[k]);
    }
#pragma omp parallel for if (outcomes.n_rows > 5000)
    for (size_t row = 0; row < outcomes.n_rows; row++) {
        const float *own = probs + row * model->classes.count;
        outcomes.predicted[row] = renumbered[fog_model_decide(model, own)];
        for (size_t k = 0; k < model->classes.count; k++) {
            outcomes.probs[row * outcomes.classes->count + renumbered[k]] = own[k];
        }
    }
}

void fog_outcomes_mark_seen(struct fog_outcomes *outcomes, const struct fog_model *model, struct fog_frame inputs,
                            struct fog_arena *arena)
{
    outcomes->seen = model->seen.n_words ? outcomes->seen : NULL;
    const uint64_t *hashes = outcomes->seen ? fog_frame_hashes(inputs, model->n_inputs, arena) : NULL;
    for (size_t row = 0; hashes && row < outcomes->n_rows; row++) {
        outcomes->seen[row] = fog_bloom_has(model->seen, hashes[row]);
    }
}

static bool on_side(struct side side, size_t class)
{
    return (class == side.class) != side.invert;
}

static float side_probability(struct fog_outcomes outcomes, struct side side, size_t row)
{
    const float *probs = outcomes.probs + row * outcomes.classes->count;
    return side.invert ? fog_attack_probability(probs, outcomes.classes->count, side.class) : probs[side.class];
}

static double surprise(double probability)
{
    return -log(FOG_MAX(probability, 1e-15));
}

/* Lowers the threshold through every score.  Returns the area under the ROC curve, and adds to 'points', if given,
 * [false-alarm rate, recall, precision] wherever the curve has moved enough to see. */
static double sweep(struct fog_outcomes outcomes, struct side side, json_t *points)
{
    struct fog_arena scratch = {0};
    float *scores = fog_arena_take(&scratch, outcomes.n_rows, sizeof *scores);
    double positives = 0, hits = 0, alarms = 0, area = 0, drawn = -1;
    for (size_t row = 0; row < outcomes.n_rows; row++) {
        scores[row] = side_probability(outcomes, side, row);
        positives += on_side(side, outcomes.truth[row]);
    }
    size_t left;
    const struct fog_ranked *sorted = fog_sort_floats(scores, outcomes.n_rows, &scratch, &left);
    double negatives = (double)outcomes.n_rows - positives;
    while (left) {
        double hits_before = hits, alarms_before = alarms;
        for (float tied = sorted[left - 1].value; left && sorted[left - 1].value == tied; left--) {
            ++*(on_side(side, outcomes.truth[sorted[left - 1].index]) ? &hits : &alarms);
        }
        area += (alarms - alarms_before) * (hits + hits_before) / 2;
        double travelled = hits / positives + sqrt(alarms / negatives);
        if (points && (travelled - drawn > 0.005 || (!left && travelled > drawn))) {
            json_array_append_new(points,
                                  json_pack("[fff]", alarms / negatives, hits / positives, hits / (hits + alarms)));
            drawn = travelled;
        }
    }
    fog_arena_free(&scratch);
    return area / (positives * negatives);
}

static double ratio_or_zero(double above, double below)
{
    return below > 0 ? above / below : 0;
}

static size_t confusion_place(size_t n_classes, size_t truth, size_t predicted)
{
    return SUM_SIDE_LOSSES + n_classes + truth * n_classes + predicted;
}

size_t fog_score_sums_count(size_t n_classes)
{
    return confusion_place(n_classes, n_classes, 0);
}

/* Adds one row's loss for each class against the rest.  The rest is summed from both ends, since 1 less the class's own
 * probability would lose a small one. */
static void add_side_losses(const float *probs, size_t n_classes, size_t truth, double *losses)
{
    double after[FOG_MOST_CLASSES], before = 0;
    after[n_classes - 1] = 0;
    for (size_t k = n_classes - 1; k > 0; k--) {
        after[k - 1] = after[k] + probs[k];
    }
    for (size_t k = 0; k < n_classes; before += probs[k++]) {
        losses[k] += surprise(k == truth ? probs[k] : before + after[k]);
    }
}

double *fog_score_sums(struct fog_outcomes outcomes, struct fog_arena *arena)
{
    size_t n_classes = outcomes.classes->count;
    double *sums = fog_arena_alloc(arena, fog_score_sums_count(n_classes), sizeof *sums);
    sums[SUM_ROWS] = (double)outcomes.n_rows;
    for (size_t row = 0; row < outcomes.n_rows; row++) {
        size_t truth = outcomes.truth[row];
        bool is_new = outcomes.seen && !outcomes.seen[row];
        sums[SUM_LOSS] += outcomes.probs ? surprise(outcomes.probs[row * n_classes + truth]) : NAN;
        sums[SUM_UNSEEN] += is_new;
        sums[SUM_UNSEEN_RIGHT] += is_new && truth == outcomes.predicted[row];
        sums[confusion_place(n_classes, truth, outcomes.predicted[row])]++;
        if (outcomes.probs) {
            add_side_losses(outcomes.probs + row * n_classes, n_classes, truth, sums + SUM_SIDE_LOSSES);
        }
    }
    return sums;
}

static void measure_side(const double *sums, struct fog_outcomes outcomes, struct side side, double values[N_MEASURES])
{
    size_t n_classes = outcomes.classes->count;
    double counts[2][2] = {0}, n = sums[SUM_ROWS];
    for (size_t k = 0; k < n_classes; k++) {
        for (size_t j = 0; j < n_classes; j++) {
            counts[on_side(side, k)][on_side(side, j)] += sums[confusion_place(n_classes, k, j)];
        }
    }
    double tp = counts[1][1], fn = counts[1][0], fp = counts[0][1], tn = counts[0][0];
    values[ACCURACY] = (tp + tn) / n;
    values[PRECISION] = ratio_or_zero(tp, tp + fp);
    values[RECALL] = ratio_or_zero(tp, tp + fn);
    values[SPECIFICITY] = tn / (tn + fp);
    values[FALSE_ALARM_RATE] = fp / (tn + fp);
    values[F1] = ratio_or_zero(2 * tp, 2 * tp + fp + fn);
    values[MCC] = ratio_or_zero(tp * tn - fp * fn, sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)));
    values[AUC] = outcomes.probs ? sweep(outcomes, side, NULL) : NAN;
    values[LOG_LOSS] = outcomes.probs ? sums[SUM_SIDE_LOSSES + side.class] / n : NAN;
}

static json_t *measures_json(json_t *object, const double values[N_MEASURES])
{
    for (size_t m = 0; m < N_MEASURES; m++) {
        json_object_set_new(object, measure_names[m], fog_json_number(values[m]));
    }
    return object;
}

/* The weighted mean over the classes for which each measure is defined. */
static json_t *mean_json(double (*by_class)[N_MEASURES], const double *weights, size_t n_classes)
{
    double means[N_MEASURES];
    for (size_t m = 0; m < N_MEASURES; m++) {
        double sum = 0, total = 0;
        for (size_t k = 0; k < n_classes; k++) {
            sum += isnan(by_class[k][m]) ? 0 : weights[k] * by_class[k][m];
            total += isnan(by_class[k][m]) ? 0 : weights[k];
        }
        means[m] = sum / total;
    }
    return measures_json(json_object(), means);
}

static json_t *binary_json(const double *sums, struct fog_outcomes outcomes)
{
    if (outcomes.classes->benign == FOG_NONE) {
        return json_null();
    }
    double values[N_MEASURES];
    measure_side(sums, outcomes, (struct side){outcomes.classes->benign, true}, values);
    return measures_json(json_pack("{sf}", "detection_rate", values[RECALL]), values);
}

static json_t *confusion_json(const double *counts, size_t n_classes, double *actual, double *claimed, double *right)
{
    json_t *matrix = json_array();
    for (size_t k = 0; k < n_classes; k++) {
        json_t *line = json_array();
        for (size_t j = 0; j < n_classes; j++) {
            json_array_append_new(line, json_integer((json_int_t)counts[k * n_classes + j]));
            actual[k] += counts[k * n_classes + j];
            claimed[j] += counts[k * n_classes + j];
        }
        *right += counts[k * n_classes + k];
        json_array_append_new(matrix, line);
    }
    return matrix;
}

/* Gorodkin's form, for any number of classes. */
static double matthews(const double *actual, const double *claimed, size_t n_classes, double right, double n)
{
    double both = 0, actual_squares = 0, claimed_squares = 0;
    for (size_t k = 0; k < n_classes; k++) {
        both += actual[k] * claimed[k];
        actual_squares += actual[k] * actual[k];
        claimed_squares += claimed[k] * claimed[k];
    }
    return ratio_or_zero(right * n - both, sqrt((n * n - actual_squares) * (n * n - claimed_squares)));
}

json_t *fog_scores_from(const double *sums, struct fog_outcomes outcomes)
{
    size_t n_classes = outcomes.classes->count;
    double actual[FOG_MOST_CLASSES] = {0}, claimed[FOG_MOST_CLASSES] = {0}, occurs[FOG_MOST_CLASSES] = {0};
    double by_class[FOG_MOST_CLASSES][N_MEASURES], n = sums[SUM_ROWS];
    double right = 0, loss = sums[SUM_LOSS], unseen = sums[SUM_UNSEEN], unseen_right = sums[SUM_UNSEEN_RIGHT];
    json_t *confusion = confusion_json(sums + confusion_place(n_classes, 0, 0), n_classes, actual, claimed, &right),
           *per_class = json_array();
#pragma omp parallel for schedule(dynamic) if (outcomes.n_rows > 5000)
    for (size_t k = 0; k < n_classes; k++) {
        measure_side(sums, outcomes, (struct side){k, false}, by_class[k]);
    }
    for (size_t k = 0; k < n_classes; k++) {
        occurs[k] = actual[k] + claimed[k] > 0;
        json_t *class = json_pack("{sssI}", "class", outcomes.classes->names[k], "rows", (json_int_t)actual[k]);
        json_array_append_new(per_class, measures_json(class, by_class[k]));
    }
    json_t *macro = mean_json(by_class, occurs, n_classes);
    return json_pack("{sI sf sO sf so sO so so so so so so so so}", "rows", (json_int_t)n, "accuracy", right / n,
                     "macro_f1", json_object_get(macro, "f1"), "mcc", matthews(actual, claimed, n_classes, right, n),
                     "log_loss", fog_json_number(loss / n), "one_vs_rest_accuracy", json_object_get(macro, "accuracy"),
                     "seen_in_training", fog_json_number(outcomes.seen ? 1 - unseen / n : NAN), "unseen_accuracy",
                     fog_json_number(unseen_right / unseen), "binary", binary_json(sums, outcomes), "macro", macro,
                     "weighted", mean_json(by_class, actual, n_classes), "classes",
                     fog_json_texts(outcomes.classes->names, n_classes), "per_class", per_class, "confusion",
                     confusion);
}

json_t *fog_scores(struct fog_outcomes outcomes)
{
    struct fog_arena scratch = {0};
    json_t *scores = fog_scores_from(fog_score_sums(outcomes, &scratch), outcomes);
    fog_arena_free(&scratch);
    return scores;
}

json_t *fog_curves(struct fog_outcomes outcomes)
{
    json_t *curves = json_array();
    for (size_t k = 0; outcomes.probs && k < outcomes.classes->count; k++) {
        json_t *points = json_array();
        if (isfinite(sweep(outcomes, (struct side){k, false}, points))) {
            json_array_append_new(curves, json_pack("{sssO}", "class", outcomes.classes->names[k], "points", points));
        }
        json_decref(points);
    }
    return curves;
}
