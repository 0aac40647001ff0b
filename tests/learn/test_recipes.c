#include <omp.h>

#include "base/hash.h"
#include "learn/columns.h"
#include "learn/recipe.h"
#include "learn/stage.h"
#include "support/tables.h"

/* Between them, every method. */
static const char *const recipes[] = {
    "boost(20, depth=4)",
    "keep(x, y, proto) | ordinal | forest(8, columns=1)",
    "quantile | onehot | logistic(epochs=2)",
    "minmax | svm(c=100, epochs=4, rate=0.1)",
    "infogain(3) | zscore | mlp(8, epochs=2)",
    "gainratio(3) | knn",
    "bpso(max=3, particles=8, rounds=4) | c45",
    "cpio(max=3, pigeons=8, rounds=6) | adaboost(tree(5), rounds=3)",
    "log | zscore | cascade(elm(60))",
    "cascade(bag(tree(5), bags=2), order=[scan, flood])",
    "stack(keep(x, y) | tree(4), vote(c45, tree(3)), meta=tree(3), folds=2)",
    "xception(0, width=16, stride=1, epochs=3, rate=0.02, batch=66)",
    "bilstm(2, hidden=4, epochs=2, rate=0.03, batch=48)",
    "qidi(4, rounds=2) | csom(population=6, rounds=3) | rmml(8, routings=2, epochs=3, rate=0.02, batch=48)",
};

static const char *parse_and_write(const char *text)
{
    static struct fog_buffer out;
    struct fog_arena arena = {0};
    struct fog_error err;
    const struct fog_recipe *recipe = fog_recipe_parse(text, FOG_ENDS_IN_LEARNER, &arena, &err);
    out.size = 0;
    fog_buffer_add_text(&out, recipe ? "" : err.message);
    fog_recipe_write(recipe, &out);
    fog_arena_free(&arena);
    return fog_buffer_text(&out);
}

TEST(a_recipe_written_out_parses_to_itself)
{
    assert_string_equal(parse_and_write("keep(a b,'c,d')|knn( 3 )"), "keep(columns=[a b, \"c,d\"]) | knn(k=3)");
    assert_string_equal(parse_and_write("keep('\"a') | knn(3)"), "keep(columns=['\"a']) | knn(k=3)");
    assert_contains(parse_and_write("keep(' ') | knn"), "expected a name");
    for (const struct fog_named_recipe *named = fog_named_recipes; named->name; named++) {
        char *full = fog_strdup(parse_and_write(named->name));
        assert_null(strchr(full, '^'));
        assert_string_equal(parse_and_write(full), full);
        free(full);
    }
}

TEST(errors_point_at_the_place_and_suggest_a_name)
{
    assert_string_equal(parse_and_write("log | forrest"), "no step, learner or recipe is named 'forrest'; did you mean "
                                                          "'forest'?\n  log | forrest\n        ^");
    assert_contains(parse_and_write("forest(tree=5)"), "did you mean 'trees'?\n  forest(tree=5)\n         ^");
    assert_contains(parse_and_write("knn(k=0)"), "'k' takes a whole number from 1 to");
    assert_contains(parse_and_write("minmax"), "a recipe ends in a learner");
    assert_contains(parse_and_write("tree | log"), "nothing can follow the learner 'tree'");
    assert_contains(parse_and_write("vote(tree"), "expected ',' or ')'");
    assert_contains(parse_and_write("bag(tree, tree)"), "no more than 1");
    assert_contains(parse_and_write("bag(bag(bag(bag(bag(bag(bag(bag(bag(bag(bag(bag(bag(bag(bag(bag(bag("),
                    "nest deeper");
}

TEST(spellings_of_a_category_are_one_unless_its_letters_are_codes)
{
    struct fog_model *model = model_of("proto,history,label\ntcp,Sr,a\nTCP,SR,b\ntcp,Sr,a\nudp,S,b\n", "tree");
    assert_int_equal(model->columns[0].n_categories, 2);
    assert_true(fog_model_code(&model->columns[0], "TCP") == fog_model_code(&model->columns[0], "tcp"));
    assert_int_equal(model->columns[1].n_categories, 3);
    assert_true(isnan(fog_model_code(&model->columns[1], "sr")));
    fog_model_free(model);
}

