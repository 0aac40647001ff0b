#include "learn/columns.h"
#include "learn/steps/ranking.h"
#include "learn/trees/sieve.h"
#include "support/tables.h"

static const struct fog_tree *first_tree(const struct fog_model *model)
{
    return ((const struct fog_ensemble *)model->first->state)->trees;
}

/* From even odds, each row has a gradient of 1/2 and a hessian of 1/4, which is doubled for two classes.  So a pure
 * leaf of four rows steps 2 / (2 + l2) toward its class, and as far from the other. */
TEST(a_boosting_round_takes_newtons_step)
{
    struct fog_model *model =
        model_of("v,label\n1,a\n2,a\n3,a\n4,a\n5,b\n6,b\n7,b\n8,b\n", "boost(rounds=1, depth=1, rate=0.5, l2=1)");
    float expected = 1 / (1 + expf(-2 * 0.5F * 2 / 3));
    assert_float_equal(probability_of(model, "a", (float[]){4.4F}), expected, 1e-5);
    assert_float_equal(probability_of(model, "b", (float[]){4.6F}), expected, 1e-5);
    fog_model_free(model);
}

TEST(missing_values_go_where_they_help)
{
    const char *tables[] = {"v,label\n1,a\n2,a\n3,b\n4,b\n5,b\n,a\n", "v,label\n1,b\n2,b\n3,b\n4,a\n5,a\n,a\n",
                            "v,label\n1,b\n2,b\n3,b\n,a\n"};
    for (size_t i = 0; i < FOG_COUNT(tables); i++) {
        struct fog_model *model = model_of(tables[i], "tree(depth=1)");
        assert_float_equal(probability_of(model, "a", (float[]){NAN}), 1, 0);
        assert_float_equal(probability_of(model, "b", (float[]){3}), 1, 0);
        fog_model_free(model);
    }
}

TEST(one_split_takes_any_set_of_categories)
{
    struct fog_model *model = model_of("v,label\np,a\nq,b\nr,a\ns,b\nt,a\n", "tree(depth=1)");
    for (const char *name = "p\0q\0r\0s\0t\0"; *name; name += 2) {
        float code = fog_model_code(&model->inputs[0], name);
        assert_float_equal(probability_of(model, "b", &code), *name == 'q' || *name == 's', 0);
    }
    assert_true(isnan(fog_model_code(&model->inputs[0], "new")));
    fog_model_free(model);
}

/* Gini impurity is least for the cut between 4 and 5. */
TEST(cart_cuts_by_gini_and_leaves_hold_weighted_shares)
{
    struct fog_model *model = model_of("v,weight,label\n1,2,a\n2,1,b\n4,5,a\n5,3,b\n6,0,a\n", "tree(depth=1)");
    assert_float_equal(probability_of(model, "a", (float[]){4.4F}), 7.0F / 8, 1e-6);
    assert_float_equal(probability_of(model, "b", (float[]){4.6F}), 1, 0);
    fog_model_free(model);
}

/* Leaves of 15 rows and of 1, both pure, expect 15 (1 - CF^(1/15)) + 1 - CF errors, or 2.07 at CF = 0.25, while
 * one leaf of 16 rows with an error expects about 2.5.  In the second table the split mends no error, and so loses. */
TEST(c45_keeps_a_split_only_if_it_expects_fewer_errors)
{
    const char *ends[] = {"u,b\n", "y,b\nu,b\nu,a\n"};
    for (size_t i = 0; i < FOG_COUNT(ends); i++) {
        struct fog_buffer csv = {0};
        fog_buffer_printf(&csv, "v,label\n%s", ends[i]);
        for (int row = 0; row < 15; row++) {
            fog_buffer_add_text(&csv, "y,a\n");
        }
        struct fog_model *c45 = model_of(fog_buffer_text(&csv), "c45(min_leaf=1)"), *cart = model_of(csv.bytes, "tree");
        assert_int_equal(first_tree(cart)->n_nodes, 3);
        assert_int_equal(first_tree(c45)->n_nodes, i ? 1 : 3);
        fog_model_free(c45);
        fog_model_free(cart);
        fog_buffer_free(&csv);
    }
}

/* The weather table of Quinlan's "Induction of Decision Trees", with its well-known figures. */
TEST(gain_and_gain_ratio_match_the_weather_table)
{
    struct fog_task task = task_of("outlook,temperature,humidity,windy,play\n"
                                   "s,h,h,f,n\ns,h,h,t,n\no,h,h,f,y\nr,m,h,f,y\nr,c,n,f,y\nr,c,n,t,n\no,c,n,t,y\n"
                                   "s,m,h,f,n\ns,c,n,f,y\nr,m,n,f,y\ns,m,n,t,y\no,m,h,t,y\no,h,n,f,y\nr,m,h,t,n\n");
    struct fog_rows rows;
    struct fog_error err;
    struct fog_model *model = fog_train_begin(&task, fog_table_all(&task.table), &task.table.arena, &rows, &err);
    const float expected[2][4] = {{0.247F, 0.152F, 0.048F, 0.029F}, {0.156F, 0.152F, 0.049F, 0.019F}};
    for (int by_ratio = 0; by_ratio < 2; by_ratio++) {
        uint32_t *order;
        struct fog_finding ranking = fog_rank_columns(&rows, by_ratio, &order, &task.table.arena);
        assert_memory_equal(order, ((uint32_t[]){0, 2, 3, 1}), 4 * sizeof *order);
        for (size_t i = 0; i < 4; i++) {
            assert_float_equal(ranking.values[i], expected[by_ratio][i], 0.001);
        }
    }
    fog_model_free(model);
    fog_task_free(&task);
}

