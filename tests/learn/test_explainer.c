#include "learn/explain/explainer.h"
#include "learn/stage.h"
#include "learn/trees/ensemble.h"
#include "support/tables.h"

enum { X, Y, NOISE, PROTO, N_INPUTS, N_CLASSES = 3 };

static const float rows[][N_INPUTS] = {
    {79, 45, 3, 0}, {30, 78, NAN, 7}, {10, 20, 5, 1}, {5, 5, 8, 38}, {NAN, 70, 1, NAN}, {51, 50, 2, 2},
};

static void score(const struct fog_model *model, const float *row, float probs[N_CLASSES])
{
    for (size_t k = 0; k < N_CLASSES; k++) {
        probs[k] = probability_of(model, model->classes.names[k], row);
    }
}

/* The explained score, worked out without the explainer. */
static double lead_of(const struct fog_model *model, const float *row, struct fog_contrast contrast)
{
    const struct fog_stage *learner = fog_stage_last(model->first);
    float scores[N_CLASSES];
    score(model, row, scores);
    if (learner->method->pass != fog_ensemble_pass) {
        return log((scores[contrast.class] + 1e-6) / (scores[contrast.rival] + 1e-6));
    }
    if (learner->method == &fog_method_boost) {
        return log((double)scores[contrast.class] / scores[contrast.rival]);
    }
    return scores[contrast.class] - scores[contrast.rival];
}

/* The mean score of the references, with the inputs in 'set' taken from 'row'. */
static double worth_of(const struct fog_model *model, const float *row, struct fog_contrast contrast, unsigned set)
{
    double total = 0;
    for (size_t r = 0; r < FOG_REFERENCES; r++) {
        float hybrid[N_INPUTS];
        for (size_t i = 0; i < N_INPUTS; i++) {
            hybrid[i] = set >> i & 1 ? row[i] : model->profile.columns[i].references[r];
        }
        total += contrast.references >> r & 1 ? lead_of(model, hybrid, contrast) : 0;
    }
    return total / __builtin_popcountll(contrast.references);
}

/* Checks that each row's contributions add up.  Returns how far they are from Shapley's definition, as a share. */
static double shapley_error(const char *recipe, bool sampled)
{
    static const double weights[N_INPUTS] = {6 / 24.0, 2 / 24.0, 2 / 24.0, 6 / 24.0};
    struct fog_model *model = model_of(mixed_table(400), recipe);
    struct fog_explainer *explainer = fog_explainer_new(model);
    struct fog_arena scratch = {0};
    double error = 0, total = 0;
    for (size_t r = 0; r < FOG_COUNT(rows); r++) {
        float probs[N_CLASSES];
        score(model, rows[r], probs);
        struct fog_contrast contrast = fog_contrast_of(model, probs);
        if (sampled) { /* As many as there are paths, so that only the orders are a sample. */
            contrast.references &= 0x5555555555555555U;
        }
        double worth[1 << N_INPUTS], contributions[N_INPUTS], sum = 0;
        for (unsigned set = 0; set < FOG_COUNT(worth); set++) {
            worth[set] = worth_of(model, rows[r], contrast, set);
        }
        double step = worth[FOG_COUNT(worth) - 1] - worth[0];
        fog_explain(explainer, rows[r], 1, contrast, &scratch, contributions);
        for (size_t i = 0; i < N_INPUTS; i++) {
            double shapley = 0;
            for (unsigned set = 0; set < FOG_COUNT(worth); set++) {
                shapley += set >> i & 1 ? 0 : weights[__builtin_popcount(set)] * (worth[set | 1 << i] - worth[set]);
            }
            error += fabs(contributions[i] - shapley);
            total += fabs(shapley);
            sum += contributions[i];
        }
        assert_float_equal(sum, step, 1e-3);
    }
    fog_arena_free(&scratch);
    fog_explainer_free(explainer);
    fog_model_free(model);
    return error / total;
}

TEST(trees_give_exact_shapley_values_that_add_up)
{
    const char *recipes[] = {"boost(rounds=12)", "tree", "c45", "forest(trees=7)", "zscore | onehot | boost(rounds=8)"};
    for (size_t i = 0; i < FOG_COUNT(recipes); i++) {
        assert_float_equal(shapley_error(recipes[i], false), 0, 1e-5);
    }
}

