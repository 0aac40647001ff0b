#include "base/random.h"
#include "learn/deep/markov.h"
#include "learn/recipe.h"
#include "learn/stage.h"
#include "learn/steps/migration.h"
#include "learn/steps/scale.h"
#include "support/tables.h"

#include <stdio.h>

enum { DIMENSIONS = 5 };

/* Rastrigin's function over [-5.12, 5.12], moved off the centre.  It has about 100,000 other minima. */
static void rastrigin(void *context, const float *points, size_t count, float *costs)
{
    const float *optimum = context;
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
        for (size_t j = 0; j < DIMENSIONS; j++) {
            double x = 10.24 * (points[i * DIMENSIONS + j] - optimum[j]);
            sum += 10 + x * x - 10 * cos(2 * M_PI * x);
        }
        costs[i] = (float)sum;
    }
}

TEST(migration_finds_the_optimum_of_rastrigins_function)
{
    float optimum[DIMENSIONS] = {0.2F, 0.71F, 0.45F, 0.83F, 0.37F};
    struct fog_migration migration = {DIMENSIONS, 40, 150, 5, 0.3, .cost = rastrigin, .context = optimum};
    for (uint64_t seed = 1; seed <= 5; seed++) {
        struct fog_arena arena = {0};
        struct fog_random random = fog_random_start(seed, 0);
        const float *best = fog_migrate(&migration, &random, &arena);
        for (size_t j = 0; j < DIMENSIONS; j++) {
            assert_float_equal(best[j], optimum[j], 0.003);
        }
        fog_arena_free(&arena);
    }
}

TEST(csom_picks_the_columns_that_matter_together)
{
    struct fog_random random = fog_random_start(5, 0);
    struct fog_buffer csv = {0};
    fog_buffer_add_text(&csv, "a,b,c,d,e,f,g,h,i,j,k,l,m,n,label\n");
    for (size_t row = 0; row < 1500; row++) {
        uint32_t cells[14];
        for (size_t c = 0; c < FOG_COUNT(cells); c++) {
            fog_buffer_printf(&csv, "%u,", cells[c] = fog_random_below(&random, 10));
        }
        fog_buffer_add_text(&csv, (cells[2] > 2) == (cells[7] > 6) || cells[11] == 0 ? "attack\n" : "benign\n");
    }
    struct fog_model *model = model_of(fog_buffer_text(&csv), "csom | tree");
    struct fog_shape chosen = model->first->out;
    assert_int_equal(chosen.count, 3);
    assert_string_equal(chosen.fields[0].name, "c");
    assert_string_equal(chosen.fields[1].name, "h");
    assert_string_equal(chosen.fields[2].name, "l");
    fog_model_free(model);
    fog_buffer_free(&csv);
}

TEST(qidi_fills_cells_from_like_rows_and_drops_constants)
{
    struct fog_model *model = model_of("size,same,proto,port,label\n60,1,udp,53,a\n62,1,udp,53,a\n61,1,udp,53,a\n"
                                       "1500,1,tcp,443,b\n1490,1,tcp,443,b\n,1,tcp,443,b\n",
                                       "qidi(3) | keep(size) | tree");
    assert_int_equal(model->n_inputs, 3); /* The map reads what the tree does not. */
    struct fog_arena arena = {0};
    const float *in[] = {(float[]){NAN, 61, 0}, NULL, (float[]){NAN, NAN, NAN}, (float[]){443, 53, 0}}, *out[3];
    model->first->method->apply(model->first, (struct fog_frame){in, 3}, &arena, out);
    assert_float_equal(out[0][0], 1495, 100);
    assert_true(out[1][0] + out[1][1] == 1);
    assert_true(out[0][1] == 61 && out[0][2] == 0 && out[2][2] == 0); /* Zeros are not missing. */
    fog_arena_free(&arena);
    fog_model_free(model);
}

/* Blanks a fifth of the cells, in the rows that are fitted to as well.  Returns qidi's squared error as a share of the
 * column mean's, with the numeric columns logged and standardised as learners read them. */
