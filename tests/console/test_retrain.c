/* Marks on the lab's scenes, through the whole detector. */
#include <stdio.h>
#include <sys/stat.h>

#include "console/folder.h"
#include "console/retrain/retrain.h"
#include "corpus/alerts.h"
#include "learn/recipe.h"
#include "learn/train.h"
#include "support/testing.h"

static char scratch[] = "/tmp/fogbell-retrain.XXXXXX";

static const char *folder_named(const char *name)
{
    static char paths[4][sizeof scratch + 32];
    static size_t next;
    char *path = paths[next++ % FOG_COUNT(paths)];
    snprintf(path, sizeof *paths, "%s/%s", scratch, name);
    return path;
}

/* The alerts of a scene, by the models in 'folder' or else the built-in ones. */
static json_t *scan(const char *scenario, uint64_t seed, const char *folder)
{
    struct fog_error err;
    struct scene scene;
    struct trial trial = {0};
    scene_init(&scene, seed, 0);
    scenario_named(scenario)->play(&scene);
    trial_add_scene(&trial, &scene, 0);
    trial_sort(&trial);

    json_t *alerts = trial_alerts(&trial, folder ? folder_named(folder) : NULL, &err);
    assert_non_null(alerts);
    json_t *closed = json_incref(json_object_get(alerts, "closed"));
    json_decref(alerts);
    trial_free(&trial);
    scene_free(&scene);
    return closed;
}

static void assert_raises(const char *scenario, uint64_t seed, const char *folder, const char *kind)
{
    json_t *alerts = scan(scenario, seed, folder);
    const char *raised = "nothing";
    json_unpack(alerts, "[{s{ss}}]", "fogbell", "kind", &raised);
    if (strcmp(raised, kind) != 0) {
        fail_msg("%s %d raises %s, not %s", scenario, (int)seed, raised, kind);
    }
    json_decref(alerts);
}

static void add_mark(json_t *marks, const char *scenario, uint64_t seed, const char *label)
{
    json_t *alerts = scan(scenario, seed, NULL);
    assert_int_equal(json_array_size(alerts), 1);
    json_array_append_new(marks, json_pack("{sO ss}", "alert", json_array_get(alerts, 0), "label", label));
    json_decref(alerts);
}

static json_t *retrain(const json_t *marks, const char *current, const char *candidate)
{
    struct fog_error err;
    json_t *report = fog_retrain(
        &(struct fog_retraining){marks, current ? folder_named(current) : NULL, .folder = folder_named(candidate)},
        &err);
    if (!report) {
        fail_msg("%s", err.message);
    }
    return report;
}

static void assert_marks(json_t *report, int count, int current, int candidate)
{
    int got[3];
    assert_int_equal(
        json_unpack(report, "{s{si si si}}", "marks", "count", &got[0], "current", &got[1], "candidate", &got[2]), 0);
    assert_int_equal(got[0], count);
    assert_int_equal(got[1], current);
    assert_int_equal(got[2], candidate);
}

static double loss_of(json_t *report, const char *kind)
{
    size_t i;
    json_t *scores;
    json_array_foreach (json_object_get(json_object_get(report, "reference"), "kinds"), i, scores) {
        const char *own;
        double current, candidate;
        assert_int_equal(json_unpack(scores, "{ss sf sf}", "kind", &own, "current", &current, "candidate", &candidate),
                         0);
        if (strcmp(own, kind) == 0) {
            assert_true(current > 0.8);
            return current - candidate;
        }
    }
    fail_msg("no scores for %s", kind);
    return 0;
}

static const struct {
    const char *scenario, *kind;
} attacks[] = {
    {"port-scan", "scan"},           {"udp-flood", "flood"},   {"slow-dos", "slow-dos"},
    {"ssh-guessing", "brute-force"}, {"dns-tunnel", "tunnel"},
};

TEST(one_false_mark_quiets_its_traffic_and_no_other_attack)
{
    for (size_t marked = 0; marked < FOG_COUNT(attacks); marked++) {
        json_t *marks = json_array();
        add_mark(marks, attacks[marked].scenario, 1, "benign");
        json_t *report = retrain(marks, NULL, "one");
        assert_marks(report, 1, 0, 1);
        assert_true(loss_of(report, "benign") <= 0);
        for (size_t i = 0; i < FOG_COUNT(attacks); i++) {
            assert_true(loss_of(report, attacks[i].kind) < (i == marked ? 0.2 : 0.01));
        }
        size_t other = (marked + 1) % FOG_COUNT(attacks);
        assert_raises(attacks[marked].scenario, 1, "one", "nothing");
        assert_raises(attacks[marked].scenario, 2, "one", attacks[marked].kind);
        assert_raises(attacks[other].scenario, 1, "one", attacks[other].kind);
        json_decref(report);
        json_decref(marks);
    }
}

TEST(a_mark_can_name_a_kind_that_the_model_lacks)
{
    json_t *marks = json_array();
    add_mark(marks, "port-scan", 1, "audit");
    json_t *report = retrain(marks, NULL, "renamed");
    assert_marks(report, 1, 0, 1);
    assert_raises("port-scan", 1, "renamed", "audit");
    json_decref(report);
    json_decref(marks);
}

