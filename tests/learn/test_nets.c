#include "base/random.h"
#include "support/tables.h"

/* With one category and next to no penalty, each of these has a closed form in the share of 'a' in a row's group. */
static const char groups[] = "g,weight,label\np,6,a\np,2,b\nq,1,a\nq,4,b\n";

static void check_groups(const char *recipe, float tolerance)
{
    struct fog_model *model = model_of(groups, recipe);
    assert_float_equal(probability_of(model, "a", (float[]){0}), 0.75F, tolerance);
    assert_float_equal(probability_of(model, "a", (float[]){1}), 0.2F, tolerance);
    fog_model_free(model);
}

TEST(logistic_regression_finds_the_shares)
{
    check_groups("logistic(c=1e6)", 0.002F);
}

/* Least squares gives 2 * share - 1 for any units that tell the groups apart. */
TEST(an_elm_finds_the_shares_with_every_kind_of_unit)
{
    check_groups("elm(50, c=1e5)", 0.002F);
    check_groups("elm(50, c=1e5, units=sine)", 0.002F);
    check_groups("elm(50, c=1e5, units=rbf)", 0.002F);
    check_groups("elm(50, c=1e5, units=triangular)", 0.002F);
    check_groups("elm(600, c=1e5, units=hardlimit)", 0.002F);
}

/* The squared hinge is least at a margin of 2 * share - 1, so the groups' log odds are as 0.5 to -0.6. */
TEST(an_svm_finds_the_margins)
{
    struct fog_model *model = model_of(groups, "svm(c=1e6)");
    float p = probability_of(model, "a", (float[]){0}), q = probability_of(model, "a", (float[]){1});
    assert_true(p > 0.5F);
    assert_float_equal(logf(p / (1 - p)) / logf(q / (1 - q)), 0.5F / -0.6F, 0.01);
    fog_model_free(model);
}

TEST(an_mlp_learns_exclusive_or)
{
    struct fog_model *model = model_of("u,v,label\n0,0,even\n0,1,odd\n1,0,odd\n1,1,even\n", "mlp(16)");
    for (int i = 0; i < 4; i++) {
        assert_float_equal(probability_of(model, "odd", (float[]){(float)(i & 1), (float)(i >> 1)}), i == 1 || i == 2,
                           0.02);
    }
    fog_model_free(model);
}

/* Both columns span 0 to 1, so 'minmax' leaves distances as they are. */
TEST(knn_agrees_with_trying_every_row)
{
    enum { ROWS = 1000 };
    float points[ROWS][2] = {{0, 0}, {1, 1}};
    struct fog_random random = fog_random_start(3, 0);
    struct fog_buffer csv = {0};
    fog_buffer_add_text(&csv, "u,v,label\n");
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t j = 0; row > 1 && j < 2; j++) {
            points[row][j] = (float)fog_random_unit(&random);
        }
        fog_buffer_printf(&csv, "%.9g,%.9g,%s\n", points[row][0], points[row][1], row % 3 ? "a" : "b");
    }
    struct fog_model *model = model_of(fog_buffer_text(&csv), "minmax | knn(5)");
    for (int trial = 0; trial < 50; trial++) {
        float query[2] = {(float)fog_random_unit(&random), (float)fog_random_unit(&random)}, closeness[ROWS], votes = 0;
        for (size_t row = 0; row < ROWS; row++) {
            closeness[row] = -hypotf(points[row][0] - query[0], points[row][1] - query[1]);
        }
        for (int k = 0; k < 5; k++) {
            size_t nearest = fog_argmax(closeness, ROWS);
            votes += nearest % 3 ? 1 : 0;
            closeness[nearest] = -INFINITY;
        }
        assert_float_equal(probability_of(model, "a", query), votes / 5, 1e-6);
    }
    fog_model_free(model);
    fog_buffer_free(&csv);
}

/* Another category adds 2 to a squared distance, whatever its code. */
TEST(knn_takes_any_two_values_of_a_category_as_equally_far)
{
    struct fog_model *model = model_of("v,w,label\n0,p,a\n0,q,a\n0,r,a\n1,s,b\n", "minmax | knn(1)");
    float p = fog_model_code(&model->inputs[1], "p");
    assert_float_equal(probability_of(model, "a", (float[]){1.4F, p}), 1, 0); /* 1.96 against 2.16 */
    assert_float_equal(probability_of(model, "b", (float[]){1.6F, p}), 1, 0); /* 2.56 against 2.36 */
    assert_float_equal(probability_of(model, "b", (float[]){0.6F, NAN}), 1, 0);
    fog_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(logistic_regression_finds_the_shares),
        cmocka_unit_test(an_elm_finds_the_shares_with_every_kind_of_unit),
        cmocka_unit_test(an_svm_finds_the_margins),
        cmocka_unit_test(an_mlp_learns_exclusive_or),
        cmocka_unit_test(knn_agrees_with_trying_every_row),
        cmocka_unit_test(knn_takes_any_two_values_of_a_category_as_equally_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