static double restoring_error(const char *path)
{
    struct fog_task task;
    struct fog_error err;
    struct fog_rows rows;
    assert_true(fog_task_read(&task, &path, 1, &(struct fog_task_options){0}, &err));
    struct fog_arena *arena = &task.table.arena;
    struct fog_model *model = fog_train_begin(&task, fog_table_all(&task.table), arena, &rows, &err);
    struct fog_random random = fog_random_start(1, 0);
    struct fog_rows whole = fog_rows_sample(&rows, 5000, &random, arena);
    size_t n_rows = whole.frame.n_rows;
    rows = whole;
    rows.frame.columns = fog_arena_take(arena, rows.shape.count, sizeof(float *));
    for (size_t c = 0; c < rows.shape.count; c++) {
        float *cells = fog_arena_copy(arena, whole.frame.columns[c], n_rows, sizeof *cells);
        for (size_t row = 0; row < n_rows; row++) {
            cells[row] = fog_random_below(&random, 5) ? cells[row] : NAN;
        }
        rows.frame.columns[c] = cells;
    }
    const struct fog_recipe *recipe = fog_recipe_parse("qidi(10) | tree(1)", FOG_ENDS_IN_LEARNER, arena, &err);
    const struct fog_stage *qidi = fog_stage_fit(recipe, &rows, &(struct fog_fitting){&model->arena, arena, .seed = 1});
    struct fog_frame filled = fog_stage_prepare(qidi, rows.frame, arena);

    float *truth = fog_arena_take(arena, 3 * n_rows, sizeof *truth), *seen = truth + n_rows, *guess = seen + n_rows;
    double ours = 0, means = 0;
    for (size_t c = 0; c < qidi->out.count; c++) {
        size_t source = qidi->out.fields[c].source;
        fog_signed_log(whole.frame.columns[source], n_rows, truth);
        fog_signed_log(rows.frame.columns[source], n_rows, seen);
        fog_signed_log(filled.columns[c], n_rows, guess);
        struct fog_scale scale = fog_scale_standard(fog_moments_of(truth, rows.weights, n_rows));
        float mean = (float)fog_moments_of(seen, rows.weights, n_rows).mean;
        for (size_t row = 0; row < n_rows && !qidi->out.fields[c].levels; row++) {
            if (isnan(seen[row]) && !isnan(truth[row])) {
                ours += pow((guess[row] - truth[row]) * scale.factor, 2);
                means += pow((mean - truth[row]) * scale.factor, 2);
            }
        }
    }
    fog_model_free(model);
    fog_task_free(&task);
    return ours / means;
}

TEST(qidi_restores_public_tables_better_than_the_column_mean)
{
    const char *const tables[] = {"unsw-nb15/UNSW_NB15_testing-set.csv.zst", "nsl-kdd/KDDTrain+_20Percent.arff.zst"};
    for (size_t i = 0; i < FOG_COUNT(tables); i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/tables/%s", need_data(), tables[i]);
        double share = restoring_error(path);
        print_message("%s: %.3f of the column mean's squared error\n", tables[i], share);
        assert_true(share < 0.8);
    }
}

/* On a line, with prototypes at 0 and 1 of class 0 and at 9 and 10 of class 1.  The other rows fit the priors. */
static void check_markov(float tau, size_t rounds, const uint8_t *labels, float expected_odds)
{
    struct fog_arena arena = {0};
    struct fog_markov markov = {2, 1, .neighbours = 2, .tau = tau};
    struct fog_rows sample = {.frame.n_rows = 8, .labels = labels, .weights = (float[]){1, 1, 1, 1, 1, 1, 1, 1}};
    float probs[16];
    for (size_t i = 0; i < FOG_COUNT(probs); i++) {
        probs[i] = 0.5F;
    }
    fog_markov_fit(&markov, &sample, (float[]){0, 1, 9, 10, 5, 5, 5, 5}, probs, rounds,
                   &(struct fog_fitting){.arena = &arena, .scratch = &arena});
    probs[0] = probs[1] = 0.5F;
    fog_markov_apply(&markov, (float[]){2}, 1, &arena, probs);
    assert_float_equal(probs[0] / probs[1], expected_odds, 1e-4);
    fog_arena_free(&arena);
}

TEST(the_markov_step_weighs_neighbours_and_priors)
{
    const uint8_t labels[] = {0, 0, 1, 1, 0, 0, 0, 0};
    check_markov(0, 0, labels, 1);
    check_markov(0.5F, 0, labels, expf(2 * 0.5F));
    check_markov(0, 1, labels,
                 (5.0F / 7) / (5.0F / 3)); /* Six and two rows given, four and four found; one more each. */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(migration_finds_the_optimum_of_rastrigins_function),
        cmocka_unit_test(csom_picks_the_columns_that_matter_together),
        cmocka_unit_test(qidi_fills_cells_from_like_rows_and_drops_constants),
        cmocka_unit_test(qidi_restores_public_tables_better_than_the_column_mean),
        cmocka_unit_test(the_markov_step_weighs_neighbours_and_priors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