static void check_step(const char *recipe, const float *expected)
{
    struct fog_model *model = model_of("v,label\n1,a\n3,b\n,a\n", recipe);
    struct fog_arena arena = {0};
    const float *column = (float[]){1, 2, -7, NAN};
    const float *changed = fog_stage_prepare(model->first, (struct fog_frame){&column, 4}, &arena).columns[0];
    for (size_t i = 0; i < 3; i++) {
        assert_float_equal(changed[i], expected[i], 0.005);
    }
    assert_true(isnan(changed[3]));
    fog_arena_free(&arena);
    fog_model_free(model);
}

TEST(scaling_steps_follow_their_formulas)
{
    check_step("minmax | tree", (float[]){0, 0.5F, -4});
    check_step("zscore | tree", (float[]){-1, 0, -9});
    check_step("log | tree", (float[]){logf(2), logf(3), -logf(8)});
    check_step("quantile | tree", (float[]){0.5F, 1, 0});
}

/* At v = 1 the level of 'a' says 0.4, of 'b' 0.15 and of 'normal' 0.45: none claims the row, so it is not normal. */
TEST(a_row_that_no_level_claims_takes_the_best_attack)
{
    struct fog_model *model =
        model_of("v,weight,label\n1,8,a\n1,3,b\n1,9,normal\n2,9,normal\n", "cascade(tree(min_leaf=0), order=[b, a])");
    assert_true(probability_of(model, "a", (float[]){1}) > probability_of(model, "normal", (float[]){1}));
    assert_float_equal(probability_of(model, "normal", (float[]){2}), 1, 1e-6);
    fog_model_free(model);
}

/* The labels are noise, which a full tree knows by heart.  Only on rows that it has not seen does that show. */
TEST(a_stack_learns_from_out_of_fold_predictions)
{
    struct fog_buffer csv = {0};
    fog_buffer_add_text(&csv, "v,label\n");
    for (uint64_t row = 0; row < 600; row++) {
        fog_buffer_printf(&csv, "%d,%s\n", (int)row, fog_hash_number(row) & 1 ? "a" : "b");
    }
    struct fog_model *model = model_of(fog_buffer_text(&csv), "stack(tree, meta=tree)");
    assert_float_equal(probability_of(model, "a", (float[]){5}), 0.5, 0.1);
    fog_model_free(model);
    fog_buffer_free(&csv);
}

static struct fog_buffer file_of(const char *recipe, size_t n_rows, int threads)
{
    struct fog_buffer file = {0};
    omp_set_num_threads(threads);
    struct fog_model *model = model_of(mixed_table(n_rows), recipe);
    fog_model_to_bytes(model, &file);
    fog_model_free(model);
    return file;
}

static struct fog_frame inputs_of(const struct fog_model *model, struct fog_table *table)
{
    struct fog_error err;
    const size_t *binding = fog_model_bind(model, table, &table->arena, &err);
    return binding ? fog_model_encode(model, table, binding, fog_table_all(table), &table->arena)
                   : (struct fog_frame){0};
}

TEST(every_recipe_learns_saves_and_loads_the_same_on_any_threads)
{
    for (size_t i = 0; i < FOG_COUNT(recipes); i++) {
        struct fog_buffer one = file_of(recipes[i], 3000, 1), three = file_of(recipes[i], 3000, 3), again = {0};
        assert_int_equal(one.size, three.size);
        assert_memory_equal(one.bytes, three.bytes, one.size);
        struct fog_error err;
        struct fog_model *model = fog_model_from_bytes(one.bytes, one.size, "m", &err);
        assert_non_null(model);
        fog_model_to_bytes(model, &again);
        assert_memory_equal(one.bytes, again.bytes, one.size);

        struct fog_task task = task_of(mixed_table(3500));
        struct fog_arena *arena = &task.table.arena;
        struct fog_frame inputs = inputs_of(model, &task.table);
        const float *probs = fog_model_predict(model, inputs, arena);
        size_t right = 0;
        for (size_t row = 3000; row < 3500; row++) {
            float alone[3];
            fog_model_score(model, fog_frame_slice(inputs, model->n_inputs, row, 1, arena).columns, 1, arena, alone);
            assert_memory_equal(alone, probs + 3 * row, sizeof alone);
            right += fog_model_decide(model, alone) == task.labels[row];
        }
        if (right < 450) {
            fail_msg("%s gets only %zu of 500 new rows right", recipes[i], right);
        }
        fog_task_free(&task);
        fog_model_free(model);
        fog_buffer_free(&one);
        fog_buffer_free(&three);
        fog_buffer_free(&again);
    }
}