/* A tree knows a lone row only if its bootstrap sample has it, which is so 1 - 1/e of the time. */
TEST(forest_and_bag_draw_bootstrap_samples)
{
    const char *recipes[] = {"forest(trees=1000)", "bag(tree, bags=400)"};
    for (size_t i = 0; i < FOG_COUNT(recipes); i++) {
        struct fog_model *model = model_of(
            "v,label\n1,a\n2,a\n3,a\n4,a\n5,a\n6,a\n7,a\n8,a\n9,a\n10,a\n11,a\n12,a\n13,a\n14,a\n15,b\n", recipes[i]);
        assert_float_equal(probability_of(model, "b", (float[]){15}), 1 - expf(-1), 0.06);
        fog_model_free(model);
    }
}

/* The first stump cuts at 3.5 and errs on row 6 of 6, for a say of ln 5.  That row then has half of the weight, and the
 * second stump, which cuts at 5.5 and answers "a" on both sides, errs on 2/10 of it, for a say of ln 4. */
TEST(adaboost_weighs_stumps_as_samme_does)
{
    struct fog_model *model = model_of("v,label\n1,a\n2,a\n3,a\n4,b\n5,b\n6,a\n", "adaboost(tree(1), rounds=2)");
    assert_float_equal(probability_of(model, "b", (float[]){4}), logf(5) / logf(20), 1e-5);
    fog_model_free(model);
}

TEST(the_sieve_gives_the_bits_of_walking)
{
    const char *recipes[] = {"boost(rounds=40, depth=5, caution=0)", "forest(trees=30)", "tree(min_leaf=9999)"};
    struct fog_task task = task_of(mixed_table(700));
    struct fog_arena *arena = &task.table.arena;
    for (size_t i = 0; i < FOG_COUNT(recipes); i++) {
        struct fog_model *model = model_of(mixed_table(3000), recipes[i]);
        struct fog_error err;
        const size_t *binding = fog_model_bind(model, &task.table, arena, &err);
        struct fog_frame frame = fog_model_encode(model, &task.table, binding, fog_table_all(&task.table), arena);
        float plain[700 * 3], other[700 * 3];
        fog_ensemble_walk(model->first, frame, arena, plain);
        assert_true(fog_sieve_ready(model->first, frame.n_rows));
        for (frame.n_rows = 1; frame.n_rows <= 700; frame.n_rows += 233) {
            fog_sieve_sum(model->first, frame, arena, other);
            assert_memory_equal(plain, other, frame.n_rows * 3 * sizeof *plain);
            fog_ensemble_walk(model->first, frame, arena, other);
            assert_memory_equal(plain, other, frame.n_rows * 3 * sizeof *plain);
        }
        fog_model_free(model);
    }
    fog_task_free(&task);
}

TEST(boosting_on_a_sketch_tells_many_classes_apart)
{
    struct fog_buffer csv = {0};
    fog_buffer_add_text(&csv, "u,v,label\n");
    for (int row = 0; row < 640; row++) {
        fog_buffer_printf(&csv, "%d,%d,c%d\n", row % 8, row / 8 % 8, row % 64);
    }
    struct fog_model *model = model_of(fog_buffer_text(&csv), "boost(rounds=15)");
    for (int class = 0; class < 64; class ++) {
        csv.size = 0;
        fog_buffer_printf(&csv, "c%d", class);
        assert_true(probability_of(model, csv.bytes, (float[]){(float)(class & 7), (float)(class >> 3)}) > 0.8F);
    }
    fog_model_free(model);
    fog_buffer_free(&csv);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_boosting_round_takes_newtons_step),
        cmocka_unit_test(missing_values_go_where_they_help),
        cmocka_unit_test(one_split_takes_any_set_of_categories),
        cmocka_unit_test(cart_cuts_by_gini_and_leaves_hold_weighted_shares),
        cmocka_unit_test(c45_keeps_a_split_only_if_it_expects_fewer_errors),
        cmocka_unit_test(gain_and_gain_ratio_match_the_weather_table),
        cmocka_unit_test(forest_and_bag_draw_bootstrap_samples),
        cmocka_unit_test(adaboost_weighs_stumps_as_samme_does),
        cmocka_unit_test(the_sieve_gives_the_bits_of_walking),
        cmocka_unit_test(boosting_on_a_sketch_tells_many_classes_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
