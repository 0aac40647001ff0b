#include "learn/evaluation/interval.h"
#include "learn/evaluation/metrics.h"
#include "support/testing.h"

static float figure(const json_t *scores, const char *group, const char *name)
{
    return (float)json_number_value(json_object_get(group ? json_object_get(scores, group) : scores, name));
}

/* The expected figures are scikit-learn's. */
TEST(scores_match_scikit_learn)
{
    struct fog_classes classes = {{"benign", "dos", "scan"}, 3, 0};
    uint8_t truth[] = {0, 0, 0, 0, 1, 1, 1, 2}, predicted[] = {0, 0, 1, 0, 1, 0, 2, 2};
    float probs[][3] = {{0.75F, 0.125F, 0.125F}, {0.5F, 0.25F, 0.25F}, {0.25F, 0.5F, 0.25F},   {0.625F, 0.25F, 0.125F},
                        {0.125F, 0.75F, 0.125F}, {0.5F, 0.25F, 0.25F}, {0.125F, 0.375F, 0.5F}, {0.25F, 0.25F, 0.5F}};
    bool seen[8] = {true, true};
    json_t *scores = fog_scores((struct fog_outcomes){&classes, 8, truth, predicted, *probs, seen});
    const struct {
        const char *group, *name;
        float value;
    } expected[] = {
        {NULL, "accuracy", 0.625000F},
        {NULL, "macro_f1", 0.605556F},
        {NULL, "mcc", 0.410391F},
        {NULL, "log_loss", 0.773135F},
        {NULL, "one_vs_rest_accuracy", 0.750000F},
        {"macro", "precision", 0.583333F},
        {"macro", "recall", 0.694444F},
        {"macro", "auc", 0.856746F},
        {"weighted", "precision", 0.625000F},
        {"weighted", "recall", 0.625000F},
        {"weighted", "auc", 0.841071F},
        {"binary", "detection_rate", 0.750000F},
        {"binary", "false_alarm_rate", 0.250000F},
        {"binary", "mcc", 0.500000F},
        {"binary", "auc", 0.875000F},
        {"binary", "log_loss", 0.510627F},
        {NULL, "seen_in_training", 0.25F},
        {NULL, "unseen_accuracy", 0.5F},
    };
    for (size_t i = 0; i < FOG_COUNT(expected); i++) {
        assert_float_equal(figure(scores, expected[i].group, expected[i].name), expected[i].value, 1e-5);
    }
    json_decref(scores);
}

/* 1 to 10 have a variance of 55/6, and Student's t is 2.262 for 9 degrees of freedom. */
TEST(intervals_follow_student_and_widen_for_shared_rows)
{
    struct fog_mean mean = fog_mean_of((double[]){1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 10);
    assert_float_equal(mean.value, 5.5, 1e-6);
    assert_float_equal(fog_margin(mean), (2.262 * sqrt(55.0 / 60)), 0.001);
    assert_float_equal(fog_margin_resampled(mean, 1.0 / 9), (2.262 * sqrt(55.0 / 6 * (0.1 + 1.0 / 9))), 0.001);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_match_scikit_learn),
        cmocka_unit_test(intervals_follow_student_and_widen_for_shared_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