/* With the checksum mended, a changed file must be refused or else be safe to run.  The sanitizers are the judge. */
TEST(a_damaged_model_is_refused_or_harmless)
{
    struct fog_task task = task_of(mixed_table(70));
    for (size_t i = 0; i < FOG_COUNT(recipes); i++) {
        struct fog_buffer file = file_of(recipes[i], 40, 1);
        struct fog_error err;
        assert_null(fog_model_from_bytes(file.bytes, file.size - 1, "m", &err));
        assert_contains(err.message, "damaged or cut short");
        size_t size = file.size - sizeof(uint64_t), refused = 0;
        for (size_t at = 0; at < size; at += 1 + size / 700) {
            char kept = file.bytes[at];
            file.bytes[at] = (char)(kept ^ 1 << fog_hash_number(at) % 8);
            assert_null(fog_model_from_bytes(file.bytes, file.size, "m", &err));
            char *mended = memcpy(fog_alloc(file.size, 1), file.bytes, size);
            memcpy(mended + size, &(uint64_t){htole64(fog_hash(mended, size, 0))}, sizeof(uint64_t));
            struct fog_model *model = fog_model_from_bytes(mended, file.size, "m", &err);
            struct fog_frame inputs = model ? inputs_of(model, &task.table) : (struct fog_frame){0};
            if (inputs.n_rows) {
                assert_true(isfinite(*fog_model_predict(model, inputs, &task.table.arena)));
            }
            refused += !model;
            fog_model_free(model);
            free(mended);
            file.bytes[at] = kept;
        }
        assert_true(refused > 0);
        fog_buffer_free(&file);
    }
    fog_task_free(&task);
}

TEST(test_rows_have_no_part_in_a_model)
{
    const char *tables[] = {"v,w,label\n1,p,a\n3,q,b\n,p,a\n2,p,a\n",
                            "v,w,label\n1,p,a\n3,q,b\n,p,a\nword,r,aa\n9e9,q,b\n"};
    struct fog_buffer files[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        struct fog_task task = task_of(tables[i]);
        struct fog_error err;
        struct fog_training training = {
            fog_recipe_parse("zscore | vote(boost, logistic)", FOG_ENDS_IN_LEARNER, &task.table.arena, &err),
            .remember_rows = true};
        struct fog_model *model = fog_train(&task, (struct fog_subset){(uint32_t[]){0, 1, 2}, 3}, &training, &err);
        fog_model_to_bytes(model, &files[i]);
        fog_model_free(model);
        fog_task_free(&task);
    }
    assert_int_equal(files[0].size, files[1].size);
    assert_memory_equal(files[0].bytes, files[1].bytes, files[0].size);
    fog_buffer_free(&files[0]);
    fog_buffer_free(&files[1]);
}

/* Two first cells whose hashes agree in their high halves can be evened out by the second cells. */
TEST(a_row_with_the_hash_of_another_is_not_its_copy)
{
    enum { TRIED = 300000 };
    struct fog_arena arena = {0};
    float *tried = fog_arena_take(&arena, TRIED, sizeof *tried);
    for (size_t i = 0; i < TRIED; i++) {
        tried[i] = (float)i;
    }
    const uint64_t *hashes = fog_frame_hashes((struct fog_frame){(const float *[]){tried}, TRIED}, 1, &arena);
    uint64_t *halves = fog_arena_take(&arena, TRIED, sizeof *halves);
    for (size_t i = 0; i < TRIED; i++) {
        halves[i] = hashes[i] >> 32;
    }
    const uint32_t *firsts = fog_first_copies(halves, TRIED, &arena);
    size_t twin = 0;
    while (firsts[twin] == twin) {
        assert_true(++twin < TRIED);
    }
    float a = tried[firsts[twin]], b = tried[twin], mend = fog_float_from_bits(hashes[twin] ^ hashes[firsts[twin]]);
    struct fog_frame rows = {(const float *[]){(float[]){a, a, b}, (float[]){0, 0, mend}}, 3};
    hashes = fog_frame_hashes(rows, 2, &arena);
    assert_true(hashes[0] == hashes[2]);
    assert_memory_equal(fog_frame_first_copies(rows, 2, &arena), ((uint32_t[]){0, 0, 2}), 3 * sizeof(uint32_t));
    fog_arena_free(&arena);
}