TEST(other_recipes_give_close_estimates_that_add_up)
{
    const char *recipes[] = {"logistic", "minmax | knn", "vote(boost(rounds=8), logistic)"};
    for (size_t i = 0; i < FOG_COUNT(recipes); i++) {
        assert_float_equal(shapley_error(recipes[i], true), 0, 0.3);
    }
}

TEST(a_row_gets_the_same_among_others_as_alone)
{
    struct fog_model *model = model_of(mixed_table(400), "forest(trees=7)");
    struct fog_explainer *explainer = fog_explainer_new(model);
    struct fog_arena scratch = {0};
    struct fog_contrast contrast = fog_contrast_between(model, 1, model->classes.benign);
    double together[FOG_COUNT(rows)][N_INPUTS], alone[N_INPUTS];
    fog_explain(explainer, (const float *)rows, FOG_COUNT(rows), contrast, &scratch, (double *)together);
    for (size_t r = 0; r < FOG_COUNT(rows); r++) {
        fog_explain(explainer, rows[r], 1, contrast, &scratch, alone);
        assert_memory_equal(alone, together[r], sizeof alone);
    }
    fog_arena_free(&scratch);
    fog_explainer_free(explainer);
    fog_model_free(model);
}

static size_t strongest_driver(const struct fog_model *model, const float *row)
{
    struct fog_explainer *explainer = fog_explainer_new(model);
    struct fog_arena scratch = {0};
    float probs[N_CLASSES];
    score(model, row, probs);
    struct fog_drivers drivers;
    fog_explain_drivers(explainer, row, 1, fog_contrast_of(model, probs), &scratch, &drivers);
    fog_arena_free(&scratch);
    fog_explainer_free(explainer);
    return drivers.count ? drivers.items[0].input : FOG_NONE;
}

TEST(the_strongest_driver_is_the_column_that_makes_the_class)
{
    const char *recipes[] = {"boost(rounds=20)", "qidi | tree", "stack(tree, logistic)"};
    for (size_t i = 0; i < FOG_COUNT(recipes); i++) {
        struct fog_model *model = model_of(mixed_table(600), recipes[i]);
        float scanned = fog_model_code(&model->inputs[PROTO], "p1"),
              other = fog_model_code(&model->inputs[PROTO], "p2");
        assert_int_equal(strongest_driver(model, (float[]){10, 20, 5, scanned}), PROTO);
        assert_int_equal(strongest_driver(model, (float[]){79, 35, 5, other}), X);
        fog_model_free(model);
    }
}

TEST(what_is_usual_comes_from_the_benign_rows)
{
    struct fog_model *model = model_of(
        "n,word,gap,label\n1,a,,benign\n2,b,,benign\n9,b,4,benign\n50,a,1,bad\n60,a,1,bad\n70,a,1,bad\n", "tree");
    assert_float_equal(model->profile.columns[0].usual, 2, 0);
    assert_string_equal(model->inputs[1].categories[(size_t)model->profile.columns[1].usual], "b");
    assert_true(isnan(model->profile.columns[2].usual));
    fog_model_free(model);
}

TEST(a_share_of_a_table_may_lack_any_class)
{
    struct fog_classes classes = {{"benign", "dos", "scan"}, 3, 0};
    for (uint8_t class = 0; class < 3; class ++) {
        struct fog_arena arena = {0};
        struct fog_rows share = {{&(struct fog_field){.name = "v"}, 1},
                                 {(const float *[]){(float[]){4, 4}}, 2},
                                 (uint8_t[]){class, class},
                                 (float[]){1, 1},
                                 &classes};
        struct fog_model_profile profile = fog_model_profile_of(&share, (size_t[]){0}, 1, &arena);
        assert_int_equal(profile.n_sampled, 2);
        for (size_t r = 0; r < FOG_REFERENCES; r++) {
            assert_int_equal(profile.reference_classes[r], class);
        }
        fog_arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trees_give_exact_shapley_values_that_add_up),
        cmocka_unit_test(other_recipes_give_close_estimates_that_add_up),
        cmocka_unit_test(a_row_gets_the_same_among_others_as_alone),
        cmocka_unit_test(the_strongest_driver_is_the_column_that_makes_the_class),
        cmocka_unit_test(what_is_usual_comes_from_the_benign_rows),
        cmocka_unit_test(a_share_of_a_table_may_lack_any_class),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
