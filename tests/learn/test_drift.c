#include "base/random.h"
#include "learn/explain/drift.h"
#include "support/tables.h"

enum { X, Y, NOISE, PROTO, N_INPUTS, ROWS = 600 };

static const struct fog_drift_rules live = {.crowding = 5, .any_mix = true, .limit = 0.25, .least_rows = 200};

static float cells[N_INPUTS][ROWS];
static const float *columns[] = {cells[X], cells[Y], cells[NOISE], cells[PROTO]};

/* Fresh rows like those of mixed_table(). */
static void draw_rows(const struct fog_model *model)
{
    struct fog_random random = fog_random_start(99, 0);
    struct fog_buffer name = {0};
    for (size_t row = 0; row < ROWS; row++, name.size = 0) {
        cells[X][row] = (float)(80 * fog_random_unit(&random));
        cells[Y][row] = (float)(80 * fog_random_unit(&random));
        uint32_t noise = fog_random_below(&random, 9);
        cells[NOISE][row] = noise ? (float)noise : NAN;
        fog_buffer_printf(&name, "p%u", fog_random_below(&random, row % 2 ? 40 : 4));
        cells[PROTO][row] = fog_model_code(&model->inputs[PROTO], fog_buffer_text(&name));
    }
    fog_buffer_free(&name);
}

/* Its state, or the one column that drifted.  Frees 'result'. */
static void assert_outcome(json_t *result, const char *expected)
{
    const json_t *drifted = json_object_get(result, "columns");
    assert_in_range(json_array_size(drifted), 0, 1);
    const json_t *name = json_object_get(json_array_get(drifted, 0), "name");
    assert_string_equal(json_string_value(name ? name : json_object_get(result, "state")), expected);
    json_decref(result);
}

TEST(a_table_drifts_in_the_column_that_changed_and_not_by_chance)
{
    struct fog_model *model = model_of(mixed_table(1500), "tree(2)");
    draw_rows(model);
    assert_outcome(fog_drift_of_table(model, (struct fog_frame){columns, 10}), "too few rows");
    for (size_t count = 30; count <= ROWS; count += 30) {
        assert_outcome(fog_drift_of_table(model, (struct fog_frame){columns, count}), "steady");
    }
    for (size_t input = 0; input < N_INPUTS; input++) {
        draw_rows(model);
        for (size_t row = 0; row < ROWS; row++) {
            cells[input][row] = input == PROTO   ? NAN
                                : input == NOISE ? cells[input][row] + 0.5F
                                                 : cells[input][row] * 2;
        }
        assert_outcome(fog_drift_of_table(model, (struct fog_frame){columns, ROWS}), model->inputs[input].name);
    }
    fog_model_free(model);
}

TEST(one_column_alone_can_be_spared)
{
    struct fog_model *model = model_of(mixed_table(600), "tree(2)");
    struct fog_drift_rules rules = live;
    rules.spares_one = true;
    draw_rows(model);
    for (size_t input = X; input <= Y; input++) {
        struct fog_drift *drift = fog_drift_new(model, rules);
        for (size_t row = 0; row < ROWS; row++) {
            cells[input][row] = 1000;
            fog_drift_add(drift, columns, row);
        }
        json_t *result = fog_drift_json(drift);
        assert_int_equal(json_array_size(json_object_get(result, "columns")), input == X ? 0 : 2);
        json_decref(result);
        fog_drift_free(drift);
    }
    fog_model_free(model);
}

static json_t *after(struct fog_drift *drift, size_t count, float value)
{
    for (size_t i = 0; i < count; i++) {
        fog_drift_add(drift, (const float *[]){&value}, 0);
        fog_drift_fade(drift, 500);
    }
    return fog_drift_json(drift);
}

TEST(live_rows_may_be_of_a_class_that_was_rare_in_training_and_old_ones_fade)
{
    struct fog_buffer csv = {0};
    fog_buffer_add_text(&csv, "size,label\n");
    for (int row = 0; row < 3000; row++) {
        fog_buffer_add_text(&csv, row % 30 ? "60,flood\n" : "900,benign\n");
    }
    struct fog_model *model = model_of(fog_buffer_text(&csv), "tree");
    struct fog_drift *drift = fog_drift_new(model, live);
    assert_outcome(after(drift, 199, 900), "too few rows");
    assert_outcome(after(drift, 1000, 900), "steady");
    assert_outcome(after(drift, 1000, 60), "steady");
    assert_outcome(after(drift, 300, 400), "size");
    assert_outcome(after(drift, 1000, 900), "steady");
    fog_drift_free(drift);
    fog_model_free(model);
    fog_buffer_free(&csv);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_drifts_in_the_column_that_changed_and_not_by_chance),
        cmocka_unit_test(one_column_alone_can_be_spared),
        cmocka_unit_test(live_rows_may_be_of_a_class_that_was_rare_in_training_and_old_ones_fade),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