TEST(copies_among_the_rows_score_as_they_do_alone)
{
    enum { ROWS = 3000 };
    struct fog_model *model = model_of(mixed_table(500), "keep(x, y) | forest(5)");
    struct fog_arena arena = {0};
    float x[ROWS], y[ROWS], alone[3 * ROWS];
    for (size_t row = 0; row < ROWS; row++) {
        x[row] = (float)(fog_hash_number(row) % 80);
        y[row] = row % 50 ? 2 * (float)(row % 40) : NAN;
    }
    struct fog_frame inputs = {(const float *[]){x, y}, ROWS};
    fog_model_score(model, inputs.columns, ROWS, &arena, alone);
    assert_memory_equal(fog_model_predict(model, inputs, &arena), alone, sizeof alone);
    fog_arena_free(&arena);
    fog_model_free(model);
}

TEST(a_loaded_model_takes_more_amendments)
{
    struct fog_model *model = model_of("v,label\n1,benign\n2,scan\n", "tree");
    for (int v = 10; v < 19; v++) {
        struct fog_condition only = {0, (float)v, (float)v, false};
        fog_amendments_add(model, &(struct fog_amendment){model->classes.benign, true, &only, 1});
        struct fog_buffer file = {0};
        struct fog_error err;
        fog_model_to_bytes(model, &file);
        fog_model_free(model);
        model = fog_model_from_bytes(file.bytes, file.size, "m", &err);
        fog_buffer_free(&file);
    }
    for (int v = 9; v < 20; v++) {
        assert_float_equal(probability_of(model, "benign", (float[]){(float)v}), v >= 10 && v < 19, 0);
    }
    fog_model_free(model);
}

/* Of 50 benign rows 10 are held out, so one more row above the threshold would double the rate. */
TEST(a_threshold_from_few_rows_keeps_to_the_rate)
{
    enum { SEEDS = 60, TRIED = 50 };
    struct fog_buffer csv = {0};
    fog_buffer_add_text(&csv, "v,label\n");
    for (int v = 0; v < 2 * TRIED; v++) {
        fog_buffer_printf(&csv, "%d,%s\n", v, v < TRIED ? "benign" : "scan");
    }
    struct fog_task task = task_of(fog_buffer_text(&csv));
    struct fog_error err;
    struct fog_training training = {
        fog_recipe_parse("logistic(epochs=1)", FOG_ENDS_IN_LEARNER, &task.table.arena, &err), .false_alarms = 0.1};
    double flagged = 0;
    for (; training.seed < SEEDS; training.seed++) {
        struct fog_model *model = fog_train(&task, fog_table_all(&task.table), &training, &err);
        for (int v = 0; v < TRIED; v++) {
            flagged += probability_of(model, "scan", (float[]){(float)v}) > model->threshold;
        }
        fog_model_free(model);
    }
    assert_float_equal(flagged / SEEDS / TRIED, 0.08, 0.04);
    fog_task_free(&task);
    fog_buffer_free(&csv);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recipe_written_out_parses_to_itself),
        cmocka_unit_test(errors_point_at_the_place_and_suggest_a_name),
        cmocka_unit_test(spellings_of_a_category_are_one_unless_its_letters_are_codes),
        cmocka_unit_test(scaling_steps_follow_their_formulas),
        cmocka_unit_test(a_row_that_no_level_claims_takes_the_best_attack),
        cmocka_unit_test(a_stack_learns_from_out_of_fold_predictions),
        cmocka_unit_test(every_recipe_learns_saves_and_loads_the_same_on_any_threads),
        cmocka_unit_test(a_damaged_model_is_refused_or_harmless),
        cmocka_unit_test(test_rows_have_no_part_in_a_model),
        cmocka_unit_test(a_row_with_the_hash_of_another_is_not_its_copy),
        cmocka_unit_test(copies_among_the_rows_score_as_they_do_alone),
        cmocka_unit_test(a_loaded_model_takes_more_amendments),
        cmocka_unit_test(a_threshold_from_few_rows_keeps_to_the_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