TEST(the_later_of_two_marks_on_the_same_traffic_wins_and_a_withdrawn_one_is_unlearned)
{
    json_t *marks = json_array();
    add_mark(marks, "port-scan", 1, "benign");
    json_decref(retrain(marks, NULL, "first"));
    add_mark(marks, "port-scan", 1, "scan");
    json_t *report = retrain(marks, "first", "second");
    assert_marks(report, 2, 1, 1);
    assert_contains(json_string_value(json_array_get(json_object_get(report, "warnings"), 0)), "1 of the marks wrong");
    assert_raises("port-scan", 1, "second", "scan");
    json_decref(report);

    json_array_remove(marks, 0);
    json_decref(retrain(marks, "first", "third"));
    json_array_clear(marks);
    json_t *as_trained = retrain(marks, NULL, "fourth"), *again = retrain(marks, "third", "fifth");
    assert_true(json_is_false(json_object_get(as_trained, "changed")));
    assert_true(json_equal(json_object_get(as_trained, "models"), json_object_get(again, "models")));
    json_decref(as_trained);
    json_decref(again);
    json_decref(marks);
}

TEST(marks_that_teach_nothing_are_listed_with_the_reason)
{
    json_t *marks = json_loads("[{\"alert\": {\"fogbell\": {\"id\": \"a\", \"kind\": \"arp-spoof\"}}, \"label\": "
                               "\"benign\"}, 7, {\"label\": \"benign\", \"alert\": {\"fogbell\": {\"kind\": \"scan\","
                               "\"evidence\": {\"rows\": \"flows\", \"features\": 1, \"ranges\": 2}}}}]",
                               0, NULL);
    json_t *report = retrain(marks, NULL, "none");
    assert_marks(report, 0, 0, 0);
    char *skipped = json_dumps(json_object_get(json_object_get(report, "marks"), "skipped"), 0);
    assert_contains(skipped, "\"a\", \"reason\": \"no model decides");
    assert_contains(skipped, "label is not a kind");
    assert_contains(skipped, "none of these models reads its rows");
    free(skipped);
    json_decref(report);
    json_decref(marks);
}

/* A model of the ports scope, with classes of its own. */
static void make_own_model(const char *table)
{
    struct fog_error err;
    struct fog_task task;
    struct fog_arena arena = {0};
    assert_true(fog_task_read(&task, &table, 1, &(struct fog_task_options){.target = "verdict"}, &err));
    struct fog_training training = {.recipe = fog_recipe_parse("tree", FOG_ENDS_IN_LEARNER, &arena, &err)};
    struct fog_model *model = fog_train(&task, fog_table_all(&task.table), &training, &err);
    const char *path = folder_named("own/site.model");
    assert_int_equal(mkdir(folder_named("own"), 0700), 0);
    assert_true(fog_model_save(model, path, &err));
    fog_model_free(model);
    fog_task_free(&task);
    fog_arena_free(&arena);
}

TEST(a_model_of_ones_own_needs_a_table_of_ones_own)
{
    struct fog_buffer rows = {0};
    fog_buffer_add_text(&rows, "ports,tcp_share,verdict\n");
    for (int i = 0; i < 200; i++) {
        fog_buffer_printf(&rows, "%d,%d,probing\n%d,%d,normal\n", 10 + i, i % 2, i % 5, i % 2);
    }
    const char *table = scratch_file(rows.bytes, rows.size);
    make_own_model(table);
    json_t *alerts = scan("port-scan", 1, "own");
    json_t *marks = json_pack("[{sO ss}]", "alert", json_array_get(alerts, 0), "label", "benign");
    struct fog_error err;
    struct fog_retraining retraining = {marks, folder_named("own"), .folder = folder_named("own-candidate")};
    assert_null(fog_retrain(&retraining, &err));
    assert_contains(err.message, "name a labelled table");

    retraining.reference = table;
    json_t *report = fog_retrain(&retraining, &err);
    assert_marks(report, 1, 0, 1);
    assert_true(loss_of(report, "probing") > 0.3); /* So few columns cannot tell one scan from another. */
    assert_contains(json_string_value(json_array_get(json_object_get(report, "warnings"), 0)), "probing rows");
    assert_raises("port-scan", 1, "own-candidate", "nothing");
    json_decref(report);
    json_decref(marks);
    json_decref(alerts);
    fog_buffer_free(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_false_mark_quiets_its_traffic_and_no_other_attack),
        cmocka_unit_test(a_mark_can_name_a_kind_that_the_model_lacks),
        cmocka_unit_test(the_later_of_two_marks_on_the_same_traffic_wins_and_a_withdrawn_one_is_unlearned),
        cmocka_unit_test(marks_that_teach_nothing_are_listed_with_the_reason),
        cmocka_unit_test(a_model_of_ones_own_needs_a_table_of_ones_own),
    };
    int failures = mkdtemp(scratch) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    fog_folder_remove(scratch);
    return failures;
}
